// The sizes, inputs and checks of the memory kernels, for SYCL and CUDA alike.
#pragma once

#include "measure.hpp"

constexpr size_t side_2d = sized(128, 2048, 8192), side_3d = sized(34, 162, 386);
constexpr size_t rows = sized(1 << 11, 1 << 18, 1 << 21);
constexpr size_t bins = 256, per_item = 32, sample_count = sized(1 << 15, 1 << 22, 1 << 27);

inline float noise(size_t i) { return static_cast<float>(i * 2654435761U % 1024) / 1024; }

template <class At> float smooth(const At &at, size_t i) {
  return 0.2f * (at(i) + at(i - 1) + at(i + 1) + at(i - side_2d) + at(i + side_2d));
}

inline void expect_stencil_2d(const std::vector<float> &found) {
  constexpr size_t n = side_2d;
  for (size_t y = 1; y < n - 1; ++y)
    for (size_t x = 1; x < n - 1; ++x)
      expect_near("stencil-2d", found[y * n + x], smooth(noise, y * n + x), 1e-5);
}

inline void expect_stencil_3d(const std::vector<float> &found) {
  constexpr size_t n = side_3d, plane = n * n;
  for (size_t z = 1; z < n - 1; ++z)
    for (size_t y = 1; y < n - 1; ++y)
      for (size_t i = z * plane + y * n + 1, end = i + n - 2; i < end; ++i) {
        const float around = noise(i - 1) + noise(i + 1) + noise(i - n) + noise(i + n) +
                             noise(i - plane) + noise(i + plane);
        expect_near("stencil-3d", found[i], around - 6 * noise(i), 1e-5);
      }
}

inline std::vector<int> sparse_row_starts() {
  std::vector<int> starts(rows + 1);
  for (size_t row = 0; row < rows; ++row)
    starts[row + 1] = starts[row] + 4 + static_cast<int>(row * 7919 % 17);
  return starts;
}

inline size_t column_of(size_t entry) { return entry * 2654435761U % rows; }

inline void expect_sparse_product(const std::vector<int> &starts, const std::vector<float> &found) {
  for (size_t row = 0; row < rows; ++row) {
    double wanted = 0;
    for (int entry = starts[row]; entry < starts[row + 1]; ++entry)
      wanted += noise(entry) * noise(column_of(entry));
    expect_near("sparse-gather", found[row], wanted, 1e-5);
  }
}

inline size_t sample(size_t i) { return i * 2654435761U >> 9 & 255; }

inline void expect_histogram(const std::vector<unsigned> &found) {
  std::vector<unsigned> wanted(bins);
  for (size_t i = 0; i < sample_count; ++i)
    ++wanted[sample(i)];
  for (size_t bin = 0; bin < bins; ++bin)
    expect_near("histogram", found[bin], wanted[bin]);
}
