# What tests/build_systems needs. `make test-build-systems` adds more compilers and settings, and
# a CMake that is new enough for modules.

NEWEST_CMAKE := target/tools/cmake/bin/cmake
NEWEST_CMAKE_PACKAGE := cmake==4.1.2

.PHONY: setup-build-systems setup-mpi test-build-systems
setup-test: setup-build-systems setup-mpi
setup-lint: setup-mpi
test-slow: test-build-systems

setup-build-systems: setup
	$(NEED_PACKAGES) ccache clangd-$(LLVM) cmake ninja-build pkg-config

setup-mpi: setup
	$(NEED_PACKAGES) libopenmpi-dev openmpi-bin

tidy/examples/mpi/heat.cpp: TIDY_FLAGS += -DOMPI_SKIP_MPICXX \
  $(addprefix -isystem,$(shell mpicxx.openmpi --showme:incdirs))

test-build-systems: setup-test build
	$(NEED_PACKAGES) clang-tools-$(LLVM)
	@$(MAKE) --no-print-directory $(NEWEST_CMAKE)
	cargo test --workspace --test build_systems -- --ignored

$(NEWEST_CMAKE):
	$(call from-pypi,cmake,$(NEWEST_CMAKE_PACKAGE))
