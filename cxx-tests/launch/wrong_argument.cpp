// COMPILE-ERROR: this kernel cannot be called as its launch requires
#include <sycl/sycl.hpp>

int main() {
  sycl::queue q;
  q.parallel_for(sycl::range(4), [](sycl::nd_item<1>) {});
}
