// sycl_ext_oneapi_kernel_properties: kernel attributes as properties, of a launch or of a functor.
#pragma once

#include <sycl/aspects.hpp>
#include <sycl/ext/oneapi/properties/properties.hpp>
#include <sycl/index_space.hpp>

#include <array>
#include <cstdint>

// Like the attribute, `device_has` has no effect on a function that is not a kernel.
#define SYCL_EXT_ONEAPI_FUNCTION_PROPERTY(property)                                                \
  __attribute__((diagnose_if(!::sycl::detail::is_function_property(property),                      \
                             "only device_has can be the property of a function", "error")))

namespace sycl {
inline namespace _V1 {
namespace detail {

struct kernel_property_key : property_key {};

// The base of a property that has a size for each dimension.
template <class Key, std::size_t... Sizes> struct group_extent {
  static_assert(sizeof...(Sizes) >= 1 && sizeof...(Sizes) <= 3 && ((Sizes != 0) && ...),
                "a work-group has from one to three sizes, none of them zero");
  using key_t = Key;
  constexpr std::size_t operator[](int dimension) const {
    constexpr std::size_t sizes[] = {Sizes...};
    return sizes[dimension];
  }
};

} // namespace detail

namespace ext::oneapi::experimental {

struct properties_tag {};

#define __OLSYCL_EXTENT_PROPERTY(name)                                                             \
  struct name##_key : sycl::detail::kernel_property_key {                                          \
    template <std::size_t... Sizes>                                                                \
    using value_t = property_value<name##_key, std::integral_constant<std::size_t, Sizes>...>;     \
  };                                                                                               \
  template <std::size_t... Sizes>                                                                  \
  struct property_value<name##_key, std::integral_constant<std::size_t, Sizes>...>                 \
      : sycl::detail::group_extent<name##_key, Sizes...> {};                                       \
  template <std::size_t... Sizes> inline constexpr name##_key::value_t<Sizes...> name{};
__OLSYCL_EXTENT_PROPERTY(work_group_size)
__OLSYCL_EXTENT_PROPERTY(work_group_size_hint)
__OLSYCL_EXTENT_PROPERTY(max_work_group_size)
#undef __OLSYCL_EXTENT_PROPERTY

struct max_linear_work_group_size_key : sycl::detail::kernel_property_key {
  template <std::size_t Size>
  using value_t =
      property_value<max_linear_work_group_size_key, std::integral_constant<std::size_t, Size>>;
};
template <std::size_t Size>
inline constexpr max_linear_work_group_size_key::value_t<Size> max_linear_work_group_size{};

struct sub_group_size_key : sycl::detail::kernel_property_key {
  template <std::uint32_t Size>
  using value_t = property_value<sub_group_size_key, std::integral_constant<std::uint32_t, Size>>;
};
template <std::uint32_t Size> inline constexpr sub_group_size_key::value_t<Size> sub_group_size{};

struct device_has_key : sycl::detail::kernel_property_key {
  template <aspect... Aspects>
  using value_t = property_value<device_has_key, std::integral_constant<aspect, Aspects>...>;
};
template <aspect... Aspects>
struct property_value<device_has_key, std::integral_constant<aspect, Aspects>...> {
  using key_t = device_has_key;
  static constexpr std::array<aspect, sizeof...(Aspects)> value{Aspects...};
};
template <aspect... Aspects> inline constexpr device_has_key::value_t<Aspects...> device_has{};

template <class Value> struct has_compile_time_kernel_effect : std::false_type {};
template <class Key, class... Parameters>
struct has_compile_time_kernel_effect<property_value<Key, Parameters...>>
    : std::is_base_of<sycl::detail::kernel_property_key, Key> {};
template <class Value>
inline constexpr bool has_compile_time_kernel_effect_v =
    has_compile_time_kernel_effect<Value>::value;

} // namespace ext::oneapi::experimental

namespace detail {

template <class Value> constexpr bool is_function_property(Value) {
  return std::is_same_v<key_of<Value>, ext::oneapi::experimental::device_has_key>;
}

// What a functor's `get(properties_tag)` returns.
template <class Kernel>
using embedded_properties = std::decay_t<decltype(std::declval<Kernel &>().get(
    ext::oneapi::experimental::properties_tag()))>;

template <class Kernel, class = void> inline constexpr bool has_properties = false;
template <class Kernel>
inline constexpr bool has_properties<Kernel, std::void_t<embedded_properties<Kernel>>> =
    ext::oneapi::experimental::is_property_list_v<embedded_properties<Kernel>>;

// One of the plug-in's `AttributeKind`s and its arguments, or nothing.
template <long long... Numbers> struct attribute_numbers {};
template <class... Attributes> struct attribute_list {};

// The plug-in looks for a call of this on the way to the user's kernel.
template <class... Attributes> void declare_attributes(attribute_list<Attributes...>) {}

// What one property means for a kernel. Most are hints.
struct kernel_hint {
  using attribute = attribute_numbers<>;
  template <class Range> static bool allows(const Range &) { return true; }
};
template <class Value> struct kernel_property : kernel_hint {};

template <std::size_t... Sizes>
struct kernel_property<ext::oneapi::experimental::work_group_size_key::value_t<Sizes...>>
    : kernel_hint {
  using attribute = attribute_numbers<0, Sizes...>;
};
template <std::uint32_t Size>
struct kernel_property<ext::oneapi::experimental::sub_group_size_key::value_t<Size>> : kernel_hint {
  using attribute = attribute_numbers<1, Size>;
};
template <aspect... Aspects>
struct kernel_property<ext::oneapi::experimental::device_has_key::value_t<Aspects...>>
    : kernel_hint {
  using attribute = attribute_numbers<2, static_cast<long long>(Aspects)...>;
};
template <std::size_t... Sizes>
struct kernel_property<ext::oneapi::experimental::max_work_group_size_key::value_t<Sizes...>>
    : kernel_hint {
  template <int Dimensions> static bool allows(const range<Dimensions> &size) {
    static_assert(Dimensions == sizeof...(Sizes),
                  "max_work_group_size needs a size for each dimension of the launch");
    int dimension = 0;
    return ((size[dimension++] <= Sizes) && ...);
  }
};
template <std::size_t Size>
struct kernel_property<ext::oneapi::experimental::max_linear_work_group_size_key::value_t<Size>>
    : kernel_hint {
  template <class Range> static bool allows(const Range &size) { return size.size() <= Size; }
};

template <class Properties> struct kernel_properties;
template <class... Values> struct kernel_properties<property_set<sorted_values<Values...>>> {
  using attributes = attribute_list<typename kernel_property<Values>::attribute...>;
  template <class Range> static bool allows([[maybe_unused]] const Range &size) {
    return (kernel_property<Values>::allows(size) && ...);
  }
};

} // namespace detail
} // namespace _V1
} // namespace sycl
