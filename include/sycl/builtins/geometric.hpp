// The geometric functions.
#pragma once

#include <sycl/builtins/call.hpp>
#include <sycl/detail/elementwise.hpp>
#include <sycl/detail/libm.hpp>

#include <limits>

namespace sycl {
inline namespace _V1 {

namespace detail::geometry {

template <typename T> T same(T x) { return x; }

// An argument of a function that works in `V`, in the precision that it computes in.
template <typename V, typename A> with_t<V, wide_t<V>> widen(const A &a) {
  return detail::apply<with_t<V, wide_t<V>>, same<wide_t<V>>>(a);
}

template <typename V, typename P> V narrow(const P &p) {
  return detail::apply<V, same<wide_t<V>>>(p);
}

template <typename P> element_t<P> dot(const P &p, const P &q) {
  element_t<P> sum = detail::lane(p, 0) * detail::lane(q, 0);
  for (std::size_t i = 1; i < shape<P>::lanes; ++i)
    sum += detail::lane(p, i) * detail::lane(q, i);
  return sum;
}

template <typename P> element_t<P> fast_length(const P &p) {
  return scalar::sqrt(geometry::dot(p, p));
}

template <typename P> P fast_normalize(const P &p) {
  const auto size = geometry::fast_length(p);
  return p * (size == 0 ? 1 : 1 / size);
}

// A power of two that brings the sum of squares of `p` within range.
template <typename P, typename T = element_t<P>> T scale_for(const P &p) {
  constexpr bool single = std::is_same_v<T, float>;
  constexpr auto tiny = static_cast<T>(single ? 0x1p-100 : 0x1p-900);
  constexpr auto scale = static_cast<T>(single ? 0x1p96 : 0x1p600);
  const T squares = geometry::dot(p, p);
  return squares < tiny ? scale : squares > std::numeric_limits<T>::max() ? 1 / scale : 1;
}

template <typename P> element_t<P> length(const P &p) {
  const auto scale = geometry::scale_for(p);
  return geometry::fast_length(p * scale) / scale;
}

template <typename P> P normalize(const P &p) {
  const P scaled = p * geometry::scale_for(p);
  const auto size = geometry::fast_length(scaled);
  return scaled / (size == 0 ? 1 : size);
}

} // namespace detail::geometry

template <typename A, typename B, typename V = detail::real_t<A, B>>
detail::element_t<V> dot(A p, B q) {
  return detail::geometry::dot(detail::geometry::widen<V>(p), detail::geometry::widen<V>(q));
}

template <typename A, typename B, typename V = detail::real_t<A, B>,
          std::enable_if_t<V::size() == 3 || V::size() == 4, int> = 0>
V cross(A p, B q) {
  const auto a = detail::geometry::widen<V>(p);
  const auto b = detail::geometry::widen<V>(q);
  V result{};
  result[0] = a[1] * b[2] - a[2] * b[1];
  result[1] = a[2] * b[0] - a[0] * b[2];
  result[2] = a[0] * b[1] - a[1] * b[0];
  return result;
}

#define __OLSYCL_METRIC(length, distance, normalize)                                               \
  template <typename... A, typename V = detail::call_t<detail::real_call, 1, A...>>                \
  detail::element_t<V> length(A... p) {                                                            \
    return detail::geometry::length(detail::geometry::widen<V>(p...));                             \
  }                                                                                                \
  template <typename A, typename B, typename V = detail::real_t<A, B>>                             \
  detail::element_t<V> distance(A p, B q) {                                                        \
    return detail::geometry::length(detail::geometry::widen<V>(p) -                                \
                                    detail::geometry::widen<V>(q));                                \
  }                                                                                                \
  template <typename... A, typename V = detail::call_t<detail::real_call, 1, A...>>                \
  V normalize(A... p) {                                                                            \
    return detail::geometry::narrow<V>(                                                            \
        detail::geometry::normalize(detail::geometry::widen<V>(p...)));                            \
  }
__OLSYCL_METRIC(length, distance, normalize)
__OLSYCL_METRIC(fast_length, fast_distance, fast_normalize)
#undef __OLSYCL_METRIC

} // namespace _V1
} // namespace sycl
