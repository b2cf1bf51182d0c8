# The HIP plug-in, which is built when HIP's headers are found. HIP_PATH=DIR names a ROCm.

# It is looked up on use, since `make test` may have just installed it.
HIP_ROOT = $(patsubst %/include/hip/hip_runtime_api.h,%,$(firstword $(wildcard \
  $(addsuffix /include/hip/hip_runtime_api.h,$(HIP_PATH) $(ROCM_PATH) /opt/rocm /usr))))
HIP_MANIFEST := --manifest-path hip-plugin/Cargo.toml
HIP_CARGO = HIP_PATH='$(HIP_ROOT)' cargo $(1) $(HIP_MANIFEST) --target-dir target/hip

.PHONY: stage-hip setup-hip lint-hip
stage: stage-hip
setup-test setup-lint: setup-hip
lint-rust: lint-hip

# ROCm's own folder is seldom on the loader's path.
stage-hip:
	$(if $(HIP_ROOT),$(call HIP_CARGO,rustc) --release -- \
	  -Clink-arg='-Wl$(COMMA)--enable-new-dtags$(COMMA)-rpath$(COMMA)$(HIP_ROOT)/lib')
	@$(if $(HIP_ROOT),install -Dp target/hip/release/libolsycl_hip.so $(STAGE)/lib/olsycl/olsycl-hip.so)

COMMA := ,

setup-hip: setup
	@LLVM_PREFIX='$(LLVM_PREFIX)' sh make/need-packages.sh libamdhip64-dev

lint-hip:
	cargo fmt $(HIP_MANIFEST) --check
	$(call HIP_CARGO,clippy) -- -D warnings
