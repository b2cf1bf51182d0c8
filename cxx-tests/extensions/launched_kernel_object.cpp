// COMPILE-ERROR: olsycl does not support launching a sycl::kernel with set_arg
#include <sycl/sycl.hpp>

void launch(sycl::queue &q, const sycl::kernel &kernel, int *argument) {
  sycl::ext::oneapi::experimental::nd_launch(q, sycl::nd_range<1>(4, 2), kernel, argument, 1);
}
