// half and bfloat16.
#include "parts/expect.hpp"

#include <sycl/ext/oneapi/bfloat16.hpp>
#include <sycl/ext/oneapi/experimental/bfloat16_math.hpp>

#include <cstdint>
#include <limits>
#include <sstream>
#include <unordered_set>

using sycl::half;
using sycl::ext::oneapi::bfloat16;

using half_limits = std::numeric_limits<half>;
static_assert(half_limits::max() == 65504 && half_limits::lowest() == -65504);
static_assert(half_limits::min() == 0x1p-14F && half_limits::denorm_min() == 0x1p-24F);
static_assert(half_limits::epsilon() == 0x1p-10F && half_limits::digits == 11);
static_assert(half_limits::digits10 == 3 && half_limits::max_digits10 == 5);
static_assert(half_limits::min_exponent == -13 && half_limits::max_exponent == 16);
static_assert(half_limits::min_exponent10 == -4 && half_limits::max_exponent10 == 4);

using bfloat_limits = std::numeric_limits<bfloat16>;
static_assert(bfloat_limits::max() == 0x1.fep127F && bfloat_limits::min() == 0x1p-126F);
static_assert(bfloat_limits::epsilon() == 0x1p-7F && bfloat_limits::max_exponent10 == 38);

template <typename T> std::uint16_t bits(T value) { return sycl::bit_cast<std::uint16_t>(value); }

void half_rounds_once_to_even(checker &c) {
  EXPECT(half(2049 * c.one) == 2048 && half(2051.0F * c.one) == 2052);
  EXPECT(half((2049 + 1e-9) * c.one) == 2050);
  EXPECT(half(65520.0F * c.one) == half_limits::infinity());
  EXPECT(bits(half(0x1p-24F * c.one)) == 1 && bits(half(0x1p-25F * c.one)) == 0);
  EXPECT(bits(-half(c.one - 1)) == 0x8000);
  EXPECT(half_limits::quiet_NaN() * c.one != half_limits::quiet_NaN());
}

void half_arithmetic(checker &c) {
  half h = 2048 * c.one;
  EXPECT_TYPE(half, h + h);
  EXPECT_TYPE(half, 2 * h);
  EXPECT_TYPE(float, h - 1.0F);
  EXPECT_TYPE(double, 1.0 / h);
  EXPECT(h + half(1) == 2048 && h + 1.0F == 2049 && h / 131072 == 0.015625);
  h /= 1024;
  h *= h;
  h -= 0.5;
  EXPECT(h++ == 3.5);
  EXPECT(--h == 3.5F);
  EXPECT(h < 4 && 3U < h && h >= h && !!h);
  float sum = 1;
  sum += h;
  EXPECT(sum == 4.5);
}

void smoothstep_rounds_each_step(checker &c) {
  for (int i = 1; i < 20; ++i) {
    const half x = half(0.07F) * (i * c.one), t = x / half(1.4F);
    EXPECT(sycl::smoothstep(half(0), half(1.4F), x) == t * t * (3 - 2 * t));
  }
}

void bfloat16_arithmetic(checker &c) {
  EXPECT(bfloat16(257 * c.one) == 256 && bfloat16(259.0 * c.one) == 260);
  EXPECT(bfloat16(std::numeric_limits<float>::max() * c.one) == bfloat_limits::infinity());
  EXPECT(sycl::isnan(bfloat16(sycl::bit_cast<float>(0x7f800000 + c.one))));
  bfloat16 b = half(1.5) * c.one;
  EXPECT_TYPE(bfloat16, b * 2.0F);
  const half converted = b;
  EXPECT(converted == 1.5 && half(b) == b && converted * b == 2.25);
  EXPECT_TYPE(bfloat16, b - converted);
  b += b * 2 - 0.5;
  EXPECT(b == 4 && -b < b && bits(b) == 0x4080);

  const sycl::vec<bfloat16, 2> v(b, 9);
  EXPECT(holds(sycl::sqrt(v) + 1, 3, 4) && holds((v / 2 + 1).convert<int>(), 3, 6));
  EXPECT(holds(sycl::float2(259, -259).convert<bfloat16, sycl::rounding_mode::rtz>(), 258, -258));
}

void bfloat16_maths(checker &c) {
  namespace experimental = sycl::ext::oneapi::experimental;
  const bfloat16 b = 2 * c.one;
  EXPECT_TYPE(float, sycl::sqrt(b));
  EXPECT_TYPE(bfloat16, experimental::sqrt(b));
  EXPECT(experimental::sqrt(b) == 1.4140625 && experimental::fma(b, b, b) == 6);
  EXPECT(experimental::fmax(b, bfloat_limits::quiet_NaN()) == 2 && !experimental::isnan(b));
  EXPECT(holds(experimental::fabs(sycl::marray<bfloat16, 2>(-b, 1)), 2, 1));
}

template <typename T> void streams_and_hashes() {
  std::stringstream text;
  text << T(1.5) << " -0.25";
  CHECK_EQ(text.str(), "1.5 -0.25");
  T first = 0;
  T second = 0;
  text >> first >> second;
  CHECK(first == 1.5 && second == -0.25);
  CHECK_EQ(std::unordered_set<T>{T(0.0F), T(-0.0F), T(1), T(2), T(1)}.size(), 3);
}

int main() {
  run_on_host_and_device<half_rounds_once_to_even, half_arithmetic, smoothstep_rounds_each_step,
                         bfloat16_arithmetic, bfloat16_maths>();
  streams_and_hashes<half>();
  streams_and_hashes<bfloat16>();
}
