// The common functions, and those that take both integers and floating-point numbers.
#pragma once

#include <sycl/builtins/call.hpp>
#include <sycl/builtins/scalar_math.hpp>

namespace sycl {
inline namespace _V1 {

namespace detail::scalar {

template <typename T> T min(T x, T y) { return y < x ? y : x; }
template <typename T> T max(T x, T y) { return x < y ? y : x; }

template <typename T> T clamp(T x, T low, T high) {
  if constexpr (is_real<T>)
    return fmin(fmax(x, low), high);
  else
    return min(max(x, low), high);
}

template <typename T> T abs(T x) {
  if constexpr (is_real<T>)
    return fabs(x);
  else
    return x < 0 ? 0 - bits_t<T>(x) : x;
}

template <typename T> T degrees(T angle) { return static_cast<T>(180 / pi<double>) * angle; }
template <typename T> T radians(T angle) { return static_cast<T>(pi<double> / 180) * angle; }
template <typename T> T mix(T x, T y, T share) { return x + (y - x) * share; }
template <typename T> T step(T edge, T x) { return x < edge ? 0 : 1; }
template <typename T> T sign(T x) { return x > 0 ? 1 : x < 0 ? -1 : x == 0 ? x : 0; }

template <typename T> T smoothstep(T from, T to, T x) {
  const T t = clamp<wide_t<T>>((x - from) / (to - from), 0, 1);
  return t * t * (3 - 2 * t);
}

} // namespace detail::scalar

namespace detail {

// The specification's formula for smoothstep rounds to half at each step.
template <typename V>
using stepwise_t = std::conditional_t<std::is_same_v<element_t<V>, half>, half, wide_t<V>>;

// What scalars convert to if a call names the type `T`.
template <typename T>
using scalar_t = element_t<std::conditional_t<lanes_of<T> == 0, T, value_t<T>>>;

} // namespace detail

// Programs have functions of these names too. Mixed scalars are taken as they are only if the call
// names no type. Otherwise they convert to that, as they would for the program's function, which
// wins.
#define __OLSYCL_COMMON(name, arity, Call, Compute, parameters, ...)                               \
  template <typename... A, typename V = detail::call_t<detail::Call, arity, A...>,                 \
            std::enable_if_t<!detail::are_mixed<A...>, int> = 0>                                   \
  V name(A... a) {                                                                                 \
    return detail::apply<V, detail::scalar::name<detail::Compute<V>>>(a...);                       \
  }                                                                                                \
  template <int &...NoType, typename... A, typename V = detail::call_t<detail::Call, arity, A...>, \
            std::enable_if_t<detail::are_mixed<A...>, int> = 0>                                    \
  V name(A... a) {                                                                                 \
    return detail::apply<V, detail::scalar::name<detail::Compute<V>>>(a...);                       \
  }                                                                                                \
  template <typename T, int &...NoOtherType, typename V = detail::call_t<detail::Call, 1, T>>      \
  V name parameters {                                                                              \
    return detail::apply<V, detail::scalar::name<detail::Compute<V>>>(__VA_ARGS__);                \
  }
#define __OLSYCL_NAMED detail::converted<detail::not_deduced<T>>
#define __OLSYCL_SCALAR detail::converted<detail::scalar_t<T>>
__OLSYCL_COMMON(min, 2, numeric_call, wide_t, (__OLSYCL_NAMED x, __OLSYCL_SCALAR y), x.value,
                y.value)
__OLSYCL_COMMON(max, 2, numeric_call, wide_t, (__OLSYCL_NAMED x, __OLSYCL_SCALAR y), x.value,
                y.value)
__OLSYCL_COMMON(clamp, 3, numeric_call, wide_t,
                (__OLSYCL_NAMED x, __OLSYCL_SCALAR low, __OLSYCL_SCALAR high), x.value, low.value,
                high.value)
__OLSYCL_COMMON(mix, 3, real_call, wide_t,
                (__OLSYCL_NAMED x, __OLSYCL_NAMED y, __OLSYCL_SCALAR share), x.value, y.value,
                share.value)
__OLSYCL_COMMON(step, 2, real_call, wide_t, (__OLSYCL_SCALAR edge, __OLSYCL_NAMED x), edge.value,
                x.value)
__OLSYCL_COMMON(smoothstep, 3, real_call, stepwise_t,
                (__OLSYCL_SCALAR from, __OLSYCL_SCALAR to, __OLSYCL_NAMED x), from.value, to.value,
                x.value)
#undef __OLSYCL_SCALAR
#undef __OLSYCL_NAMED
#undef __OLSYCL_COMMON

__OLSYCL_BUILTIN(abs, 1, numeric_call, V, detail::wide_t<V>)
__OLSYCL_REAL_BUILTIN(degrees, 1)
__OLSYCL_REAL_BUILTIN(radians, 1)
__OLSYCL_REAL_BUILTIN(sign, 1)

// <algorithm> has these three for any type. For vecs, swizzles and marrays, ours must be the more
// specialised.
#define __OLSYCL_OUTRANK_STD(name, parameters, arguments)                                          \
  template <template <typename, auto...> class C, typename T, auto... N,                           \
            typename V = detail::call_t<detail::numeric_call, 1, C<T, N...>>>                      \
  V name parameters {                                                                              \
    return detail::apply<V, detail::scalar::name<detail::wide_t<V>>> arguments;                    \
  }
__OLSYCL_OUTRANK_STD(min, (const C<T, N...> &x, const C<T, N...> &y), (x, y))
__OLSYCL_OUTRANK_STD(max, (const C<T, N...> &x, const C<T, N...> &y), (x, y))
__OLSYCL_OUTRANK_STD(clamp, (const C<T, N...> &x, const C<T, N...> &low, const C<T, N...> &high),
                     (x, low, high))
#undef __OLSYCL_OUTRANK_STD

} // namespace _V1
} // namespace sycl
