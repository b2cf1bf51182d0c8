// COMPILE-ERROR: olsycl does not have SYCL 1.2.1's image
// COMPILE-ERROR: olsycl does not support back-end interoperability
// COMPILE-ERROR: an accessor to const data must have access_mode::read
#include <sycl/sycl.hpp>

int main() {
  sycl::queue q;
  const sycl::image<2> picture(sycl::range(4, 4));
  sycl::get_native<sycl::backend::opencl>(q);
  const sycl::accessor<const int, 1, sycl::access_mode::write> contradiction;
}
