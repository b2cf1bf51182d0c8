# `make demo` and `make test` install what they need. Everything built lands in target/stage,
# which has the layout of an install.

PROFILE ?= release
JOBS ?= $(shell nproc)
LLVM_VERSION := $(shell cat compiler/llvm-install/version)
LLVM := $(basename $(LLVM_VERSION))
ifndef LLVM_PREFIX
LLVM_PREFIX := $(shell sh packaging/make/find-llvm.sh $(LLVM))
endif
export LLVM_SYS_$(subst .,,$(LLVM_VERSION))_PREFIX := $(LLVM_PREFIX)
# A release build of the command otherwise builds an install of its own to carry (build.rs).
export OLSYCL_STAGING := 1

STAGE := target/stage
RUST_HOST = $(shell rustc --print host-tuple)

.PHONY: build stage demo test test-lanes test-tiers bench
build: setup
	@$(MAKE) --no-print-directory stage

# The recipe is in packaging/toolchain/, which build scripts call too.
stage:
	@cargo run --quiet -p toolchain -- $(PROFILE)

demo: build
	$(STAGE)/bin/olsycl++ -O2 examples/mandelbrot.cpp -o target/mandelbrot
	@target/mandelbrot
	@echo && $(STAGE)/bin/olsycl inspect target/mandelbrot

# The staged install is what ships. The test programs around it need no optimising.
test: setup-test build
	cargo test --workspace --no-fail-fast

test-lanes: setup-test build
	TEST_LANES='1 4 8 16 32' cargo test --workspace --test cxx

test-tiers: setup-test build
	TEST_TIERS='light full specialised' cargo test --workspace --test cxx

# SECTIONS chooses among the benchmarks, and DPCPP=path/to/icpx adds that peer.
bench: setup-bench build
	DPCPP='$(DPCPP)' cargo bench --profile dev --bench compare -- $(SECTIONS)

include $(wildcard packaging/make/*.mk)
