// The members that vec and its swizzles share. Their class supplies `value_type`, `size()`,
// `operator[]` and `swizzle<...>()`.
#pragma once

#include <sycl/bit_cast.hpp>
#include <sycl/detail/rounding.hpp>
#include <sycl/detail/shape.hpp>
#include <sycl/multi_ptr.hpp>

#include <utility>

namespace sycl {
inline namespace _V1 {
namespace detail {

// Three elements take the room of four.
constexpr std::size_t stored_lanes(std::size_t lanes) { return lanes == 3 ? 4 : lanes; }

template <int First, int Stride, typename V, int... I>
constexpr auto strided_view(V &source, std::integer_sequence<int, I...> /*lanes*/) {
  return source.template view<(First + Stride * I)...>();
}

template <int First, int Stride, typename V> constexpr auto half_view(V &source) {
  static_assert(V::size() > 1, "a single element has no halves");
  return strided_view<First, Stride>(source,
                                     std::make_integer_sequence<int, (V::size() + 1) / 2>());
}

} // namespace detail
} // namespace _V1
} // namespace sycl

#define __OLSYCL_VEC_LANE(name, index)                                                             \
  constexpr auto &name() { return at<index>(*this); }                                              \
  constexpr auto &name() const { return at<index>(*this); }

#define __OLSYCL_VEC_HALF(name, first, stride)                                                     \
  constexpr auto name() { return detail::half_view<first, stride>(*this); }                        \
  constexpr auto name() const { return detail::half_view<first, stride>(*this); }

#ifdef SYCL_SIMPLE_SWIZZLES
// Each level appends one letter of both alphabets, and its index. A macro cannot expand itself, so
// each level has its own.
#define __OLSYCL_NAMED_SWIZZLE(name, ...)                                                          \
  constexpr auto name() { return swizzle<__VA_ARGS__>(); }                                         \
  constexpr auto name() const { return swizzle<__VA_ARGS__>(); }
#define __OLSYCL_SWIZZLES_OF_4(position, colour, ...)                                              \
  __OLSYCL_NAMED_SWIZZLE(position, __VA_ARGS__) __OLSYCL_NAMED_SWIZZLE(colour, __VA_ARGS__)
