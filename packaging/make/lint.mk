# `make lint` runs the formatters in check mode, clippy and clang-tidy over all our code.

C_FAMILY = $(shell git ls-files '*.c' '*.h' '*.cpp' '*.hpp' '*.cc' '*.cppm' '*.cu' '*.cl' '*.inc')
# A program that must not compile cannot be analysed.
TIDY_SOURCES = $(shell git grep -L '// COMPILE-ERROR' -- '*.c' '*.cpp')
TIDY := $(LLVM_PREFIX)/bin/clang-tidy --quiet
# Our headers are analysed on their own below, and not again with each program.
TIDY_SYCL := -std=c++20 -Xclang -fsycl-is-host -Wno-unknown-attributes
TIDY_FLAGS = -isystem include -isystem $(LLVM_PREFIX)/include -Icxx-tests \
  $(if $(filter %.cpp,$*),$(TIDY_SYCL)) \
  $(if $(WITH_PCH),$(if $(shell grep -E -m1 '^.(define|include <(sycl|CL|oneapi)/)' $* | grep '<sycl/sycl.hpp>'),-include-pch $(TIDY_PCH))) \
  $(if $(filter tests/stubs/cuda/simulator/%,$*),-std=c++23) \
  $(if $(shell grep -l '^.include <gpuintrin.h>' $*),--target=nvptx64 -nogpulib -ffreestanding)
# Parsing sycl.hpp takes half of a program's time. This serves those that define nothing before it.
TIDY_PCH := target/tidy/sycl.pch
PUBLIC_HEADERS = $(patsubst include/%,-include %,$(shell git ls-files 'include/*.h' 'include/*.hpp'))

.PHONY: lint lint-quick lint-rust lint-format lint-tidy tidy-host-headers tidy-device-headers
lint: setup-lint
	@$(MAKE) --no-print-directory lint-quick lint-tidy

# .ci/run calls this and lint-tidy apart.
lint-quick: lint-format lint-rust

lint-format:
	cargo fmt --all --check
	cargo fmt --manifest-path tests/fuzz/Cargo.toml --check
	@$(LLVM_PREFIX)/bin/clang-format --dry-run -Werror $(C_FAMILY)

lint-rust:
	cargo clippy --workspace --all-targets -- -D warnings
	cargo clippy --manifest-path tests/fuzz/Cargo.toml --no-default-features --target-dir target -- -D warnings

# Listed in the recipe, so that other targets work without git.
lint-tidy:
	@mkdir -p $(dir $(TIDY_PCH))
	@$(LLVM_PREFIX)/bin/clang++ -isystem include $(TIDY_SYCL) -fpch-instantiate-templates \
	  -xc++-header -include sycl/sycl.hpp /dev/null -o $(TIDY_PCH)
	@$(MAKE) --no-print-directory -j$(JOBS) -k -O WITH_PCH=1 tidy-host-headers tidy-device-headers \
	  $(addprefix tidy/,$(TIDY_SOURCES))

tidy-host-headers:
	@$(TIDY) include/sycl/sycl.hpp -- -std=c++17 -Iinclude -Xclang -fsycl-is-host $(PUBLIC_HEADERS)

tidy-device-headers:
	@$(TIDY) include/sycl/sycl.hpp -- -std=c++17 -Iinclude -Xclang -fsycl-is-device

tidy/benches/programs/large_image.cpp: TIDY_FLAGS += -DKERNELS=10
tidy/tests/cache/neighbour.cpp: TIDY_FLAGS += -DEDITED=1

tidy/%:
	@$(TIDY) $* -- $(TIDY_FLAGS)
