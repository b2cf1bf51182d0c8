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
  const T t = clamp<T>((x - from) / (to - from), 0, 1);
  return t * t * (3 - 2 * t);
}

} // namespace detail::scalar

__OLSYCL_BUILTIN(abs, 1, numeric_call, V, detail::wide_t<V>)
__OLSYCL_BUILTIN(min, 2, numeric_call, V, detail::wide_t<V>)
__OLSYCL_BUILTIN(max, 2, numeric_call, V, detail::wide_t<V>)
__OLSYCL_BUILTIN(clamp, 3, numeric_call, V, detail::wide_t<V>)
__OLSYCL_REAL_BUILTIN(degrees, 1)
__OLSYCL_REAL_BUILTIN(radians, 1)
__OLSYCL_REAL_BUILTIN(mix, 3)
__OLSYCL_REAL_BUILTIN(step, 2)
__OLSYCL_REAL_BUILTIN(smoothstep, 3)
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
