// Which types may be copied to a device byte by byte.
#pragma once

#include <array>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>

#ifndef SYCL_DEVICE_COPYABLE
#endif

namespace sycl {
inline namespace _V1 {

template <class T> struct is_device_copyable;

namespace detail {

// These are not specialisations of is_device_copyable, so that a program's own cannot be ambiguous
// with them.
template <class T> struct device_copyable_default : std::is_trivially_copyable<T> {};
template <class... T> using all_device_copyable = std::conjunction<is_device_copyable<T>...>;

template <class T> struct device_copyable_default<const T> : is_device_copyable<T> {};
template <class T> struct device_copyable_default<volatile T> : is_device_copyable<T> {};
template <class T> struct device_copyable_default<const volatile T> : is_device_copyable<T> {};
template <class T, std::size_t N>
struct device_copyable_default<std::array<T, N>>
    : std::bool_constant<N == 0 || is_device_copyable<T>::value> {};
template <class T> struct device_copyable_default<std::optional<T>> : is_device_copyable<T> {};
template <class A, class B>
struct device_copyable_default<std::pair<A, B>> : all_device_copyable<A, B> {};
template <class... T>
struct device_copyable_default<std::tuple<T...>> : all_device_copyable<T...> {};
template <class... T>
struct device_copyable_default<std::variant<T...>> : all_device_copyable<T...> {};

template <class T>
using device_copyable_base =
    std::conditional_t<std::is_array_v<T>, is_device_copyable<std::remove_extent_t<T>>,
                       device_copyable_default<T>>;

} // namespace detail

template <class T>
struct is_device_copyable : std::bool_constant<detail::device_copyable_base<T>::value> {};

template <class T> inline constexpr bool is_device_copyable_v = is_device_copyable<T>::value;

} // namespace _V1
} // namespace sycl
