// The sizes, inputs and checks of the kernels that use special hardware, for SYCL and CUDA alike.
#pragma once

#include "arithmetic_kernels.hpp"

constexpr size_t count = ONLY_CHECK ? 1 << 13 : ONLY_LAUNCH ? 1 << 20 : 1 << 25, group_size = 256;

inline int small(size_t i) { return static_cast<int>(i * 2654435761U >> 7 & 255); }

// Element `i` of `sums` must be the sum of run `i` of the input.
inline void expect_sums(const char *name, const std::vector<int> &sums, size_t run) {
  for (size_t i = 0; i < count / run; ++i) {
    int wanted = 0;
    for (size_t k = 0; k < run; ++k)
      wanted += small(i * run + k);
    expect_near(name, sums[i], wanted);
  }
}

// Each group's run of the input, backwards.
inline void expect_reversed(const std::vector<int> &found) {
  for (size_t i = 0; i < count; ++i)
    expect_near("hierarchical", found[i], small(i ^ (group_size - 1)));
}

template <class Wanted>
void expect_function(const char *name, const std::vector<float> &found, Wanted wanted) {
  for (size_t i = 0; i < maths_count; i += 7)
    expect_near(name, found[i], wanted(maths_input(i)), 1e-3);
}

inline double native_formula(double x) {
  return std::exp(-x) * std::sin(x) + std::log(x) * std::cos(2 * x) + std::sqrt(x) / (x + 1);
}

// The reductions read a table that is `columns` wide. Small whole numbers keep every order of
// summing exact.
constexpr size_t columns = ONLY_CHECK ? 128 : 4096, bins = 256;

inline void expect_table_sum(double found) {
  double wanted = 0;
  for (size_t i = 0; i < count; ++i)
    wanted += small(i);
  expect_near("reduction-2d", found, wanted);
}

inline void expect_bins(const std::vector<int> &found) {
  std::vector<int> wanted(bins);
  for (size_t i = 0; i < count; ++i)
    ++wanted[small(i)];
  for (size_t bin = 0; bin < bins; ++bin)
    expect_near("span-reduction", found[bin], wanted[bin]);
}

inline void expect_two_outputs(const std::vector<int> &sums, const std::vector<int> &products) {
  for (size_t i = 0; i < count; ++i) {
    expect_near("restrict", sums[i], small(i) + small(i + 1));
    expect_near("restrict", products[i], small(i) * small(i + 1));
  }
}
