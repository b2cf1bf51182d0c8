// One view of scalars, vec, swizzles and marray, for the operators and built-in functions that
// treat them alike.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace sycl {
inline namespace _V1 {

template <typename DataT, int NumElements> class vec;
template <typename DataT, std::size_t NumElements> class marray;

namespace detail {

namespace elementwise {
// The base of whatever evaluates to the vec or marray `Value`. Through it, argument-dependent
// lookup finds the element-wise operators, which no other expression then has to consider.
template <typename Value> struct operand {};
} // namespace elementwise

template <typename Value> Value evaluate(const elementwise::operand<Value> *);
void evaluate(...);

// The vec or marray that `A` evaluates to, or void for anything else.
template <typename A>
using value_t = decltype(detail::evaluate(static_cast<std::remove_reference_t<A> *>(nullptr)));

template <std::size_t Bytes>
using signed_of_size_t = std::conditional_t<
    Bytes == 1, std::int8_t,
    std::conditional_t<Bytes == 2, std::int16_t,
                       std::conditional_t<Bytes == 4, std::int32_t, std::int64_t>>>;

// An unsigned integer with the bits of a `T`.
template <typename T> using bits_t = std::make_unsigned_t<signed_of_size_t<sizeof(T)>>;

// A scalar has no lanes. `truth` is the element that holds a comparison's result.
template <typename T> struct shape {
  static constexpr std::size_t lanes = 0;
  using element = T;
  using truth = bool;
  template <typename U> using with = U;
};

template <typename T, int N> struct shape<vec<T, N>> {
  static constexpr std::size_t lanes = N;
  using element = T;
  using truth = signed_of_size_t<sizeof(T)>;
  template <typename U> using with = vec<U, N>;
};

template <typename T, std::size_t N> struct shape<marray<T, N>> {
  static constexpr std::size_t lanes = N;
  using element = T;
  using truth = bool;
  template <typename U> using with = marray<U, N>;
};

template <typename V> using element_t = typename shape<V>::element;
template <typename V, typename Element> using with_t = typename shape<V>::template with<Element>;
template <typename V> using truths_t = with_t<V, typename shape<V>::truth>;
template <typename A> inline constexpr std::size_t lanes_of = shape<value_t<A>>::lanes;

template <typename V> inline constexpr bool is_vec = false;
template <typename T, int N> inline constexpr bool is_vec<vec<T, N>> = true;

// True is all ones in a vec.
template <typename V> constexpr typename shape<V>::truth truth_in(bool holds) {
  return static_cast<typename shape<V>::truth>(holds ? -1 : 0);
}

template <typename... A> struct widest {
  using type = void;
};
template <typename A, typename... Rest> struct widest<A, Rest...> {
  using rest = typename widest<Rest...>::type;
  using type = std::conditional_t<(lanes_of<A> >= shape<rest>::lanes), value_t<A>, rest>;
};

// The first of the longest values among `A`, or void if all are scalars.
template <typename... A> using widest_t = typename widest<A...>::type;

// Whether an `A` can stand for a `V`, as it is or repeated in every lane.
template <typename A, typename V>
inline constexpr bool fits =
    std::is_same_v<value_t<A>, V> || std::is_convertible_v<const A &, element_t<V>>;

// Lane `index` of `a`, where a scalar has its value in every lane.
template <typename A>
constexpr decltype(auto) lane(const A &a, [[maybe_unused]] std::size_t index) {
  if constexpr (lanes_of<A> == 0)
    return a;
  else
    return a[lanes_of<A> == 1 ? 0 : index];
}

// How many lanes of a `Value` the constructor argument `A` fills; too many if it cannot be one.
template <typename Value, typename A> constexpr std::size_t lanes_filled() {
  if constexpr (std::is_convertible_v<const A &, element_t<Value>>)
    return 1;
  else if constexpr (is_vec<value_t<A>> == is_vec<Value> &&
                     std::is_same_v<element_t<value_t<A>>, element_t<Value>>)
    return lanes_of<A>;
  else
    return shape<Value>::lanes + 1;
}

template <typename Value, typename... A>
using if_fills_t =
    std::enable_if_t<(lanes_filled<Value, A>() + ... + 0) == shape<Value>::lanes, int>;

// Writes a constructor argument at `out` and returns where the next one goes.
template <typename T, typename A> constexpr T *append(T *out, const A &part) {
  if constexpr (std::is_convertible_v<const A &, T>) {
    *out++ = static_cast<T>(part);
  } else {
    for (std::size_t i = 0; i < lanes_of<A>; ++i)
      *out++ = part[i];
  }
  return out;
}

// What a value of several lanes "converts" to, since a conversion that is a template would not
// allow a further standard conversion.
struct not_a_scalar;
template <typename T, std::size_t Lanes>
using single_t = std::conditional_t<Lanes == 1, T, not_a_scalar>;

} // namespace detail
} // namespace _V1
} // namespace sycl
