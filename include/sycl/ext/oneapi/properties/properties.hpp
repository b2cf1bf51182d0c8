// sycl_ext_oneapi_properties: a property list whose contents are part of its type.
//
// A compile-time property is a `property_value` of any key. A run-time property is a class that is
// its own key, and derives from `sycl::detail::runtime_property`.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

namespace sycl {
inline namespace _V1 {
namespace detail {

struct property_key {};
struct runtime_property : property_key {};

// `value_t` and `value`, for a property with one parameter.
template <class Parameter, class = void> struct property_parameter {
  using value_t = Parameter;
};
template <class Parameter>
struct property_parameter<Parameter, std::void_t<decltype(Parameter::value)>> {
  using value_t = Parameter;
  static constexpr auto value = Parameter::value;
};
template <class... Parameters> struct property_parameters {};
template <class Parameter> struct property_parameters<Parameter> : property_parameter<Parameter> {};

} // namespace detail

namespace ext::oneapi::experimental {

template <class Key, class... Parameters>
struct property_value : sycl::detail::property_parameters<Parameters...> {
  using key_t = Key;
};

template <class Key, class... A, class... B>
constexpr bool operator==(property_value<Key, A...>, property_value<Key, B...>) {
  return std::is_same_v<property_value<Key, A...>, property_value<Key, B...>>;
}
template <class Key, class... A, class... B>
constexpr bool operator!=(property_value<Key, A...> a, property_value<Key, B...> b) {
  return !(a == b);
}

template <class T> struct is_property_key : std::is_base_of<sycl::detail::property_key, T> {};
template <class T> inline constexpr bool is_property_key_v = is_property_key<T>::value;

template <class T> struct is_property_value : std::is_base_of<sycl::detail::runtime_property, T> {};
template <class Key, class... Parameters>
struct is_property_value<property_value<Key, Parameters...>> : std::true_type {};
template <class T>
inline constexpr bool is_property_value_v = is_property_value<std::remove_cv_t<T>>::value;

template <class Key, class Class> struct is_property_key_of : std::false_type {};
template <class Key, class Class>
inline constexpr bool is_property_key_of_v = is_property_key_of<Key, Class>::value;

template <class Value, class Class>
struct is_property_value_of : is_property_key_of<Value, Class> {};
template <class Key, class... Parameters, class Class>
struct is_property_value_of<property_value<Key, Parameters...>, Class>
    : is_property_key_of<Key, Class> {};
template <class Value, class Class>
inline constexpr bool is_property_value_of_v = is_property_value_of<Value, Class>::value;

template <class Values> class properties;

} // namespace ext::oneapi::experimental

namespace detail {

template <class Values> using property_set = ext::oneapi::experimental::properties<Values>;

// The argument of `properties`: its values' types, in the order of their keys' names.
template <class... Values> struct sorted_values {};

template <class Value> struct property_slot {
  using key = Value;
  template <class... Given>
  constexpr explicit property_slot(const Given &...given) : value(pick(given...)) {}

  static constexpr Value pick() { return {}; }
  template <class First, class... Rest>
  static constexpr Value pick(const First &first, const Rest &...rest) {
    if constexpr (std::is_same_v<First, Value>)
      return first;
    else
      return pick(rest...);
  }

  Value value;
};
template <class Key, class... Parameters>
struct property_slot<ext::oneapi::experimental::property_value<Key, Parameters...>> {
  using key = Key;
  template <class... Given> constexpr explicit property_slot(const Given &...) {}
};

template <class Value> using key_of = typename property_slot<Value>::key;
template <class T, class... Among>
inline constexpr bool is_among = (std::is_same_v<T, Among> || ...);

template <class Key> constexpr const char *key_name() { return __PRETTY_FUNCTION__; }

// Which of `Values` has `rank` keys before its own.
template <class... Values> constexpr std::size_t index_of_rank(std::size_t rank) {
  const char *const names[] = {key_name<key_of<Values>>()...};
  for (std::size_t i = 0; i != sizeof...(Values); ++i)
    if ((std::size_t{__builtin_strcmp(key_name<key_of<Values>>(), names[i]) < 0} + ...) == rank)
      return i;
  return sizeof...(Values);
}

template <class Ranks, class... Values> struct sorted_properties;
template <std::size_t... Rank, class... Values>
struct sorted_properties<std::index_sequence<Rank...>, Values...> {
  static_assert(((index_of_rank<Values...>(Rank) != sizeof...(Values)) && ...),
                "a property list may hold each property only once");
  using type = sorted_values<__type_pack_element<index_of_rank<Values...>(Rank), Values...>...>;
};

} // namespace detail

namespace ext::oneapi::experimental {

template <class... Values>
class properties<sycl::detail::sorted_values<Values...>> : sycl::detail::property_slot<Values>... {
public:
  template <class... Given,
            std::enable_if_t<(sycl::detail::is_among<Given, Values...> && ...), int> = 0>
  constexpr properties(Given... given) : sycl::detail::property_slot<Values>(given...)... {}

  template <class Key> static constexpr bool has_property() {
    return sycl::detail::is_among<Key, sycl::detail::key_of<Values>...>;
  }

  template <class Key, std::enable_if_t<sycl::detail::is_among<Key, Values...>, int> = 0>
  constexpr Key get_property() const {
    return sycl::detail::property_slot<Key>::value;
  }

  template <class Key, std::enable_if_t<!sycl::detail::is_among<Key, Values...>, int> = 0>
  static constexpr auto get_property() {
    static_assert(has_property<Key>(), "the list does not hold this property");
    return find<Key, Values...>();
  }

private:
  template <class Key, class First, class... Rest> static constexpr auto find() {
    if constexpr (std::is_same_v<Key, sycl::detail::key_of<First>>)
      return First{};
    else
      return find<Key, Rest...>();
  }
};

template <class... Values, std::enable_if_t<(is_property_value_v<Values> && ...), int> = 0>
properties(Values...) -> properties<
    typename sycl::detail::sorted_properties<std::index_sequence_for<Values...>, Values...>::type>;

using empty_properties_t = properties<sycl::detail::sorted_values<>>;

template <class T> struct is_property_list : std::false_type {};
template <class Values> struct is_property_list<properties<Values>> : std::true_type {};
template <class T> inline constexpr bool is_property_list_v = is_property_list<T>::value;

} // namespace ext::oneapi::experimental
} // namespace _V1
} // namespace sycl
