// sycl::half: IEEE 754's 16-bit float.
#pragma once

#include <sycl/detail/narrow_float.hpp>

namespace sycl {
inline namespace _V1 {

namespace ext::oneapi {
class bfloat16;
}

class half {
  _Float16 value_;

  template <typename T> using mixed = std::conditional_t<std::is_floating_point_v<T>, T, half>;

  constexpr _Float16 operand() const { return value_; }

public:
  half() = default;
  constexpr half(float value) : value_(static_cast<_Float16>(value)) {}
  // Not through float, which would round twice.
  template <typename T,
            std::enable_if_t<std::is_arithmetic_v<T> || std::is_same_v<T, _Float16>, int> = 0>
  constexpr half(T value) : value_(static_cast<_Float16>(value)) {}
  template <typename T, std::enable_if_t<std::is_same_v<T, ext::oneapi::bfloat16>, int> = 0>
  constexpr half(T value) : half(static_cast<float>(value)) {}

  constexpr operator float() const { return static_cast<float>(value_); }

  __OLSYCL_NARROW_FLOAT_OPERATORS(half)
};

} // namespace _V1
} // namespace sycl

template <> struct std::hash<sycl::half> : sycl::detail::narrow_float_hash<sycl::half> {};
template <>
class std::numeric_limits<sycl::half> : public sycl::detail::narrow_float_limits<sycl::half, 10> {};
