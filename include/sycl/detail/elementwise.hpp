// The operators of vec, swizzles and marray. Each exists if the element type has it.
#pragma once

#include <sycl/detail/shape.hpp>

namespace sycl {
inline namespace _V1 {
namespace detail::elementwise {

// The value that two operands combine into.
template <typename A, typename B, typename V = widest_t<A, B>>
using combined_t = std::enable_if_t<(fits<A, V> || std::is_convertible_v<const A &, V>) &&
                                        (fits<B, V> || std::is_convertible_v<const B &, V>),
                                    V>;

// An operand as a `V`. Copying a vec whole tells the optimiser its alignment, which a GPU needs to
// load it in one instruction.
template <typename V, typename A> constexpr V as_value(const A &a) {
  if constexpr (std::is_base_of_v<V, A> || !fits<A, V>)
    return static_cast<const V &>(a);
  else
    return V(a);
}

// Specialised by swizzles, which cannot be written if they name a lane twice.
template <typename A> inline constexpr bool repeats_a_lane = false;

template <typename A>
using if_writable_t = std::enable_if_t<
    lanes_of<A> != 0 && !repeats_a_lane<std::decay_t<A>> &&
        std::is_assignable_v<decltype(std::declval<A &>()[0]), element_t<value_t<A>>>,
    int>;

// `value` is a copy, so the target may be a view of its source.
template <typename A> constexpr void write(A &target, value_t<A> value) {
  if constexpr (std::is_base_of_v<value_t<A>, A>) {
    static_cast<value_t<A> &>(target) = value;
  } else {
    for (std::size_t i = 0; i < lanes_of<A>; ++i)
      target[i] = value[i];
  }
}

template <typename V> element_t<V> some_element();

#define __OLSYCL_BINARY(op)                                                                        \
  template <typename A, typename B, typename V = combined_t<A, B>,                                 \
            typename = decltype(some_element<V>() op some_element<V>())>                           \
  constexpr V operator op(const A &a, const B &b) {                                                \
    V result = elementwise::as_value<V>(a);                                                        \
    const V other = elementwise::as_value<V>(b);                                                   \
    for (std::size_t i = 0; i < V::size(); ++i) {                                                  \
      const element_t<V> x = result[i];                                                            \
      const element_t<V> y = other[i];                                                             \
      result[i] = static_cast<element_t<V>>(x op y);                                               \
    }                                                                                              \
    return result;                                                                                 \
  }                                                                                                \
  template <typename A, typename B = value_t<A>, if_writable_t<A> = 0>                             \
  constexpr auto operator op## =                                                                   \
      (A && a, const B &b)->std::enable_if_t<std::is_same_v<decltype(a op b), value_t<A>>, A &> {  \
    elementwise::write(a, a op b);                                                                 \
    return static_cast<A &>(a);                                                                    \
  }
__OLSYCL_BINARY(+)
__OLSYCL_BINARY(-)
__OLSYCL_BINARY(*)
__OLSYCL_BINARY(/)
__OLSYCL_BINARY(%)
__OLSYCL_BINARY(&)
__OLSYCL_BINARY(|)
__OLSYCL_BINARY(^)
__OLSYCL_BINARY(<<)
__OLSYCL_BINARY(>>)
#undef __OLSYCL_BINARY

#define __OLSYCL_TEST(op)                                                                          \
  template <typename A, typename B, typename V = combined_t<A, B>,                                 \
            typename = decltype(some_element<V>() op some_element<V>())>                           \
  constexpr truths_t<V> operator op(const A &a, const B &b) {                                      \
    const V x = elementwise::as_value<V>(a);                                                       \
    const V y = elementwise::as_value<V>(b);                                                       \
    truths_t<V> result{};                                                                          \
    for (std::size_t i = 0; i < V::size(); ++i)                                                    \
      result[i] = truth_in<V>(x[i] op y[i]);                                                       \
    return result;                                                                                 \
  }
__OLSYCL_TEST(==)
__OLSYCL_TEST(!=)
__OLSYCL_TEST(<)
__OLSYCL_TEST(>)
__OLSYCL_TEST(<=)
__OLSYCL_TEST(>=)
__OLSYCL_TEST(&&)
__OLSYCL_TEST(||)
#undef __OLSYCL_TEST

template <typename A, typename V = combined_t<A, A>, typename = decltype(+some_element<V>())>
constexpr V operator+(const A &a) {
  return a;
}

template <typename A, typename V = combined_t<A, A>, typename = decltype(-some_element<V>())>
constexpr V operator-(const A &a) {
  V result = a;
  for (std::size_t i = 0; i < V::size(); ++i)
    result[i] = static_cast<element_t<V>>(-result[i]);
  return result;
}

template <typename A, typename V = combined_t<A, A>,
          typename = decltype(some_element<V>() ^ some_element<V>())>
constexpr V operator~(const A &a) {
  V result = a;
  for (std::size_t i = 0; i < V::size(); ++i)
    result[i] = static_cast<element_t<V>>(~result[i]);
  return result;
}

template <typename A, typename V = combined_t<A, A>, typename = decltype(!some_element<V>())>
constexpr truths_t<V> operator!(const A &a) {
  return a == element_t<V>();
}

#define __OLSYCL_STEP(op, assign)                                                                  \
  template <typename A, if_writable_t<A> = 0, typename = decltype(op std::declval<A &>()[0])>      \
  constexpr A &operator op(A &&a) {                                                                \
    return a assign 1;                                                                             \
  }                                                                                                \
  template <typename A, if_writable_t<A> = 0, typename = decltype(op std::declval<A &>()[0])>      \
  constexpr value_t<A> operator op(A &&a, int) {                                                   \
    const value_t<A> before = a;                                                                   \
    a assign 1;                                                                                    \
    return before;                                                                                 \
  }
__OLSYCL_STEP(++, +=)
__OLSYCL_STEP(--, -=)
#undef __OLSYCL_STEP

} // namespace detail::elementwise
} // namespace _V1
} // namespace sycl
