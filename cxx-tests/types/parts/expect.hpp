// Checks that run both on the host and in a kernel.
#pragma once

#include "check.hpp"

#include <sycl/sycl.hpp>

#include <type_traits>

struct checker {
  // Always 1, but the compiler cannot know, so what depends on it is computed at run time.
  int one = 1;
  int passed = 0;
  int failed_line = 0;

  void expect(bool holds, int line) {
    if (holds)
      ++passed;
    else if (failed_line == 0)
      failed_line = line;
  }
};

// For a function with a `checker &c`.
#define EXPECT(...) c.expect(static_cast<bool>(__VA_ARGS__), __LINE__)

#define EXPECT_TYPE(Type, ...) static_assert(std::is_same_v<decltype(__VA_ARGS__), Type>)

// Whether a vec, swizzle or marray has exactly these elements.
template <typename V, typename... T> bool holds(const V &value, T... elements) {
  static_assert(V::size() == sizeof...(T));
  int i = 0;
  return ((value[i++] == static_cast<typename V::value_type>(elements)) && ...);
}

template <void (*...Tests)(checker &)> struct all_tests {
  checker *c;
  void operator()() const { (Tests(*c), ...); }
};

template <void (*...Tests)(checker &)> void run_on_host_and_device() {
  checker host;
  all_tests<Tests...>{&host}();
  CHECK_EQ(host.failed_line, 0);

  sycl::queue queue;
  auto *device = new (sycl::malloc_shared<checker>(1, queue)) checker;
  queue.single_task(all_tests<Tests...>{device}).wait_and_throw();
  CHECK_EQ(device->failed_line, 0);
  CHECK_EQ(device->passed, host.passed);
  sycl::free(device, queue);
}
