// sycl_ext_oneapi_dot_accumulate: the dot product of four bytes with four, added to a sum.
#pragma once

#include <sycl/vec.hpp>

#include <cstdint>

namespace sycl {
inline namespace _V1 {
namespace detail {

// The bytes of a word are signed if the word is.
template <class Word> constexpr std::int32_t byte_of(Word word, int index) {
  using byte = std::conditional_t<std::is_signed_v<Word>, std::int8_t, std::uint8_t>;
  return static_cast<byte>(word >> (8 * index));
}
template <class Byte> constexpr std::int32_t byte_of(const vec<Byte, 4> &bytes, int index) {
  return bytes[index];
}

template <class A, class B>
constexpr std::int32_t dot_bytes(const A &a, const B &b, std::int32_t c) {
  std::int32_t sum = 0;
  for (int i = 0; i != 4; ++i)
    sum += detail::byte_of(a, i) * detail::byte_of(b, i);
  return static_cast<std::int32_t>(static_cast<std::uint32_t>(sum) + static_cast<std::uint32_t>(c));
}

template <class T>
inline constexpr bool is_byte = std::is_same_v<T, std::int8_t> || std::is_same_v<T, std::uint8_t>;

} // namespace detail

namespace ext::oneapi {

#define __OLSYCL_DOT_ACC(A, B)                                                                     \
  constexpr std::int32_t dot_acc(std::A a, std::B b, std::int32_t c) {                             \
    return sycl::detail::dot_bytes(a, b, c);                                                       \
  }
__OLSYCL_DOT_ACC(int32_t, int32_t)
__OLSYCL_DOT_ACC(int32_t, uint32_t)
__OLSYCL_DOT_ACC(uint32_t, int32_t)
__OLSYCL_DOT_ACC(uint32_t, uint32_t)
#undef __OLSYCL_DOT_ACC

template <class A, class B,
          std::enable_if_t<sycl::detail::is_byte<A> && sycl::detail::is_byte<B>, int> = 0>
std::int32_t dot_acc(vec<A, 4> a, vec<B, 4> b, std::int32_t c) {
  return sycl::detail::dot_bytes(a, b, c);
}

} // namespace ext::oneapi
} // namespace _V1
} // namespace sycl
