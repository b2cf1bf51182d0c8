// The sizes, inputs and checks of the group kernels, for SYCL and CUDA alike.
#pragma once

#include "measure.hpp"

constexpr size_t count = sized(1 << 14, 1 << 22, 1 << 25), group_size = 256;
constexpr size_t n = sized(64, 512, 4096), tile = 16;

inline int small(size_t i) { return static_cast<int>(i * 2654435761U >> 7 & 7); }

inline void expect_square(const std::vector<float> &found) {
  for (size_t i = 0; i < n * n; i += sized(37, 37, 2371)) {
    int wanted = 0;
    for (size_t k = 0; k < n; ++k)
      wanted += small(i / n * n + k) * small(k * n + i % n);
    expect_near("tiled-product", found[i], wanted);
  }
}

// Element `i` of `sums` must be the sum of run `i` of the input.
inline void expect_sums(const char *name, const std::vector<int> &sums, size_t run) {
  for (size_t i = 0; i < count / run; ++i) {
    int wanted = 0;
    for (size_t k = 0; k < run; ++k)
      wanted += small(i * run + k);
    expect_near(name, sums[i], wanted);
  }
}

inline void expect_scan(const std::vector<int> &found) {
  for (size_t first = 0; first < count; first += group_size) {
    int wanted = 0;
    for (size_t i = first; i < first + group_size; ++i)
      expect_near("group-scan", found[i], wanted += small(i));
  }
}
