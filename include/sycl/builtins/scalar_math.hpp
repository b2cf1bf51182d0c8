// The scalar maths that C's library lacks, with OpenCL's accuracy and special values. It selects
// rather than branches, so that it vectorises across work-items.
#pragma once

#include <sycl/builtins/call.hpp>
#include <sycl/detail/device_builtins.hpp>
#include <sycl/detail/libm.hpp>

#include <limits>

namespace sycl {
inline namespace _V1 {
namespace detail::scalar {

template <typename T> inline constexpr T pi = static_cast<T>(3.14159265358979323846);
template <typename T> inline constexpr T not_a_number = std::numeric_limits<T>::quiet_NaN();

template <typename T> T acospi(T x) { return acos(x) / pi<T>; }
template <typename T> T asinpi(T x) { return asin(x) / pi<T>; }
template <typename T> T atanpi(T x) { return atan(x) / pi<T>; }
template <typename T> T atan2pi(T y, T x) { return atan2(y, x) / pi<T>; }

// Taylor's series of the cosine (First = 1) or of sin(y) / y (First = 2), for |y| up to pi / 4.
template <int First, typename T> T alternating_series(T y_squared) {
  constexpr T step = T(1) / (First * (First + 1));
  if constexpr (First > (std::is_same_v<T, float> ? 9 : 17))
    return 1;
  else
    return 1 - y_squared * step * alternating_series<First + 2>(y_squared);
}

// sin(pi * (x + quarter_turns / 2)) for x >= 0. The reduction is exact, and a zero is positive.
template <typename T> T sine_of_half_turns(T x, int quarter_turns) {
  const T within_turn = x - 2 * floor(x / 2);
  const T nearest = rint(2 * within_turn);
  const T y = pi<T> * (within_turn - nearest / 2);
  const int quadrant = static_cast<int>(nearest >= 0 ? nearest : 0) + quarter_turns;
  const T cosine = alternating_series<1>(y * y);
  const T sine = y * alternating_series<2>(y * y);
  const T size = quadrant & 1 ? cosine : sine;
  return quadrant & 2 ? 0 - size : size;
}

template <typename T> T sinpi(T x) { return copysign(T(1), x) * sine_of_half_turns(fabs(x), 0); }
template <typename T> T cospi(T x) { return sine_of_half_turns(fabs(x), 1); }
template <typename T> T tanpi(T x) { return sinpi(x) / cospi(x); }

inline constexpr unsigned any_error = ~0U;

inline bool on_gpu() {
#ifdef __SYCL_DEVICE_ONLY__
  return __olsycl_is_cpu() == 0;
#else
  return false;
#endif
}

// Lets a device use a cheaper form of the operation that gives `result`, if that is `Ulps` out.
template <unsigned Ulps, typename T> T within(T result) {
#ifdef __SYCL_DEVICE_ONLY__
  return static_cast<T>(__olsycl_approximate(result, Ulps));
#else
  return result;
#endif
}

template <unsigned Ulps, auto Function, typename... T> auto relaxed(T... x) {
  return within<Ulps>(Function(x...));
}

template <typename T, unsigned Ulps = 2> T rsqrt(T x) { return within<Ulps>(1 / sqrt(x)); }

// A float cannot hold a 16-bit float's fused result well enough to round it once.
template <typename T> auto fused(T a, T b, T c) {
  if constexpr (sizeof(T) >= 4) {
    return fma(a, b, c);
  } else {
#ifdef __SYCL_DEVICE_ONLY__
    if (std::is_same_v<T, half> && on_gpu())
      return __builtin_bit_cast(T, __builtin_fmaf16(__builtin_bit_cast(_Float16, a),
                                                    __builtin_bit_cast(_Float16, b),
                                                    __builtin_bit_cast(_Float16, c)));
#endif
    return static_cast<T>(fma<double>(a, b, c));
  }
}

// The C library's double may be 4 ulp out where 2 are allowed, so one Newton step follows.
template <typename T> T refined_cbrt(T x) {
  const T root = cbrt(x);
  const bool refine = std::is_same_v<T, double> && x != 0 && __builtin_isfinite(x);
  return refine ? root - (root - x / (root * root)) / 3 : root;
}

template <typename T> T recip(T x) { return 1 / x; }
template <typename T> T divide(T x, T y) { return x / y; }
template <typename T> T mad(T a, T b, T c) { return a * b + c; }
template <typename T> T fdim(T x, T y) { return x <= y ? 0 : x - y; }

template <typename T> T maxmag(T x, T y) {
  return fabs(x) > fabs(y) ? x : fabs(y) > fabs(x) ? y : fmax(x, y);
}
template <typename T> T minmag(T x, T y) {
  return fabs(x) < fabs(y) ? x : fabs(y) < fabs(x) ? y : fmin(x, y);
}

template <typename T, unsigned Ulps = 0> T powr(T x, T y) {
  if (Ulps == any_error && sizeof(T) == 4)
    return within<Ulps>(pow(x, y));
  // The program has promised that no result is undefined.
  if constexpr (__FINITE_MATH_ONLY__ != 0)
    return pow(fabs(x), y);
  const bool undefined = !(x >= 0) || __builtin_isnan(y) ||
                         (y == 0 && (x == 0 || __builtin_isinf(x))) ||
                         (x == 1 && __builtin_isinf(y));
  const T power = pow(fabs(x), y);
  return undefined ? not_a_number<T> : power;
}

template <typename T> T pown(T x, int n) {
  // A float drops the low bits of a large n. Such a power is finite only next to 1, where the
  // dropped factor is linear.
  const int dropped = std::is_same_v<T, float> && (n > 1 << 24 || n < -(1 << 24)) ? n % 128 : 0;
  const T offset = fabs(x) - 1;
  const T factor = dropped != 0 && fabs(offset) < T(0x1p-10) ? 1 + T(dropped) * offset : 1;
  const T size = pow(fabs(x), T(n - dropped)) * factor;
  return n & 1 ? copysign(size, x) : size;
}

template <typename T> T rootn(T x, int n) {
  // The error in 1 / n grows with the logarithm of x, of which the exponent is a close enough
  // estimate to undo it.
  const T inverse = 1 / T(n);
  const T error = fma(-inverse, T(n), T(1)) * inverse;
  const T logarithm = fmin(fmax(logb(x), T(-2000)), T(2000)) * T(0.6931471805599453);
  const T size = pow(fabs(x), inverse) * (1 + error * logarithm);
  const bool odd = n & 1;
  return n == 0 || (x < 0 && !odd) ? not_a_number<T> : odd ? copysign(size, x) : size;
}

// Works on the bits, so T may be a 16-bit float.
template <typename T> T nextafter(T x, T y) {
  const auto bits = __builtin_bit_cast(bits_t<T>, x);
  const bool outwards = (x < y) == (x > 0);
  const T next = __builtin_bit_cast(T, static_cast<bits_t<T>>(outwards ? bits + 1 : bits - 1));
  const T least = std::numeric_limits<T>::denorm_min();
  return x == y ? y : !(x < y || x > y) ? x + y : x == 0 ? (y > 0 ? least : -least) : next;
}

template <typename T> T nan(bits_t<T> code) {
  constexpr auto quiet = __builtin_bit_cast(bits_t<T>, not_a_number<T>);
  constexpr auto payload = (bits_t<T>(1) << (std::numeric_limits<T>::digits - 2)) - 1;
  return __builtin_bit_cast(T, static_cast<bits_t<T>>(quiet | (code & payload)));
}

// The rest have a second result. Their T is the element type, which may be a 16-bit float.

template <typename T> T fract(wide_t<T> x, T *whole) {
  using wide = wide_t<T>;
  constexpr wide below_one = 1 - wide(std::numeric_limits<T>::epsilon()) / 2;
  *whole = floor(x);
  const wide part = x - floor(x);
  return x == 0 || __builtin_isinf(x) ? copysign(wide(0), x) : part > below_one ? below_one : part;
}

template <typename T> T modf(wide_t<T> x, T *whole) {
  *whole = trunc(x);
  return copysign(__builtin_isinf(x) ? 0 : x - trunc(x), x);
}

template <typename T> T sincos(wide_t<T> x, T *cosine) {
  *cosine = cos(x);
  return sin(x);
}

template <typename T> T split_exponent(wide_t<T> x, int *exponent) {
  const T fraction = frexp(x, exponent);
  *exponent = __builtin_isfinite(x) ? *exponent : 0;
  return fraction;
}

template <typename T> T lgamma_r(wide_t<T> x, int *sign) {
  const auto whole = floor(x);
  *sign = x > 0 ? 1 : !(x > whole) ? 0 : whole == 2 * floor(whole / 2) ? 1 : -1;
  return lgamma(x);
}

// C promises three bits of the quotient, and SYCL seven.
template <typename T> T remquo(wide_t<T> x, wide_t<T> y, int *quotient) {
  const auto divisor = fabs(y);
  const auto reduced = fmod(fabs(x), 128 * divisor);
  const auto rest = remainder(reduced, divisor);
  const auto times = rint(reduced / divisor - rest / divisor);
  const int low_bits = static_cast<int>(times >= 0 ? times : 0) & 127;
  *quotient = (x < 0) == (y < 0) ? low_bits : -low_bits;
  return copysign(wide_t<T>(1), x) * rest;
}

} // namespace detail::scalar
} // namespace _V1
} // namespace sycl
