// The maths functions, with their native and half-precision forms.
#pragma once

#include <sycl/builtins/call.hpp>
#include <sycl/builtins/scalar_math.hpp>

namespace sycl {
inline namespace _V1 {

namespace detail {

template <typename T, typename> using always = T;

template <typename V> using ints_t = with_t<V, int>;

template <typename Code, typename V = call_t<whole_call, 1, Code>>
using nan_t = std::enable_if_t<
    std::is_unsigned_v<element_t<V>>,
    with_t<V, typename widest_real<static_cast<int>(sizeof(element_t<V>)) / 2>::type>>;

template <typename Pointer, typename Value>
using if_points_to_t =
    std::enable_if_t<std::is_same_v<decltype(*std::declval<Pointer>()), Value &>, int>;

// The type in which a function with a second result works: that of `A`, or else that of the result,
// to which an `A` converts.
template <typename A, typename> using by_argument_t = real_t<A>;
template <typename A, typename Pointer,
          typename V = real_t<std::remove_reference_t<decltype(*std::declval<Pointer>())>>>
using by_pointer_t = std::enable_if_t<fits<A, V>, V>;

// The relaxed functions are declared for float alone, so integers convert to that.
template <typename Widest, typename... A>
auto or_float(int) -> std::enable_if<true, typename real_call<Widest, A...>::type>;
template <typename Widest, typename... A> auto or_float(...) -> real_call<Widest, A..., float>;
template <typename Widest, typename... A>
struct relaxed_call : decltype(or_float<Widest, A...>(0)) {};

// Applies a function that leaves a second result through its last parameter.
template <typename Result, auto Function, typename Second, typename... A>
Result apply_twofold(Second &second, const A &...a) {
  if constexpr (shape<Result>::lanes == 0) {
    return Function(a..., &second);
  } else {
    Result result{};
    for (std::size_t i = 0; i < Result::size(); ++i)
      result[i] = Function(detail::lane(a, i)..., &second[i]);
    return result;
  }
}

} // namespace detail

#define __OLSYCL_UNARY(name) __OLSYCL_REAL_BUILTIN(name, 1)
#define __OLSYCL_BINARY(name) __OLSYCL_REAL_BUILTIN(name, 2)
__OLSYCL_LIBM_UNARY(__OLSYCL_UNARY)
__OLSYCL_LIBM_BINARY(__OLSYCL_BINARY)
__OLSYCL_UNARY(acospi)
__OLSYCL_UNARY(asinpi)
__OLSYCL_UNARY(atanpi)
__OLSYCL_UNARY(cospi)
__OLSYCL_UNARY(sinpi)
__OLSYCL_UNARY(tanpi)
__OLSYCL_UNARY(rsqrt)
__OLSYCL_BINARY(atan2pi)
__OLSYCL_BINARY(fdim)
__OLSYCL_BINARY(maxmag)
__OLSYCL_BINARY(minmag)
__OLSYCL_BINARY(powr)
#undef __OLSYCL_BINARY
#undef __OLSYCL_UNARY

__OLSYCL_REAL_BUILTIN(mad, 3)
__OLSYCL_BUILTIN(nextafter, 2, real_call, V, detail::element_t<V>)
__OLSYCL_BUILTIN(ilogb, 1, real_call, detail::ints_t<V>, detail::wide_t<V>)

template <typename... A, typename V = detail::call_t<detail::real_call, 3, A...>> V fma(A... x) {
  return detail::apply<V, detail::scalar::fused<detail::element_t<V>>>(x...);
}

template <typename... A, typename V = detail::call_t<detail::real_call, 1, A...>> V cbrt(A... x) {
  return detail::apply<V, detail::scalar::refined_cbrt<detail::wide_t<V>>>(x...);
}

template <typename Code, typename V = detail::nan_t<Code>> V nan(Code code) {
  return detail::apply<V, detail::scalar::nan<detail::element_t<V>>>(code);
}
// A class that converts to a 16-bit code would otherwise count as an int.
template <typename Code, typename = decltype(std::uint16_t{std::declval<Code>()}),
          std::enable_if_t<std::is_class_v<Code> && detail::lanes_of<Code> == 0 &&
                               std::is_same_v<detail::number_t<Code>, int>,
                           int> = 0>
half nan(Code code) {
  return sycl::nan(std::uint16_t{code});
}

#define __OLSYCL_WITH_INTEGER(name)                                                                \
  template <typename A, typename N, typename V = detail::real_t<A>,                                \
            std::enable_if_t<detail::fits<N, detail::ints_t<V>>, int> = 0>                         \
  V name(A x, N n) {                                                                               \
    return detail::apply<V, detail::scalar::name<detail::wide_t<V>>>(x, n);                        \
  }
__OLSYCL_WITH_INTEGER(ldexp)
__OLSYCL_WITH_INTEGER(pown)
__OLSYCL_WITH_INTEGER(rootn)
#undef __OLSYCL_WITH_INTEGER

#define __OLSYCL_TWOFOLD(name, function, Call, Second)                                             \
  template <typename A, typename Pointer, typename V = detail::Call<A, Pointer>,                   \
            detail::if_points_to_t<Pointer, Second> = 0>                                           \
  V name(A x, Pointer second) {                                                                    \
    return detail::apply_twofold<V, detail::scalar::function<detail::element_t<V>>>(*second,       \
                                                                                    V(x));         \
  }                                                                                                \
  template <typename Pointer, typename A, typename V = detail::Call<A, Pointer>,                   \
            detail::if_points_to_t<Pointer, Second> = 0>                                           \
  V name(A x, detail::not_deduced<Pointer> second) {                                               \
    return sycl::name(x, second);                                                                  \
  }
__OLSYCL_TWOFOLD(fract, fract, by_pointer_t, V)
__OLSYCL_TWOFOLD(modf, modf, by_pointer_t, V)
__OLSYCL_TWOFOLD(sincos, sincos, by_pointer_t, V)
__OLSYCL_TWOFOLD(frexp, split_exponent, by_argument_t, detail::ints_t<V>)
__OLSYCL_TWOFOLD(lgamma_r, lgamma_r, by_argument_t, detail::ints_t<V>)
#undef __OLSYCL_TWOFOLD

template <typename A, typename B, typename Pointer, typename V = detail::real_t<A, B>,
          detail::if_points_to_t<Pointer, detail::ints_t<V>> = 0>
V remquo(A x, B y, Pointer quotient) {
  return detail::apply_twofold<V, detail::scalar::remquo<detail::element_t<V>>>(*quotient, x, y);
}
template <typename Pointer, typename A, typename B, typename V = detail::real_t<A, B>,
          detail::if_points_to_t<Pointer, detail::ints_t<V>> = 0>
V remquo(A x, B y, detail::not_deduced<Pointer> quotient) {
  return sycl::remquo(x, y, quotient);
}

// These are the ordinary functions, but a device may be `ulps` out.
#define __OLSYCL_RELAXED(ulps, name, arity)                                                        \
  template <typename... A, typename V = detail::call_t<detail::relaxed_call, arity, A...>>         \
  V name(A... a) {                                                                                 \
    using T = detail::wide_t<V>;                                                                   \
    return detail::apply<                                                                          \
        V, detail::scalar::relaxed<ulps, detail::scalar::name<T>, detail::always<T, A>...>>(a...); \
  }
#define __OLSYCL_RELAXED_SET(ulps)                                                                 \
  __OLSYCL_RELAXED(ulps, cos, 1)                                                                   \
  __OLSYCL_RELAXED(ulps, divide, 2)                                                                \
  __OLSYCL_RELAXED(ulps, exp, 1)                                                                   \
  __OLSYCL_RELAXED(ulps, exp10, 1)                                                                 \
  __OLSYCL_RELAXED(ulps, exp2, 1)                                                                  \
  __OLSYCL_RELAXED(ulps, log, 1)                                                                   \
  __OLSYCL_RELAXED(ulps, log10, 1)                                                                 \
  __OLSYCL_RELAXED(ulps, log2, 1)                                                                  \
  __OLSYCL_RELAXED(ulps, recip, 1)                                                                 \
  __OLSYCL_RELAXED(ulps, sin, 1)                                                                   \
  __OLSYCL_RELAXED(ulps, sqrt, 1)                                                                  \
  __OLSYCL_RELAXED(ulps, tan, 1)

namespace native {
__OLSYCL_RELAXED_SET(detail::scalar::any_error)
template <typename... A, typename V = detail::call_t<detail::relaxed_call, 2, A...>>
V powr(A... a) {
  return detail::apply<V, detail::scalar::powr<detail::wide_t<V>, detail::scalar::any_error>>(a...);
}
template <typename... A, typename V = detail::call_t<detail::relaxed_call, 1, A...>>
V rsqrt(A... a) {
  return detail::apply<V, detail::scalar::rsqrt<detail::wide_t<V>, detail::scalar::any_error>>(
      a...);
}
} // namespace native

namespace half_precision {
__OLSYCL_RELAXED_SET(8192)
__OLSYCL_BUILTIN(powr, 2, relaxed_call, V, detail::wide_t<V>)
__OLSYCL_BUILTIN(rsqrt, 1, relaxed_call, V, detail::wide_t<V>)
} // namespace half_precision

#undef __OLSYCL_RELAXED_SET
#undef __OLSYCL_RELAXED

} // namespace _V1
} // namespace sycl
