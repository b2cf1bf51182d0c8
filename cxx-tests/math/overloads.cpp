// Calls that mix types, and calls made with namespaces sycl and std open.
// FLAGS: -O2 -std=c++17
// FLAGS: -O0 -std=c++20
#include "../types/parts/expect.hpp"

#include <algorithm>
#include <cmath>
#include <complex>

struct wrapped {
  float value;
  operator float() const { return value; }
};

void qualified_calls(checker &c) {
  const float x = 4.0F * c.one;
  const sycl::half h = x;
  EXPECT_TYPE(float, sycl::pow(x, 2));
  EXPECT_TYPE(double, sycl::pow(x, 2.0));
  EXPECT_TYPE(float, sycl::fmin(h, x));
  EXPECT_TYPE(sycl::half, sycl::clamp(h, 0, 1));
  EXPECT_TYPE(sycl::half, sycl::nan(std::integral_constant<std::uint16_t, 1>()));
  EXPECT_TYPE(float, sycl::nan(std::integral_constant<std::uint32_t, 1>()));
  EXPECT_TYPE(short, sycl::abs(short{}));
  EXPECT_TYPE(sycl::float2, sycl::fabs(sycl::float4().lo()));
  EXPECT(sycl::fmax(0, x) == 4 && sycl::min(x, 3) == 3 && sycl::abs(-x) == 4);
  EXPECT(sycl::sqrt(wrapped{x}) == 2 && sycl::max<float>(x, 1) == 4);
  EXPECT(sycl::min(5LL, 4L * c.one) == 4 && sycl::min(sycl::id<1>(3), std::size_t{2}) == 2);
  EXPECT(sycl::fabs(sycl::native::divide(x, 2) - 2) < 1e-5);
  EXPECT(sycl::half_precision::recip(x) == 0.25);
  EXPECT(holds(sycl::half_precision::rsqrt(sycl::float2(x, 16)), 0.5, 0.25));
}

// Where only one of the specification's scalar overloads applies, the argument converts.
void converted_arguments(checker &c) {
  EXPECT_TYPE(float, sycl::native::sqrt(4));
  EXPECT_TYPE(sycl::half, sycl::native::divide(sycl::half(), 2));
  EXPECT(sycl::fabs(sycl::native::divide(c.one, 2) - 0.5F) < 1e-5);
  EXPECT(sycl::fabs(sycl::half_precision::rsqrt(4 * c.one) - 0.5F) < 1e-3);
  float narrow = 0;
  double wide = 0;
  EXPECT_TYPE(float, sycl::sincos(0.0, &narrow));
  EXPECT_TYPE(double, sycl::modf(0.0F, &wide));
  EXPECT(sycl::sincos(c.one - 1, &narrow) == 0 && narrow == 1);
  EXPECT(sycl::fract(2.5 * c.one, &narrow) == 0.5 && narrow == 2);
  EXPECT(sycl::modf(3.25F * c.one, &wide) == 0.25 && wide == 3);
}

// The specification's template arguments are not always the types of the first arguments.
void calls_that_name_types(checker &c) {
  const float x = 4.0F * c.one;
  const sycl::float2 v(x, 1);
  EXPECT(holds(sycl::step<sycl::float2>(2, v), 1, 0));
  EXPECT(holds(sycl::smoothstep<sycl::float2>(1.0F, 4.0F, v), 1, 0));
  EXPECT(holds(sycl::clamp<sycl::float2>(v, 2.0F, 3.0F), 3, 2));
  EXPECT(holds(sycl::max<sycl::float2, sycl::float2>(v, v.swizzle<1, 0>()), 4, 4));
  EXPECT_TYPE(float, sycl::max<float>(x, 2.0));
  EXPECT(sycl::min<int>(c.one, 2U) == 1);
  EXPECT_TYPE(sycl::half, sycl::select<sycl::half>(x, 2.0, true));
  EXPECT_TYPE(double, sycl::select(x, 2.0, true));
  EXPECT(sycl::select<int>(0, 2.5, c.one) == 2 && sycl::select(x, 2.5, c.one) == 2.5);
  int whole = 0;
  EXPECT(sycl::frexp<int *>(x, &whole) == 0.5 && whole == 3);
  EXPECT(sycl::remquo<int *>(x + 1, 2.0F, &whole) == 1 && whole == 2);
}

namespace with_own_function {

template <typename T> int clamp(T, T, T) { return 7; }

void calls(checker &c) { EXPECT(clamp<sycl::half>(sycl::half(c.one), 0, 2) == 7); }

} // namespace with_own_function

namespace with_sycl_open {
using namespace sycl;

int step(int from, int by) { return from + by; }
template <typename T> T sign(T x) { return x + 100; }

void calls(checker &c) {
  const float x = 4.0F * c.one;
  EXPECT_TYPE(float, sqrt(x));
  EXPECT_TYPE(double, sqrt(4));
  EXPECT_TYPE(double, pow(x, 2.0));
  EXPECT(sqrt(x) + sqrt(4.0) + sqrt(4 * c.one) == 6 && fabs(-x) == 4 && !isnan(x));
  EXPECT(abs(-c.one) == 1 && abs(-1.5 * c.one) == 1.5 && abs(-(1L << 40) * c.one) == 1L << 40);
  EXPECT(min(c.one, 2) == 1 && max(x, 5.0) == 5);
}
} // namespace with_sycl_open

namespace with_both_open {
using namespace std;
using namespace sycl;
using with_sycl_open::sign;
using with_sycl_open::step;

void calls(checker &c) {
  const float x = 4.0F * c.one;
  EXPECT(sqrt(x) + sqrt(4.0) + sqrt(4 * c.one) + sqrt(half(x)) == 8);
  EXPECT(fabs(pow(x, 2) + pow(2, c.one) + pow(x, 0.5) - 20) < 1e-5);
  EXPECT(fmax(x, 1) + fma(x, 2, 1.0) + ldexp(x, 1) == 21 && isfinite(x) && !signbit(x));
  EXPECT(abs(-c.one) == 1 && abs(-x) == 4 && abs(half(-x)) == 4);
  EXPECT(min(c.one, 2) == 1 && max(x, 5.0F) == 5 && clamp(x, 0.0F, 1.0F) == 1);
  EXPECT(min<size_t>(c.one, 2) == 1 && min({3, 2, 4}) == 2 && popcount(7U * c.one) == 3);
  int exponent = 0;
  EXPECT(frexp(x, &exponent) == 0.5 && exponent == 3);
  EXPECT(bit_cast<int>(x) == 0x40800000 && norm(complex<float>(3, x)) == 25);
  EXPECT(distance(&exponent, &exponent + 1) == 1 && distance(x, 1.0F) == 3);

  const int2 a(c.one, 5);
  const int2 b(3, 4);
  EXPECT(holds(min(a, b), 1, 4) && holds(clamp(a, b - 1, b), 2, 4) && holds(max(a, 2), 2, 5));
  EXPECT(holds(max(a.swizzle<1, 0>(), b.swizzle<1, 0>()), 5, 3));
  EXPECT(holds(min(mfloat2(x, 0), mfloat2(1)), 1, 0));

  // The program's own functions win.
  EXPECT(step(1, 2) == 3 && sign(x) == 104);
}
} // namespace with_both_open

int main() {
  run_on_host_and_device<qualified_calls, converted_arguments, calls_that_name_types,
                         with_own_function::calls, with_sycl_open::calls, with_both_open::calls>();
}
