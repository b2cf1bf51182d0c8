# Installs what is missing. Each list is checked on every run, which takes a moment.

BUILD_PACKAGES := $(subst N,$(LLVM),$(shell cat packaging/toolchain/debian-packages.txt))
TEST_PACKAGES := spirv-tools clang-format-$(LLVM) liboffload-$(LLVM)-dev libomp-$(LLVM)-dev libclang-rt-$(LLVM)-dev python3-venv
LINT_PACKAGES := clang-format-$(LLVM) clang-tidy-$(LLVM) liboffload-$(LLVM)-dev libomp-$(LLVM)-dev
BENCH_PACKAGES := libomp-$(LLVM)-dev

NEED_PACKAGES := @sh packaging/make/need-packages.sh

# $(call from-pypi,NAME,REQUIREMENT) makes the Python environment target/tools/NAME.
define from-pypi
$(NEED_PACKAGES) python3-venv
@echo "Installing $2 from PyPI into target/tools/$1."
python3 -m venv target/tools/$1
target/tools/$1/bin/python -m pip install --quiet --disable-pip-version-check $2
endef

PTXAS := target/tools/bin/ptxas
# NVIDIA's own package, which needs no GPU.
PTXAS_PACKAGE := nvidia-cuda-nvcc-cu12==12.9.86

NVCC := target/tools/cuda/bin/nvcc
# NVIDIA's compiler, whose code proves the simulator. Before CUDA 13, PyPI has only its assembler.
NVCC_PACKAGES := nvidia-cuda-nvcc==13.0.88 nvidia-nvvm==13.0.88 nvidia-cuda-crt==13.0.88 \
  nvidia-cuda-runtime==13.0.96 nvidia-cuda-cccl==13.0.85

NVDISASM := target/tools/bin/nvdisasm
NVDISASM_PACKAGE := nvidia-cuda-nvdisasm==13.2.86

.PHONY: setup setup-test setup-lint setup-bench
# An LLVM from elsewhere needs no packages, and so no root.
setup:
ifeq ($(LLVM_PREFIX),/usr/lib/llvm-$(LLVM))
	$(NEED_PACKAGES) $(BUILD_PACKAGES)
endif

setup-test: setup
	$(NEED_PACKAGES) $(TEST_PACKAGES)
	@$(MAKE) --no-print-directory $(PTXAS) $(NVCC)

setup-lint: setup
	$(NEED_PACKAGES) $(LINT_PACKAGES)

setup-bench: setup
	$(NEED_PACKAGES) $(BENCH_PACKAGES)
	@$(MAKE) --no-print-directory $(NVCC) $(NVDISASM)

$(PTXAS):
	$(call from-pypi,nvidia,$(PTXAS_PACKAGE))
	install -D target/tools/nvidia/lib/python*/site-packages/nvidia/cuda_nvcc/bin/ptxas $@

$(NVCC):
	$(call from-pypi,nvcc,$(NVCC_PACKAGES))
	ln -sfnr target/tools/nvcc/lib/python*/site-packages/nvidia/cu13 target/tools/cuda

$(NVDISASM):
	$(call from-pypi,nvdisasm,$(NVDISASM_PACKAGE))
	install -D target/tools/nvdisasm/lib/python*/site-packages/nvidia/cu13/bin/nvdisasm $@
