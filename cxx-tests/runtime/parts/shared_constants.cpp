#include "shared_constants.hpp"

SYCL_EXTERNAL void read_all(sycl::kernel_handler &constants, int *out) {
  const weights both = constants.get_specialization_constant<settings::defaults::both>();
  out[0] = constants.get_specialization_constant<factor>();
  out[1] = constants.get_specialization_constant<digit<4>>();
  out[2] = constants.get_specialization_constant<settings::never_set>();
  out[3] = both.small + static_cast<int>(both.large);
}

sycl::kernel_id read_in_other_file(sycl::queue &q, int *out) {
  q.single_task<reader>(reader{out}).wait();
  return sycl::get_kernel_id<reader>();
}
