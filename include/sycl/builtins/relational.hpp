// The relational functions.
#pragma once

#include <sycl/builtins/call.hpp>
#include <sycl/detail/libm.hpp>

#include <limits>

namespace sycl {
inline namespace _V1 {

namespace detail {

namespace scalar {

template <typename T> bool isequal(T x, T y) { return x == y; }
template <typename T> bool isnotequal(T x, T y) { return x != y; }
template <typename T> bool isgreater(T x, T y) { return x > y; }
template <typename T> bool isgreaterequal(T x, T y) { return x >= y; }
template <typename T> bool isless(T x, T y) { return x < y; }
template <typename T> bool islessequal(T x, T y) { return x <= y; }
template <typename T> bool islessgreater(T x, T y) { return x < y || x > y; }
template <typename T> bool isunordered(T x, T y) { return __builtin_isunordered(x, y); }
template <typename T> bool isordered(T x, T y) { return !isunordered(x, y); }
template <typename T> bool isfinite(T x) { return __builtin_isfinite(x); }
template <typename T> bool isinf(T x) { return __builtin_isinf(x); }
template <typename T> bool isnan(T x) { return __builtin_isnan(x); }
template <typename T> bool signbit(T x) { return __builtin_signbit(x); }

// T is the element type, since a subnormal half is a normal float.
template <typename T> bool isnormal(wide_t<T> x) {
  return isfinite(x) && fabs(x) >= std::numeric_limits<T>::min();
}

template <typename T> T bitselect(T a, T b, T mask) {
  using bits = bits_t<T>;
  const auto from_b = __builtin_bit_cast(bits, mask);
  return __builtin_bit_cast(T, static_cast<bits>((__builtin_bit_cast(bits, a) & ~from_b) |
                                                 (__builtin_bit_cast(bits, b) & from_b)));
}

// A bool's value, or an integer's top bit.
template <typename T> bool is_set(T flag) {
  if constexpr (std::is_same_v<T, bool>)
    return flag;
  else
    return static_cast<std::make_signed_t<T>>(flag) < 0;
}

template <typename T, typename Flag> T select(T a, T b, Flag flag) { return is_set(flag) ? b : a; }

} // namespace scalar

template <typename A> using flag_t = std::conditional_t<lanes_of<A> == 0, A, element_t<value_t<A>>>;

// For vecs, `any` and `all` answer with an int.
template <typename A>
using verdict_t = std::enable_if_t<std::is_integral_v<flag_t<A>>,
                                   std::conditional_t<is_vec<value_t<A>>, int, bool>>;

template <typename A> std::size_t count_set(const A &flags) {
  std::size_t count = scalar::is_set(detail::lane(flags, 0));
  for (std::size_t i = 1; i < lanes_of<A>; ++i)
    count += scalar::is_set(detail::lane(flags, i));
  return count;
}

} // namespace detail

#define __OLSYCL_RELATION(name, arity)                                                             \
  __OLSYCL_BUILTIN(name, arity, real_call, detail::truths_t<V>, detail::wide_t<V>)
__OLSYCL_RELATION(isequal, 2)
__OLSYCL_RELATION(isnotequal, 2)
__OLSYCL_RELATION(isgreater, 2)
__OLSYCL_RELATION(isgreaterequal, 2)
__OLSYCL_RELATION(isless, 2)
__OLSYCL_RELATION(islessequal, 2)
__OLSYCL_RELATION(islessgreater, 2)
__OLSYCL_RELATION(isordered, 2)
__OLSYCL_RELATION(isunordered, 2)
__OLSYCL_RELATION(isfinite, 1)
__OLSYCL_RELATION(isinf, 1)
__OLSYCL_RELATION(isnan, 1)
__OLSYCL_RELATION(signbit, 1)
#undef __OLSYCL_RELATION
__OLSYCL_BUILTIN(isnormal, 1, real_call, detail::truths_t<V>, detail::element_t<V>)
__OLSYCL_BUILTIN(bitselect, 3, numeric_call, V, detail::element_t<V>)

template <typename A> detail::verdict_t<A> any(A flags) { return detail::count_set(flags) != 0; }

template <typename A> detail::verdict_t<A> all(A flags) {
  return detail::count_set(flags) == (detail::lanes_of<A> == 0 ? 1 : detail::lanes_of<A>);
}

// A scalar condition holds if it is nonzero.
template <
    typename A, typename B, typename Flags,
    typename V = detail::call_t<detail::numeric_call, 2, A, B>,
    typename Flag = std::conditional_t<detail::lanes_of<Flags> == 0, bool, detail::flag_t<Flags>>,
    std::enable_if_t<!detail::are_mixed<A, B> && std::is_integral_v<Flag> &&
                         detail::fits<Flags, detail::with_t<V, Flag>>,
                     int> = 0>
V select(A a, B b, Flags flags) {
  return detail::apply<V, detail::scalar::select<detail::element_t<V>, Flag>>(a, b, flags);
}
// Mixed scalars convert to the type that the call names, or else to the widest.
template <typename T, int &...NoOtherType, typename V = detail::call_t<detail::numeric_call, 1, T>,
          std::enable_if_t<detail::lanes_of<T> == 0, int> = 0>
V select(detail::converted<detail::not_deduced<T>> a, detail::converted<detail::not_deduced<T>> b,
         bool flag) {
  return sycl::select(a.value, b.value, flag);
}
template <int &...NoType, typename A, typename B,
          typename V = detail::call_t<detail::numeric_call, 2, A, B>,
          std::enable_if_t<detail::are_mixed<A, B>, int> = 0>
V select(A a, B b, bool flag) {
  return sycl::select(static_cast<V>(a), static_cast<V>(b), flag);
}

} // namespace _V1
} // namespace sycl
