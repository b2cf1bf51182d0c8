# What tests/debugging needs. `make test-debug-builds` shows that -g changes no result.
# `make test-checked` shows that OLSYCL_CHECK=all reports nothing of correct programs.

.PHONY: setup-debugging test-debug-builds test-checked
setup-test: setup-debugging
test-slow: test-debug-builds test-checked

setup-debugging: setup
	$(NEED_PACKAGES) gdb linux-perf

test-debug-builds: setup-test build
	TEST_FLAGS='-g' cargo test --workspace --test cxx
	TEST_FLAGS='-g -O0' cargo test --workspace --test cxx

test-checked: setup-test build
	TEST_CHECKED=1 cargo test --workspace --test cxx
