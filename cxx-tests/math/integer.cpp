// The integer functions against 128-bit arithmetic, on every triple of awkward values.
#include "check.hpp"

#include <sycl/sycl.hpp>

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>

using wide = __int128;

template <typename T> using results = std::array<T, 16>;

template <typename T> results<T> computed(T a, T b, T c) {
  return {
      sycl::abs(a),           sycl::abs_diff(a, b), sycl::add_sat(a, b), sycl::sub_sat(a, b),
      sycl::hadd(a, b),       sycl::rhadd(a, b),    sycl::mul_hi(a, b),  sycl::mad_hi(a, b, c),
      sycl::mad_sat(a, b, c), sycl::min(a, b),      sycl::max(a, b),     sycl::clz(a),
      sycl::ctz(a),           sycl::popcount(a),    sycl::rotate(a, b),  sycl::bitselect(a, b, c)};
}

template <typename T> results<T> expected(wide a, wide b, wide c) {
  using limits = std::numeric_limits<T>;
  constexpr int width = 8 * sizeof(T);
  const auto saturated = [](wide x) { return std::clamp<wide>(x, limits::min(), limits::max()); };
  const auto bit = [&](int index) { return a >> (index & (width - 1)) & 1; };

  // Only an unsigned 64-bit product can overflow, and its bits are still right.
  wide product = 0;
  const bool overflows = __builtin_mul_overflow(a, b, &product);
  wide sum = 0;
  const bool sum_overflows = overflows || __builtin_add_overflow(product, c, &sum);

  int leading = 0;
  int trailing = 0;
  int ones = 0;
  wide rotated = 0;
  for (int i = 0; i < width; ++i) {
    leading += leading == i && !bit(width - 1 - i);
    trailing += trailing == i && !bit(i);
    ones += bit(i);
    rotated |= bit(i - static_cast<int>(b & 63)) << i;
  }
  const std::array<wide, 16> exact = {a < 0 ? -a : a,
                                      a < b ? b - a : a - b,
                                      saturated(a + b),
                                      saturated(a - b),
                                      (a + b) >> 1,
                                      (a + b + 1) >> 1,
                                      product >> width,
                                      (product >> width) + c,
                                      sum_overflows ? limits::max() : saturated(sum),
                                      std::min(a, b),
                                      std::max(a, b),
                                      leading,
                                      trailing,
                                      ones,
                                      rotated,
                                      (a & ~c) | (b & c)};
  results<T> wrapped;
  std::copy(exact.begin(), exact.end(), wrapped.begin());
  return wrapped;
}

constexpr int value_count = 14;
constexpr int triple_count = value_count * value_count * value_count;

template <typename T> T value(int index) {
  constexpr T most = std::numeric_limits<T>::max();
  constexpr T root = T(1) << 4 * sizeof(T);
  constexpr T positive[] = {0, 1, 7, root, most / 3, most / 2, most};
  const T chosen = positive[index % value_count / 2];
  return index % 2 ? ~chosen : chosen;
}

template <typename T> std::array<T, 3> triple(int index) {
  return {value<T>(index), value<T>(index / value_count),
          value<T>(index / value_count / value_count)};
}

template <typename... T> struct row : results<T>... {};

template <typename T> void verify(const results<T> &found, int index) {
  const auto [a, b, c] = triple<T>(index);
  const results<T> wanted = expected<T>(a, b, c);
  CHECK(computed(a, b, c) == wanted);
  for (std::size_t i = 0; i < wanted.size(); ++i)
    CHECK_EQ(found[i], wanted[i]);
}

template <typename T> void fill(results<T> &found, int index) {
  const auto [a, b, c] = triple<T>(index);
  found = computed(a, b, c);
}

template <typename... T> void check_types() {
  sycl::queue queue;
  auto *rows = sycl::malloc_shared<row<T...>>(triple_count, queue);
  queue.parallel_for(triple_count, [=](sycl::id<1> i) { (fill<T>(rows[i], i), ...); }).wait();
  for (int i = 0; i < triple_count; ++i)
    (verify<T>(rows[i], i), ...);
  sycl::free(rows, queue);
}

int main() {
  check_types<std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t, std::uint32_t,
              std::int64_t, std::uint64_t>();
}
