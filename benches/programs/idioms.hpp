// Common GPU idioms. Their inputs and checks are here, for SYCL and for OpenMP alike, and each
// program defines the functions that do the work. Arguments choose among the idioms.
#pragma once

#include "measure.hpp"

#include <cstdint>
#include <cstring>
#include <memory>

struct alignas(4) pixel {
  uint8_t red, green, blue, alpha;
};
struct alignas(16) point {
  float x, y, z, w;
};
constexpr int levels = 256;
constexpr float softening = 0.01f;

void *allocate(size_t bytes);
void release(void *memory);

// `in` has planes of twice the height. Their two halves are multiplied.
void index_division(const float *in, float *out, int planes, int height, int width);
void brightness(const pixel *in, float *out, int n);
void rotate_points(const point *in, point *out, int n);
void n_body(const float *x, const float *y, const float *z, float *pull, int n);
void atomic_count(const float *in, unsigned *count, int n);
void atomic_histogram(const float *in, unsigned *counts, int n);
void column_major(const float *a, const float *b, float *out, int n);
void grid_stride(const float *a, const float *b, float *out, int n);
void row_sums(const float *matrix, float *out, int n);
void matrix_vector(const float *matrix, const float *vector, float *out, int n);
void matrix_product(const float *a, const float *b, float *out, int n);
void clamped_blur(const float *in, float *out, int n);
void prefix_sums(const int *in, int *out, int n);
// `out` becomes (2 a + b)² - a, in four steps.
void chain(const float *a, const float *b, float *out, int n);

// Small whole numbers, so that sums are exact in any order.
inline float level(size_t i) { return static_cast<float>(i * 2654435761U >> 7 & 15); }
inline float other_level(size_t i) { return level(i + 12345); }
inline float zero(size_t) { return 0; }

template <class T, class Value> auto filled(size_t count, Value value) {
  std::unique_ptr<T[], void (*)(void *)> array(static_cast<T *>(allocate(count * sizeof(T))),
                                               release);
  for (size_t i = 0; i < count; ++i)
    array[i] = static_cast<T>(value(i));
  return array;
}

// Times `work`, and compares a sample of its results with `wanted`.
template <class T, class Work, class Wanted>
void measure_idiom(const char *name, Work work, const T *found, int count, Wanted wanted) {
  measure(name, work);
  for (int i = count - 1; i >= 0; i -= count > 4096 ? 97 : 1)
    expect_near(name, found[i], wanted(i), 1e-4);
}

template <class Term> double sum_of(int count, Term term) {
  double sum = 0;
  for (int i = 0; i < count; ++i)
    sum += term(i);
  return sum;
}

inline int run_idioms(int argc, char **argv) {
  // Real programs learn their sizes at run time.
  const volatile int one = 1;
  const int side = 2048 * one, n = side * side, small = 512 * one, large = 4 * n;
  const auto inputs = filled<float>(large, level), others = filled<float>(large, other_level);
  const auto outputs = filled<float>(large, zero);
  const float *a = inputs.get(), *b = others.get();
  float *out = outputs.get();
  const auto idiom = [&](const char *name, auto... rest) {
    const auto is_named = [&](const char *choice) { return std::strcmp(choice, name) == 0; };
    if (argc == 1 || std::any_of(argv + 1, argv + argc, is_named))
      measure_idiom(name, rest...);
  };

  const int height = 60 * one, width = 136 * one, plane = height * width, planes = 128;
  idiom(
      "index-division", [&] { index_division(a, out, planes, height, width); }, out, planes * plane,
      [&](int i) { return a[i + i / plane * plane] * a[i + (i / plane + 1) * plane]; });

  const auto pixels = filled<pixel>(n, [](size_t i) {
    const auto byte = [&](size_t k) { return static_cast<uint8_t>(level(4 * i + k) * 17); };
    return pixel{byte(0), byte(1), byte(2), byte(3)};
  });
  idiom(
      "byte-fields", [&] { brightness(pixels.get(), out, n); }, out, n,
      [&](int i) {
        const pixel p = pixels[i];
        return (0.3 * p.red + 0.6 * p.green + 0.1 * p.blue) * p.alpha;
      });

  const auto points = filled<point>(
      n / 16, [&](size_t i) { return point{a[4 * i], a[4 * i + 1], a[4 * i + 2], a[4 * i + 3]}; });
  idiom(
      "float4-fields", [&] { rotate_points(points.get(), reinterpret_cast<point *>(out), n / 16); },
      out, n / 4, [&](int i) { return a[i] + 2 * a[i - i % 4 + (i + 1) % 4]; });

  const float *c = a + n;
  idiom(
      "n-body", [&] { n_body(a, b, c, out, side); }, out, side,
      [&](int i) {
        return sum_of(side, [&](int j) {
          const double dx = a[j] - a[i], dy = b[j] - b[i], dz = c[j] - c[i];
          return (dx + dy + dz) / std::pow(dx * dx + dy * dy + dz * dz + softening, 1.5);
        });
      });

  const auto counts = filled<unsigned>(levels, zero);
  idiom(
      "atomic-count", [&] { atomic_count(a, counts.get(), n); }, counts.get(), 1,
      [&](int) { return sum_of(n, [&](int i) { return a[i] > 7; }); });
  const auto samples = filled<float>(n, [&](size_t i) { return a[i] * 16 + b[3 * i]; });
  idiom(
      "atomic-histogram", [&] { atomic_histogram(samples.get(), counts.get(), n); }, counts.get(),
      16, [&](int bin) { return sum_of(n, [&](int i) { return samples[i] == bin; }); });

  const auto saxpy = [&](int i) { return 2 * a[i] + b[i]; };
  idiom("column-major", [&] { column_major(a, b, out, side); }, out, n, saxpy);
  std::fill(out, out + n, 0.0f);
  idiom("grid-stride", [&] { grid_stride(a, b, out, n - 3); }, out, n - 3, saxpy);
  idiom(
      "group-stride", [&] { row_sums(a, out, side); }, out, side,
      [&](int row) { return sum_of(side, [&](int k) { return a[row * side + k]; }); });

  idiom(
      "matrix-vector", [&] { matrix_vector(a, b, out, side); }, out, side,
      [&](int row) { return sum_of(side, [&](int k) { return a[row * side + k] * b[k]; }); });
  idiom(
      "matrix-product", [&] { matrix_product(a, b, out, small); }, out, small * small,
      [&](int i) {
        return sum_of(small,
                      [&](int k) { return a[i - i % small + k] * b[k * small + i % small]; });
      });
  idiom(
      "clamped-blur", [&] { clamped_blur(a, out, side); }, out, n,
      [&](int i) {
        return sum_of(9, [&](int k) {
          const int y = std::clamp(i / side + k / 3 - 1, 0, side - 1);
          return a[y * side + std::clamp(i % side + k % 3 - 1, 0, side - 1)] / 9.0;
        });
      });

  const auto numbers = filled<int>(n, level), sums = filled<int>(n, zero);
  const auto serial_sums =
      filled<int>(n, [&, sum = 0](size_t i) mutable { return sum += numbers[i]; });
  idiom(
      "prefix-sums", [&] { prefix_sums(numbers.get(), sums.get(), n); }, sums.get(), n,
      [&](int i) { return serial_sums[i]; });

  idiom(
      "four-kernels", [&] { chain(a, b, out, large); }, out, large,
      [&](int i) { return saxpy(i) * saxpy(i) - a[i]; });
  return 0;
}
