# What tests/build_systems needs. `make test-build-systems` adds more compilers and settings, and
# a CMake that is new enough for modules.

NEWEST_CMAKE := target/tools/cmake/bin/cmake
NEWEST_CMAKE_PACKAGE := cmake==4.1.2

ONEDPL := target/tools/onedpl/files/include
# It is all headers, so the one Linux wheel suits every processor.
ONEDPL_PACKAGE := onedpl-devel==2022.14.0 --platform manylinux_2_28_x86_64 --no-deps \
  --target $(dir $(ONEDPL))

.PHONY: setup-build-systems setup-mpi setup-onedpl test-build-systems
setup-test: setup-build-systems setup-mpi setup-onedpl
setup-lint: setup-mpi setup-onedpl
setup-bench: setup-onedpl
test-slow: test-build-systems

setup-build-systems: setup
	$(NEED_PACKAGES) ccache clangd-$(LLVM) cmake ninja-build pkg-config

setup-mpi: setup
	$(NEED_PACKAGES) libopenmpi-dev openmpi-bin

setup-onedpl: setup
	@$(MAKE) --no-print-directory $(ONEDPL)

tidy/tests/build_systems/onedpl.cpp tidy/benches/programs/onedpl_algorithms.cpp \
  tidy/benches/programs/onedpl.cpp: \
  TIDY_FLAGS += -isystem $(ONEDPL) -DONEDPL_USE_TBB_BACKEND=0

# It needs the headers that only the compat folder's compilers bring in.
tidy/tests/build_systems/vendors/main.cpp: TIDY_FLAGS += -include iomanip

tidy/examples/mpi/heat.cpp: TIDY_FLAGS += -DOMPI_SKIP_MPICXX \
  $(addprefix -isystem,$(shell mpicxx.openmpi --showme:incdirs))

test-build-systems: setup-test build
	$(NEED_PACKAGES) clang-tools-$(LLVM)
	@$(MAKE) --no-print-directory $(NEWEST_CMAKE)
	cargo test --workspace --test build_systems -- --ignored

$(NEWEST_CMAKE):
	$(call from-pypi,cmake,$(NEWEST_CMAKE_PACKAGE))

$(ONEDPL):
	$(call from-pypi,onedpl,$(ONEDPL_PACKAGE))
