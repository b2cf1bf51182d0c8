// The bfloat16 extension: the top half of a float.
#pragma once

#include <sycl/detail/narrow_float.hpp>
#include <sycl/half.hpp>

#include <cstdint>

namespace sycl {
inline namespace _V1 {
namespace ext::oneapi {

class bfloat16 {
  std::uint16_t bits_;

  template <typename T> using mixed = bfloat16;

  constexpr float operand() const { return *this; }

  // Rounds to nearest even. A NaN stays one, though its payload may all be cut off.
  static constexpr std::uint16_t round(std::uint32_t bits) {
    const bool is_nan = (bits & 0x7fffffff) > 0x7f800000;
    return (is_nan ? bits | 0x400000 : bits + 0x7fff + (bits >> 16 & 1)) >> 16;
  }

public:
  bfloat16() = default;
  constexpr bfloat16(float value) : bits_(round(__builtin_bit_cast(std::uint32_t, value))) {}
  constexpr bfloat16(half value) : bfloat16(static_cast<float>(value)) {}

  constexpr operator float() const { return __builtin_bit_cast(float, std::uint32_t(bits_) << 16); }

  __OLSYCL_NARROW_FLOAT_OPERATORS(bfloat16)

  // Each converts to the other, so these say which gives way.
#define __OLSYCL_WITH_HALF(op)                                                                     \
  template <typename T, std::enable_if_t<std::is_same_v<T, half>, int> = 0>                        \
  friend constexpr bfloat16 operator op(bfloat16 a, T b) {                                         \
    return a op bfloat16(b);                                                                       \
  }                                                                                                \
  template <typename T, std::enable_if_t<std::is_same_v<T, half>, int> = 0>                        \
  friend constexpr bfloat16 operator op(T a, bfloat16 b) {                                         \
    return bfloat16(a) op b;                                                                       \
  }
  __OLSYCL_WITH_HALF(+)
  __OLSYCL_WITH_HALF(-)
  __OLSYCL_WITH_HALF(*)
  __OLSYCL_WITH_HALF(/)
#undef __OLSYCL_WITH_HALF
};

} // namespace ext::oneapi
} // namespace _V1
} // namespace sycl

template <>
struct std::hash<sycl::ext::oneapi::bfloat16>
    : sycl::detail::narrow_float_hash<sycl::ext::oneapi::bfloat16> {};
template <>
class std::numeric_limits<sycl::ext::oneapi::bfloat16>
    : public sycl::detail::narrow_float_limits<sycl::ext::oneapi::bfloat16, 7> {};