#define __OLSYCL_SWIZZLES_OF_3(position, colour, ...)                                              \
  __OLSYCL_SWIZZLES_OF_4(position, colour, __VA_ARGS__)                                            \
  __OLSYCL_SWIZZLES_OF_4(position##x, colour##r, __VA_ARGS__, 0)                                   \
  __OLSYCL_SWIZZLES_OF_4(position##y, colour##g, __VA_ARGS__, 1)                                   \
  __OLSYCL_SWIZZLES_OF_4(position##z, colour##b, __VA_ARGS__, 2)                                   \
  __OLSYCL_SWIZZLES_OF_4(position##w, colour##a, __VA_ARGS__, 3)
#define __OLSYCL_SWIZZLES_OF_2(position, colour, ...)                                              \
  __OLSYCL_SWIZZLES_OF_4(position, colour, __VA_ARGS__)                                            \
  __OLSYCL_SWIZZLES_OF_3(position##x, colour##r, __VA_ARGS__, 0)                                   \
  __OLSYCL_SWIZZLES_OF_3(position##y, colour##g, __VA_ARGS__, 1)                                   \
  __OLSYCL_SWIZZLES_OF_3(position##z, colour##b, __VA_ARGS__, 2)                                   \
  __OLSYCL_SWIZZLES_OF_3(position##w, colour##a, __VA_ARGS__, 3)
#define __OLSYCL_SWIZZLES_OF_1(position, colour, index)                                            \
  __OLSYCL_SWIZZLES_OF_2(position##x, colour##r, index, 0)                                         \
  __OLSYCL_SWIZZLES_OF_2(position##y, colour##g, index, 1)                                         \
  __OLSYCL_SWIZZLES_OF_2(position##z, colour##b, index, 2)                                         \
  __OLSYCL_SWIZZLES_OF_2(position##w, colour##a, index, 3)
#define __OLSYCL_SIMPLE_SWIZZLES                                                                   \
  __OLSYCL_SWIZZLES_OF_1(x, r, 0)                                                                  \
  __OLSYCL_SWIZZLES_OF_1(y, g, 1) __OLSYCL_SWIZZLES_OF_1(z, b, 2) __OLSYCL_SWIZZLES_OF_1(w, a, 3)
#else
#define __OLSYCL_SIMPLE_SWIZZLES
#endif

// `view<...>()`, also the class's own, is `swizzle<...>()` without the check on the indices.
#define __OLSYCL_VEC_MEMBERS(Lanes)                                                                \
private:                                                                                           \
  template <int First, int Stride, typename V, int... I>                                           \
  friend constexpr auto detail::strided_view(V &, std::integer_sequence<int, I...>);               \
  template <int Lane, typename Self> static constexpr auto &at(Self &self) {                       \
    static_assert(Lane < (Lanes), "the vec has no such element");                                  \
    return self[Lane];                                                                             \
  }                                                                                                \
  template <int... I, typename Self> static constexpr auto checked_view(Self &self) {              \
    static_assert(((I >= 0 && I < (Lanes)) && ...), "the vec has no such element");                \
    return self.template view<I...>();                                                             \
  }                                                                                                \
                                                                                                   \
public:                                                                                            \
  using element_type = value_type;                                                                 \
  static constexpr std::size_t size() noexcept { return Lanes; }                                   \
  static constexpr std::size_t byte_size() noexcept {                                              \
    return sizeof(value_type) * detail::stored_lanes(Lanes);                                       \
  }                                                                                                \
  static constexpr std::size_t get_count() noexcept { return size(); }                             \
  static constexpr std::size_t get_size() noexcept { return byte_size(); }                         \
  constexpr operator detail::single_t<value_type, Lanes>() const { return (*this)[0]; }            \
  template <typename To, std::enable_if_t<(Lanes) == 1 && (std::is_arithmetic_v<value_type>        \
                                                               ? std::is_enum_v<To>                \
                                                               : std::is_arithmetic_v<To>),        \
                                          int> = 0>                                                \
  constexpr explicit operator To() const {                                                         \
    return static_cast<To>((*this)[0]);                                                            \
  }                                                                                                \
  template <typename To, rounding_mode Mode = rounding_mode::automatic>                            \
  constexpr vec<To, Lanes> convert() const {                                                       \
    vec<To, Lanes> result{};                                                                       \
    for (int i = 0; i < (Lanes); ++i)                                                              \
      result[i] = detail::convert_rounding<To, Mode>((*this)[i]);                                  \
    return result;                                                                                 \
  }                                                                                                \
  template <typename To> constexpr To as() const {                                                 \
    return sycl::bit_cast<To, vec<value_type, Lanes>>(*this);                                      \
  }                                                                                                \
  constexpr void store(std::size_t offset, value_type *to) const {                                 \
    for (int i = 0; i < (Lanes); ++i)                                                              \
      to[offset * (Lanes) + i] = (*this)[i];                                                       \
  }                                                                                                \
  template <access::address_space Space, access::decorated Decorated>                              \
  constexpr void store(std::size_t offset, multi_ptr<value_type, Space, Decorated> to) const {     \
    store(offset, to.get());                                                                       \
  }                                                                                                \
  template <int... I> constexpr auto swizzle() { return checked_view<I...>(*this); }               \
  template <int... I> constexpr auto swizzle() const { return checked_view<I...>(*this); }         \
  __OLSYCL_VEC_HALF(lo, 0, 1)                                                                      \
  __OLSYCL_VEC_HALF(hi, ((Lanes) + 1) / 2, 1)                                                      \
  __OLSYCL_VEC_HALF(even, 0, 2)                                                                    \
  __OLSYCL_VEC_HALF(odd, 1, 2)                                                                     \
  __OLSYCL_LANE_NAMES(__OLSYCL_VEC_LANE)                                                           \
  __OLSYCL_SIMPLE_SWIZZLES

// clang-format off
#define __OLSYCL_LANE_NAMES(X)                                                                     \
  X(x, 0) X(y, 1) X(z, 2) X(w, 3) X(r, 0) X(g, 1) X(b, 2) X(a, 3)                                  \
  X(s0, 0) X(s1, 1) X(s2, 2) X(s3, 3) X(s4, 4) X(s5, 5) X(s6, 6) X(s7, 7)                          \
  X(s8, 8) X(s9, 9) X(sA, 10) X(sB, 11) X(sC, 12) X(sD, 13) X(sE, 14) X(sF, 15)
// clang-format on
