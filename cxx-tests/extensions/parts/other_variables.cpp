// Another file's side of variables.cpp.
#include <sycl/sycl.hpp>

using sycl::ext::oneapi::experimental::device_global;

SYCL_EXTERNAL device_global<int> from_other_file{40};
device_global<int> calls;
static device_global<int> own{-1};

SYCL_EXTERNAL void count_call() { calls += 1; }

int read_own_of_other_file(sycl::queue &q) {
  int value = 0;
  q.single_task([] { own -= 1; }).wait();
  q.copy(own, &value).wait();
  return value;
}
