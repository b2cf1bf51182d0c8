// The integer functions, except those that also take floating-point numbers.
#pragma once

#include <sycl/builtins/call.hpp>
#include <sycl/detail/defines_elementary.hpp>

#include <cstdint>
#include <limits>

namespace sycl {
inline namespace _V1 {

namespace detail::scalar {

template <typename T> inline constexpr int width = 8 * sizeof(T);

template <typename T> T extreme(bool lowest) {
  return lowest ? std::numeric_limits<T>::min() : std::numeric_limits<T>::max();
}

template <typename T> T abs_diff(T x, T y) {
  return x < y ? bits_t<T>(y) - bits_t<T>(x) : bits_t<T>(x) - bits_t<T>(y);
}

template <typename T> T add_sat(T x, T y) {
#ifdef __OLSYCL_DPCPP_DEVICE
  // DPC++ 2025.3 would spot the pattern below, and write SPIR-V that saturates when `y` is zero.
  using fixed = std::make_unsigned_t<signed_of_size_t<sizeof(T)>>;
  if constexpr (std::is_unsigned_v<T>)
    return __spirv_ocl_u_add_sat(fixed{x}, fixed{y});
#endif
  T sum;
  return __builtin_add_overflow(x, y, &sum) ? extreme<T>(y < 0) : sum;
}

template <typename T> T sub_sat(T x, T y) {
  T difference;
  return __builtin_sub_overflow(x, y, &difference) ? extreme<T>(y > 0) : difference;
}

template <typename T> T hadd(T x, T y) { return (x & y) + ((x ^ y) >> 1); }
template <typename T> T rhadd(T x, T y) { return (x | y) - ((x ^ y) >> 1); }

template <typename T> T clz(T x) { return __builtin_clzg(bits_t<T>(x), width<T>); }
template <typename T> T ctz(T x) { return __builtin_ctzg(bits_t<T>(x), width<T>); }
template <typename T> T popcount(T x) { return __builtin_popcountg(bits_t<T>(x)); }

template <typename T> T rotate(T x, T count) {
  const unsigned left = static_cast<unsigned>(count) % width<T>;
  return bits_t<T>(x) << left | bits_t<T>(x) >> (-left % width<T>);
}

// Sums and products in this type wrap, and their low bits are T's.
template <typename T> using wrapping_t = std::common_type_t<bits_t<T>, unsigned>;

template <typename T> T mul_hi(T x, T y) {
  if constexpr (sizeof(T) < 8) {
    using product = std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>;
    return product(x) * product(y) >> width<T>;
  } else {
    // In 32-bit digits, since not every device compiler has a 128-bit integer.
    constexpr std::uint64_t digit = 0xffffffff;
    const std::uint64_t a = x;
    const std::uint64_t b = y;
    const std::uint64_t first = (a >> 32) * (b & digit) + ((a & digit) * (b & digit) >> 32);
    const std::uint64_t second = (a & digit) * (b >> 32) + (first & digit);
    const std::uint64_t high = (a >> 32) * (b >> 32) + (first >> 32) + (second >> 32);
    return high - (x < 0 ? b : 0) - (y < 0 ? a : 0);
  }
}

template <typename T> T mad_hi(T a, T b, T c) { return wrapping_t<T>(mul_hi(a, b)) + c; }
template <typename T> T mul24(T x, T y) { return wrapping_t<T>(x) * y; }
template <typename T> T mad24(T x, T y, T z) { return wrapping_t<T>(x) * y + z; }

// The sum fits if its high half only extends its low half.
template <typename T> T mad_sat(T a, T b, T c) {
  const auto low = static_cast<T>(wrapping_t<T>(a) * b + c);
  const bool carry = bits_t<T>(low) < bits_t<T>(c);
  const auto high = static_cast<T>(mul_hi(a, b) + carry - (c < 0));
  return high == static_cast<T>(low < 0 ? -1 : 0) ? low : extreme<T>(high < 0);
}

template <typename T>
using doubled_t = std::conditional_t<std::is_signed_v<T>, signed_of_size_t<2 * sizeof(T)>,
                                     std::make_unsigned_t<signed_of_size_t<2 * sizeof(T)>>>;

template <typename T> doubled_t<T> upsample(T high, bits_t<T> low) {
  return wrapping_t<doubled_t<T>>(high) << width<T> | low;
}

} // namespace detail::scalar

__OLSYCL_WHOLE_BUILTIN(abs_diff, 2)
__OLSYCL_WHOLE_BUILTIN(add_sat, 2)
__OLSYCL_WHOLE_BUILTIN(sub_sat, 2)
__OLSYCL_WHOLE_BUILTIN(hadd, 2)
__OLSYCL_WHOLE_BUILTIN(rhadd, 2)
__OLSYCL_WHOLE_BUILTIN(clz, 1)
__OLSYCL_WHOLE_BUILTIN(ctz, 1)
__OLSYCL_WHOLE_BUILTIN(popcount, 1)
__OLSYCL_WHOLE_BUILTIN(rotate, 2)
__OLSYCL_WHOLE_BUILTIN(mul_hi, 2)
__OLSYCL_WHOLE_BUILTIN(mad_hi, 3)
__OLSYCL_WHOLE_BUILTIN(mad_sat, 3)
__OLSYCL_WHOLE_BUILTIN(mul24, 2)
__OLSYCL_WHOLE_BUILTIN(mad24, 3)

template <typename High, typename Low, typename V = detail::call_t<detail::whole_call, 1, High>,
          typename T = detail::element_t<V>,
          std::enable_if_t<sizeof(T) < 8 && detail::fits<Low, detail::with_t<V, detail::bits_t<T>>>,
                           int> = 0>
auto upsample(High high, Low low) {
  using result = detail::with_t<V, detail::scalar::doubled_t<T>>;
  return detail::apply<result, detail::scalar::upsample<T>>(high, low);
}

} // namespace _V1
} // namespace sycl
