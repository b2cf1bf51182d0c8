// sycl::bit_cast, which is the standard's where there is one, so that both namespaces can be open.
#pragma once

#include <type_traits>
#if __cplusplus >= 202002L
#include <bit>
#endif

namespace sycl {
inline namespace _V1 {
namespace detail::casts {

#ifdef __cpp_lib_bit_cast
using std::bit_cast;
#else
template <typename To, typename From>
constexpr std::enable_if_t<sizeof(To) == sizeof(From) && std::is_trivially_copyable_v<To> &&
                               std::is_trivially_copyable_v<From>,
                           To> bit_cast(const From &from) noexcept {
  return __builtin_bit_cast(To, from);
}
#endif

} // namespace detail::casts

// Argument-dependent lookup ignores this, so a program's own `bit_cast` of a half is unambiguous.
using namespace detail::casts;

} // namespace _V1
} // namespace sycl
