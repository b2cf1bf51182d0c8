# `make gpu-bundle` packs the device tests and benchmarks for a machine that has a GPU but no LLVM.
# TESTS and SECTIONS choose among them, and `make test-gpu-bundle` also runs it on the simulator.
# docs/internals/gpu-checks.md says how to run it.

BUNDLE := target/gpu-bundle
BUNDLE_MIB := 64
BUNDLE_SECTIONS := gpu-calls gpu-kernels openmp kernels launches
CONFORMANCE := offload-rt/api/conformance

.PHONY: gpu-bundle pack-gpu-bundle test-gpu-bundle
gpu-bundle: build
	@$(MAKE) --no-print-directory pack-gpu-bundle

pack-gpu-bundle: export PACK_BUNDLE = $(abspath $(BUNDLE))
pack-gpu-bundle:
	rm -rf $(BUNDLE) $(BUNDLE).tar.gz
	mkdir -p $(BUNDLE)/programs $(BUNDLE)/benches
	cp -R cxx-tests $(BUNDLE)
	cp -R benches/programs $(BUNDLE)/benches
	cp --parents $(STAGE)/bin/olsycl $(STAGE)/lib/libolsycl.so $(BUNDLE)
	install packaging/make/run-gpu-bundle.sh $(BUNDLE)/run
	cargo test --profile $(PROFILE) --test cxx -- $(TESTS)
	cargo bench --profile $(PROFILE) --bench compare -- $(or $(SECTIONS),$(BUNDLE_SECTIONS))
	cp Cargo.lock tests/rust/user
	OLSYCL_PREFIX=$(abspath $(STAGE)) cargo build --quiet --target-dir target \
	  --manifest-path tests/rust/user/Cargo.toml
	cp target/debug/rust-user $(BUNDLE)/programs
	$(LLVM_PREFIX)/bin/clang -I$(STAGE)/include -L$(STAGE)/lib -o $(BUNDLE)/programs/conformance \
	  $(wildcard $(addprefix $(CONFORMANCE)/,*.c calls/*.c whole/*.c initial/*.c)) -lolsycl
	$(LLVM_PREFIX)/bin/clang --target=nvptx64 -march=sm_70 --cuda-feature=+ptx80 -nogpulib \
	  -ffreestanding -O2 -S $(CONFORMANCE)/kernels/constructors.c -o $(BUNDLE)/conformance.ptx
	strip $(BUNDLE)/programs/* $(BUNDLE)/$(STAGE)/*/*
	tar -C $(dir $(BUNDLE)) -czf $(BUNDLE).tar.gz $(notdir $(BUNDLE))
	@size=$$(du -sm $(BUNDLE).tar.gz | cut -f1); test $$size -lt $(BUNDLE_MIB) || \
	  { echo "The archive has $$size MiB, and must stay under $(BUNDLE_MIB)." >&2; exit 1; }
	@echo "Unpack $(BUNDLE).tar.gz on a machine with a GPU, and start gpu-bundle/run."

# It runs the archive, away from the checkout. PARTS chooses among its parts.
test-gpu-bundle: gpu-bundle
	@folder=$$(mktemp -d) && trap 'rm -rf "$$folder"' EXIT && \
	  tar -C "$$folder" -xf $(BUNDLE).tar.gz && \
	  LD_LIBRARY_PATH=$$($(MAKE) -s --no-print-directory simulator) TEST_SIMULATED=1 \
	  "$$folder/gpu-bundle/run" $(PARTS)
