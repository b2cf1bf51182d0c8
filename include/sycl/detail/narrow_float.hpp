// What half and bfloat16 share: arithmetic, streams, hashing and limits.
#pragma once

#include <cstddef>
#include <iosfwd>
#include <limits>
#include <type_traits>
#include <typeindex> // The lightest standard header that declares std::hash.

namespace sycl {
inline namespace _V1 {
namespace detail {

template <typename Narrow> struct narrow_float_hash {
  // Adding zero gives both zeros, which are equal, one representation.
  std::size_t operator()(Narrow value) const noexcept {
    return __builtin_bit_cast(unsigned short, value + Narrow(0));
  }
};

// numeric_limits for a sign, 15 - Fraction bits of exponent and Fraction bits of fraction.
template <typename Narrow, int Fraction> class narrow_float_limits {
  static constexpr int bias = (1 << (14 - Fraction)) - 1;
  static constexpr int infinity_bits = (2 * bias + 1) << Fraction;

  static constexpr Narrow from_bits(int bits) {
    return __builtin_bit_cast(Narrow, static_cast<unsigned short>(bits));
  }
  // How many whole decimal digits that many bits span.
  static constexpr int decimal(int bits) { return bits * 30103 / 100000; }

public:
  static constexpr bool is_specialized = true;
  static constexpr bool is_signed = true;
  static constexpr bool is_integer = false;
  static constexpr bool is_exact = false;
  static constexpr bool is_bounded = true;
  static constexpr bool is_modulo = false;
  static constexpr bool is_iec559 = Fraction == 10;
  static constexpr bool has_infinity = true;
  static constexpr bool has_quiet_NaN = true;
  static constexpr bool has_signaling_NaN = true;
  static constexpr bool has_denorm_loss = false;
  static constexpr bool traps = false;
  static constexpr bool tinyness_before = false;
  static constexpr auto has_denorm = std::numeric_limits<float>::has_denorm;
  static constexpr auto round_style = std::round_to_nearest;
  static constexpr int radix = 2;
  static constexpr int digits = Fraction + 1;
  static constexpr int digits10 = decimal(Fraction);
  static constexpr int max_digits10 = decimal(digits) + 2;
  static constexpr int min_exponent = 2 - bias;
  static constexpr int max_exponent = bias + 1;
  static constexpr int min_exponent10 = -decimal(bias - 1);
  static constexpr int max_exponent10 = decimal(max_exponent);

  static constexpr Narrow min() noexcept { return from_bits(1 << Fraction); }
  static constexpr Narrow max() noexcept { return from_bits(infinity_bits - 1); }
  static constexpr Narrow lowest() noexcept { return -max(); }
  static constexpr Narrow denorm_min() noexcept { return from_bits(1); }
  static constexpr Narrow epsilon() noexcept { return from_bits((bias - Fraction) << Fraction); }
  static constexpr Narrow round_error() noexcept { return 0.5F; }
  static constexpr Narrow infinity() noexcept { return from_bits(infinity_bits); }
  static constexpr Narrow quiet_NaN() noexcept {
    return from_bits(infinity_bits | 1 << (Fraction - 1));
  }
  static constexpr Narrow signaling_NaN() noexcept {
    return from_bits(infinity_bits | 1 << (Fraction - 2));
  }
};

} // namespace detail
} // namespace _V1
} // namespace sycl

#define __OLSYCL_NARROW_FLOAT_OPERATOR(Narrow, op)                                                 \
  friend constexpr Narrow operator op(Narrow a, Narrow b) { return a.operand() op b.operand(); }   \
  template <typename T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0>                        \
  friend constexpr mixed<T> operator op(Narrow a, T b) {                                           \
    return static_cast<float>(a) op b;                                                             \
  }                                                                                                \
  template <typename T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0>                        \
  friend constexpr mixed<T> operator op(T a, Narrow b) {                                           \
    return a op static_cast<float>(b);                                                             \
  }                                                                                                \
  constexpr Narrow &operator op## = (Narrow other) { return *this = *this op other; }              \
  template <typename T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0>                        \
  constexpr Narrow &operator op## = (T other) {                                                    \
    return *this = *this op other;                                                                 \
  }

// For the body of a class whose `operand()` gives the built-in value to compute with, and whose
// `mixed<T>` is the result of arithmetic with a built-in T. Comparisons come from its conversion to
// float.
#define __OLSYCL_NARROW_FLOAT_OPERATORS(Narrow)                                                    \
  __OLSYCL_NARROW_FLOAT_OPERATOR(Narrow, +)                                                        \
  __OLSYCL_NARROW_FLOAT_OPERATOR(Narrow, -)                                                        \
  __OLSYCL_NARROW_FLOAT_OPERATOR(Narrow, *)                                                        \
  __OLSYCL_NARROW_FLOAT_OPERATOR(Narrow, /)                                                        \
  constexpr Narrow operator+() const { return *this; }                                             \
  constexpr Narrow operator-() const { return -operand(); }                                        \
  constexpr Narrow &operator++() { return *this += Narrow(1.0F); }                                 \
  constexpr Narrow &operator--() { return *this -= Narrow(1.0F); }                                 \
  constexpr Narrow operator++(int) {                                                               \
    const Narrow before = *this;                                                                   \
    ++*this;                                                                                       \
    return before;                                                                                 \
  }                                                                                                \
  constexpr Narrow operator--(int) {                                                               \
    const Narrow before = *this;                                                                   \
    --*this;                                                                                       \
    return before;                                                                                 \
  }                                                                                                \
  template <typename Char, typename Traits>                                                        \
  friend std::basic_ostream<Char, Traits> &operator<<(std::basic_ostream<Char, Traits> &out,       \
                                                      Narrow value) {                              \
    return out << static_cast<float>(value);                                                       \
  }                                                                                                \
  template <typename Char, typename Traits>                                                        \
  friend std::basic_istream<Char, Traits> &operator>>(std::basic_istream<Char, Traits> &in,        \
                                                      Narrow &value) {                             \
    double read = value;                                                                           \
    in >> read;                                                                                    \
    value = read;                                                                                  \
    return in;                                                                                     \
  }
