// Specialization constants that a kernel reads only through another file's function.
#pragma once

#include <sycl/sycl.hpp>

struct weights {
  char small;
  double large;
};

inline constexpr sycl::specialization_id<int> factor(1);
template <int N> inline constexpr sycl::specialization_id<short> digit(N);

namespace settings {
inline constexpr sycl::specialization_id<int> never_set(1000);
struct defaults {
  static constexpr sycl::specialization_id<weights> both{weights{2, 3}};
};
} // namespace settings

SYCL_EXTERNAL void read_all(sycl::kernel_handler &constants, int *out);

// Both files launch it.
struct reader {
  int *out;

  void operator()(sycl::kernel_handler constants) const { read_all(constants, out); }
};

sycl::kernel_id read_in_other_file(sycl::queue &q, int *out);
