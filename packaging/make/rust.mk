# Checks of the Rust API.

PUBLIC_CRATES := integration-header kernel-desc olsycl olsycl-build olsycl-derive
# These stand outside the workspace, as a user's would. Their build scripts need the stage.
OUTSIDE_CRATES := benches/rust-launch examples/rust-kernels tests/rust/user

.PHONY: setup-rust lint-rustdoc lint-outside-crates test-rust-by-git test-rust-packages
setup-test: setup-rust
lint: lint-rustdoc lint-outside-crates
test-slow: test-rust-by-git test-rust-packages

setup-rust: setup
	$(NEED_PACKAGES) valgrind

lint-rustdoc:
	RUSTDOCFLAGS='-D warnings' cargo doc --no-deps $(addprefix -p ,$(PUBLIC_CRATES))

lint-outside-crates: export OLSYCL_PREFIX = $(abspath $(STAGE))
lint-outside-crates: export CARGO_PROFILE_DEV_DEBUG = false
lint-outside-crates: build
	set -e; for crate in $(OUTSIDE_CRATES); do \
	  cp Cargo.lock $$crate; \
	  cargo fmt --manifest-path $$crate/Cargo.toml --check; \
	  cargo clippy --manifest-path $$crate/Cargo.toml --target-dir target -- -D warnings; \
	done

test-rust-by-git: setup
	cargo test --workspace --test rust -- --ignored by_git_url

test-rust-packages: build
	cargo test --workspace --test rust -- --ignored from_packages
