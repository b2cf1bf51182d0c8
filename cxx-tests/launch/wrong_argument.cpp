// COMPILE-ERROR: this kernel cannot be called as its launch requires
#include <sycl/sycl.hpp>

int main() {
  sycl::queue q;
#ifndef __clang_analyzer__
  q.parallel_for(sycl::range(4), [](sycl::nd_item<1>) {});
#endif
}
