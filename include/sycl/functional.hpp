// The function objects of reductions and group algorithms, and their identities.
#pragma once

#include <sycl/detail/shape.hpp>
#include <sycl/half.hpp>

#include <functional>
#include <limits>
#include <type_traits>

namespace sycl {
inline namespace _V1 {
namespace detail {

// `y` where it is beyond `x`, else `x`. A vec or an marray is chosen from lane by lane.
template <bool Greatest, class T, class U> constexpr auto extreme(const T &x, const U &y) {
  using Value = widest_t<T, U>;
  if constexpr (!std::is_void_v<Value>) {
    Value result{};
    for (std::size_t i = 0; i != lanes_of<Value>; ++i)
      result[i] = detail::extreme<Greatest>(detail::lane(x, i), detail::lane(y, i));
    return result;
  } else if constexpr (Greatest) {
    return x < y ? y : x;
  } else {
    return y < x ? y : x;
  }
}

} // namespace detail

#define __OLSYCL_FUNCTION_OBJECT(name, result)                                                     \
  template <class T = void> struct name {                                                          \
    constexpr T operator()(const T &x, const T &y) const { return static_cast<T>(result); }        \
  };                                                                                               \
  template <> struct name<void> {                                                                  \
    using is_transparent = void;                                                                   \
    template <class T, class U> constexpr auto operator()(const T &x, const U &y) const {          \
      return result;                                                                               \
    }                                                                                              \
  };

__OLSYCL_FUNCTION_OBJECT(plus, (x + y))
__OLSYCL_FUNCTION_OBJECT(multiplies, (x * y))
__OLSYCL_FUNCTION_OBJECT(bit_and, (x & y))
__OLSYCL_FUNCTION_OBJECT(bit_or, (x | y))
__OLSYCL_FUNCTION_OBJECT(bit_xor, (x ^ y))
__OLSYCL_FUNCTION_OBJECT(logical_and, (x && y))
__OLSYCL_FUNCTION_OBJECT(logical_or, (x || y))
__OLSYCL_FUNCTION_OBJECT(minimum, detail::extreme<false>(x, y))
__OLSYCL_FUNCTION_OBJECT(maximum, detail::extreme<true>(x, y))

#undef __OLSYCL_FUNCTION_OBJECT

namespace detail {

template <class Op, class T, template <class> class... Objects>
inline constexpr bool is_one_of =
    ((std::is_same_v<Op, Objects<void>> || std::is_same_v<Op, Objects<T>>) || ...);

enum class operation { other, add, multiply, all_bits, any_bit, odd_bits, all, any, min, max };

// What `Op` does to two values of type `T`. The standard's function objects count as SYCL's.
template <class Op, class T> constexpr operation operation_of() {
  if (is_one_of<Op, T, plus, std::plus>)
    return operation::add;
  if (is_one_of<Op, T, multiplies, std::multiplies>)
    return operation::multiply;
  if (is_one_of<Op, T, bit_and, std::bit_and>)
    return operation::all_bits;
  if (is_one_of<Op, T, bit_or, std::bit_or>)
    return operation::any_bit;
  if (is_one_of<Op, T, bit_xor, std::bit_xor>)
    return operation::odd_bits;
  if (is_one_of<Op, T, logical_and, std::logical_and>)
    return operation::all;
  if (is_one_of<Op, T, logical_or, std::logical_or>)
    return operation::any;
  if (is_one_of<Op, T, minimum>)
    return operation::min;
  return is_one_of<Op, T, maximum> ? operation::max : operation::other;
}

template <class T> constexpr bool has_identity(operation kind) {
  switch (kind) {
  case operation::other:
    return false;
  case operation::all_bits:
  case operation::any_bit:
  case operation::odd_bits:
    return std::is_integral_v<T>;
  case operation::all:
  case operation::any:
    return std::is_same_v<T, bool>;
  default:
    return std::is_arithmetic_v<T> || std::is_same_v<T, half>;
  }
}

template <class T> constexpr T identity_of(operation kind) {
  using limits = std::numeric_limits<T>;
  switch (kind) {
  case operation::multiply:
  case operation::all:
    return static_cast<T>(1);
  case operation::all_bits:
    return static_cast<T>(-1);
  case operation::min:
    return limits::has_infinity ? limits::infinity() : limits::max();
  case operation::max:
    return limits::has_infinity ? static_cast<T>(-limits::infinity()) : limits::lowest();
  default:
    return static_cast<T>(0);
  }
}

template <class Op, class T, bool Known = has_identity<T>(operation_of<Op, T>())>
struct builtin_identity {
  static constexpr bool known = false;
};
template <class Op, class T> struct builtin_identity<Op, T, true> {
  static constexpr bool known = true;
  static constexpr T value = identity_of<T>(operation_of<Op, T>());
};

} // namespace detail

template <class BinaryOperation, class AccumulatorT>
struct known_identity
    : detail::builtin_identity<std::remove_cv_t<BinaryOperation>, std::remove_cv_t<AccumulatorT>> {
};

template <class BinaryOperation, class AccumulatorT>
inline constexpr AccumulatorT known_identity_v =
    known_identity<BinaryOperation, AccumulatorT>::value;

template <class BinaryOperation, class AccumulatorT>
struct has_known_identity
    : std::bool_constant<detail::builtin_identity<std::remove_cv_t<BinaryOperation>,
                                                  std::remove_cv_t<AccumulatorT>>::known> {};

template <class BinaryOperation, class AccumulatorT>
inline constexpr bool has_known_identity_v =
    has_known_identity<BinaryOperation, AccumulatorT>::value;

} // namespace _V1
} // namespace sycl
