// The maths functions, with their native and half-precision forms.
#pragma once

#include <sycl/builtins/call.hpp>
#include <sycl/builtins/scalar_math.hpp>

namespace sycl {
inline namespace _V1 {

namespace detail {

// A float cannot hold a 16-bit float's fused result well enough to round it once.
template <typename V> using fused_t = std::conditional_t<sizeof(element_t<V>) == 4, float, double>;

template <typename V> using ints_t = with_t<V, int>;

template <typename Code, typename V = call_t<whole_call, 1, Code>>
using nan_t = std::enable_if_t<
    std::is_unsigned_v<element_t<V>>,
    with_t<V, typename widest_real<static_cast<int>(sizeof(element_t<V>)) / 2>::type>>;

template <typename Pointer, typename Value>
using if_points_to_t =
    std::enable_if_t<std::is_same_v<decltype(*std::declval<Pointer>()), Value &>, int>;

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
__OLSYCL_BUILTIN(fma, 3, real_call, V, detail::fused_t<V>)
__OLSYCL_BUILTIN(nextafter, 2, real_call, V, detail::element_t<V>)
__OLSYCL_BUILTIN(ilogb, 1, real_call, detail::ints_t<V>, detail::wide_t<V>)

template <typename... A, typename V = detail::call_t<detail::real_call, 1, A...>> V cbrt(A... x) {
  return detail::apply<V, detail::scalar::refined_cbrt<detail::wide_t<V>>>(x...);
}

template <typename Code, typename V = detail::nan_t<Code>> V nan(Code code) {
  return detail::apply<V, detail::scalar::nan<detail::element_t<V>>>(code);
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

#define __OLSYCL_TWOFOLD(name, function, Second)                                                   \
  template <typename A, typename Pointer, typename V = detail::real_t<A>,                          \
            detail::if_points_to_t<Pointer, Second> = 0>                                           \
  V name(A x, Pointer second) {                                                                    \
    return detail::apply_twofold<V, detail::scalar::function<detail::element_t<V>>>(*second, x);   \
  }
__OLSYCL_TWOFOLD(fract, fract, V)
__OLSYCL_TWOFOLD(modf, modf, V)
__OLSYCL_TWOFOLD(sincos, sincos, V)
__OLSYCL_TWOFOLD(frexp, split_exponent, detail::ints_t<V>)
__OLSYCL_TWOFOLD(lgamma_r, lgamma_r, detail::ints_t<V>)
#undef __OLSYCL_TWOFOLD

template <typename A, typename B, typename Pointer, typename V = detail::real_t<A, B>,
          detail::if_points_to_t<Pointer, detail::ints_t<V>> = 0>
V remquo(A x, B y, Pointer quotient) {
  return detail::apply_twofold<V, detail::scalar::remquo<detail::element_t<V>>>(*quotient, x, y);
}

// These may be less accurate than the ordinary functions, and are the ordinary functions.
namespace native {
using sycl::cos, sycl::exp, sycl::exp10, sycl::exp2, sycl::log, sycl::log10, sycl::log2, sycl::powr,
    sycl::rsqrt, sycl::sin, sycl::sqrt, sycl::tan;
__OLSYCL_REAL_BUILTIN(divide, 2)
__OLSYCL_REAL_BUILTIN(recip, 1)
} // namespace native

namespace half_precision {
using namespace native;
} // namespace half_precision

} // namespace _V1
} // namespace sycl
