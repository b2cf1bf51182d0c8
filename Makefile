# `make demo` and `make test` install what they need. Everything built lands in target/stage,
# which has the layout of an install.

PROFILE ?= release
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)
LLVM_PREFIX ?= /usr/lib/llvm-22
export LLVM_SYS_221_PREFIX := $(LLVM_PREFIX)

STAGE := target/stage
BUILT := target/$(if $(filter dev,$(PROFILE)),debug,$(PROFILE))
CARGO_BUILD := cargo build --profile $(PROFILE)
CLANGXX := $(LLVM_PREFIX)/bin/clang++
PLUGIN := $(STAGE)/lib/olsycl/olsycl-plugin.so
PLUGIN_OBJECTS := $(patsubst kernel-codegen/plugin/%.cpp,target/plugin/%.o,\
  $(wildcard kernel-codegen/plugin/*.cpp))

.PHONY: build demo test test-lanes bench install
build: setup
	@$(MAKE) --no-print-directory -j$(JOBS) stage

demo: build
	$(STAGE)/bin/olsycl++ -O2 examples/mandelbrot.cpp -o target/mandelbrot
	@target/mandelbrot
	@echo && $(STAGE)/bin/olsycl inspect target/mandelbrot

# The staged install is what ships. The test programs around it need no optimising.
test: setup-test build
	cargo test --workspace --no-fail-fast

test-lanes: setup-test build
	TEST_LANES='1 4 8 16 32' cargo test --workspace --test cxx

# SECTIONS chooses among the benchmarks, and DPCPP=path/to/icpx adds that peer.
bench: setup-bench build
	DPCPP='$(DPCPP)' cargo bench --profile dev --bench compare -- $(SECTIONS)

# The folder goes through the environment, so that any character in it stays text.
install: export DESTINATION = $(DESTDIR)$(PREFIX)
install: build
	mkdir -p "$$DESTINATION"
	cp -RP --remove-destination $(STAGE)/bin $(STAGE)/include $(STAGE)/lib "$$DESTINATION"

include $(wildcard make/*.mk)

.PHONY: stage crates stage-headers stage-driver stage-codegen stage-runtime stage-plugin
stage: stage-headers stage-driver stage-codegen stage-runtime stage-plugin

# In one go, so that the crates that they share are built once.
crates:
	$(CARGO_BUILD) -p olsycl -p kernel-codegen -p libolsycl

stage-headers:
	@mkdir -p $(STAGE) && rm -rf $(STAGE)/include && cp -rp include $(STAGE)/

stage-driver: crates
	@install -Dp $(BUILT)/olsycl $(STAGE)/bin/olsycl
	@ln -sf olsycl $(STAGE)/bin/olsycl++

stage-codegen: crates
	@install -Dp $(BUILT)/olsycl-codegen $(STAGE)/lib/olsycl/olsycl-codegen

# The compatibility library is a link, so that a process which loads both has one runtime.
stage-runtime: crates
	@mkdir -p $(STAGE)/lib/olsycl/compat
	@$(CLANGXX) -fuse-ld=lld -shared -nostdlib++ -o $(STAGE)/lib/libolsycl.so \
	  -Wl,-soname,libolsycl.so,--version-script=libolsycl/exports.map,--gc-sections \
	  -Wl,-z,nodelete,--strip-debug,--undefined-glob='ol*' $(BUILT)/libolsycl_runtime.a
	@install -Dp -m644 libolsycl/olsycl.pc $(STAGE)/lib/pkgconfig/olsycl.pc
	@ln -sf ../../libolsycl.so $(STAGE)/lib/olsycl/compat/libLLVMOffload.so.22.1

stage-plugin: $(PLUGIN)

$(PLUGIN): $(PLUGIN_OBJECTS)
	@mkdir -p $(@D)
	$(CLANGXX) -fuse-ld=lld -shared -o $@ $^

target/plugin/%.o: kernel-codegen/plugin/%.cpp $(wildcard kernel-codegen/plugin/*.hpp)
	@mkdir -p $(@D)
	$(CLANGXX) -std=c++17 -DNDEBUG -fPIC -fno-exceptions -Wall -Wextra -isystem $(LLVM_PREFIX)/include -c $< -o $@
