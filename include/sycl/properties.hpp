// Properties, and the list that carries them to a constructor.
#pragma once

#include <sycl/exception.hpp>

#include <mutex>

namespace sycl {
inline namespace _V1 {
namespace detail {

// Which properties are present. The runtime reads these bits.
enum property_flag : unsigned {
  in_order_flag = 1U << 0,
  enable_profiling_flag = 1U << 1,
  no_init_flag = 1U << 2,
  use_host_ptr_flag = 1U << 3,
  use_mutex_flag = 1U << 4,
  context_bound_flag = 1U << 5,
  initialize_to_identity_flag = 1U << 6,
  buffers_outlive_graph_flag = 1U << 7,
  no_cycle_check_flag = 1U << 8,
  updatable_graph_flag = 1U << 9,
  profiled_graph_flag = 1U << 10,
  discard_events_flag = 1U << 11,
  priority_low_flag = 1U << 12,
  priority_normal_flag = 1U << 13,
  priority_high_flag = 1U << 14,
  immediate_flag = 1U << 15,
  no_immediate_flag = 1U << 16,
  compute_index_flag = 1U << 17,
  bad_compute_index_flag = 1U << 18,
  device_read_only_flag = 1U << 19,
  depends_on_flag = 1U << 20,
  depends_on_all_leaves_flag = 1U << 21,
  image_use_host_ptr_flag = 1U << 22,
  image_use_mutex_flag = 1U << 23,
  image_context_bound_flag = 1U << 24,
};

struct property_values {
  unsigned flags = 0;
  std::mutex *mutex = nullptr;
  // The context of context_bound, or the nodes of depends_on.
  shared object;
};

struct any_property {};

// A property that holds a value also has `store` and `load`, to and from a property_values.
template <property_flag Flag> struct property_base : any_property {
  static constexpr property_flag flag = Flag;
};

} // namespace detail

namespace property {

struct no_init : detail::property_base<detail::no_init_flag> {};

namespace queue {
struct in_order : detail::property_base<detail::in_order_flag> {};
struct enable_profiling : detail::property_base<detail::enable_profiling_flag> {};
} // namespace queue

namespace reduction {
struct initialize_to_identity : detail::property_base<detail::initialize_to_identity_flag> {};
} // namespace reduction

namespace buffer {

struct use_host_ptr : detail::property_base<detail::use_host_ptr_flag> {};

class use_mutex : public detail::property_base<detail::use_mutex_flag> {
public:
  use_mutex(std::mutex &mutex) : mutex_(&mutex) {}
  std::mutex *get_mutex_ptr() const { return mutex_; }

  void store(detail::property_values &values) const { values.mutex = mutex_; }
  static use_mutex load(const detail::property_values &values) { return *values.mutex; }

private:
  std::mutex *mutex_;
};

class context_bound : public detail::property_base<detail::context_bound_flag> {
public:
  context_bound(const context &bound);
  context get_context() const;

  void store(detail::property_values &values) const { values.object = context_; }
  static context_bound load(const detail::property_values &values) {
    return context_bound(values.object);
  }

private:
  explicit context_bound(detail::shared bound) : context_(std::move(bound)) {}
  detail::shared context_;
};

} // namespace buffer

namespace image {

struct use_host_ptr : detail::property_base<detail::image_use_host_ptr_flag> {};

struct use_mutex : buffer::use_mutex {
  static constexpr detail::property_flag flag = detail::image_use_mutex_flag;
  use_mutex(std::mutex &mutex) : buffer::use_mutex(mutex) {}
  static use_mutex load(const detail::property_values &values) { return *values.mutex; }
};

struct context_bound : buffer::context_bound {
  static constexpr detail::property_flag flag = detail::image_context_bound_flag;
  context_bound(const context &bound) : buffer::context_bound(bound) {}
  static context_bound load(const detail::property_values &values) { return context_bound(values); }

private:
  explicit context_bound(const detail::property_values &values)
      : buffer::context_bound(buffer::context_bound::load(values)) {}
};

} // namespace image
} // namespace property

// These are hints, which change nothing: an event costs a submit no more than its absence would.

namespace ext::oneapi::property {
namespace queue {
struct discard_events : sycl::detail::property_base<sycl::detail::discard_events_flag> {};
struct priority_low : sycl::detail::property_base<sycl::detail::priority_low_flag> {};
struct priority_normal : sycl::detail::property_base<sycl::detail::priority_normal_flag> {};
struct priority_high : sycl::detail::property_base<sycl::detail::priority_high_flag> {};
} // namespace queue

namespace usm {
struct device_read_only : sycl::detail::property_base<sycl::detail::device_read_only_flag> {};
} // namespace usm
} // namespace ext::oneapi::property

namespace ext::intel::property::queue {
struct immediate_command_list : sycl::detail::property_base<sycl::detail::immediate_flag> {};
struct no_immediate_command_list : sycl::detail::property_base<sycl::detail::no_immediate_flag> {};

// Every device has only the index 0.
class compute_index : public sycl::detail::property_base<sycl::detail::compute_index_flag> {
public:
  compute_index(int index) : index_(index) {}
  int get_index() const { return index_; }

  void store(sycl::detail::property_values &values) const {
    values.flags |= index_ == 0 ? 0U : sycl::detail::bad_compute_index_flag;
  }
  static compute_index load(const sycl::detail::property_values &) { return 0; }

private:
  int index_;
};
} // namespace ext::intel::property::queue

inline constexpr property::no_init no_init{};

template <class Property> struct is_property : std::is_base_of<detail::any_property, Property> {};
template <class Property> inline constexpr bool is_property_v = is_property<Property>::value;

namespace detail {
// The properties that objects of class `T` take.
template <class T> inline constexpr unsigned properties_of = 0;
template <>
inline constexpr unsigned properties_of<queue> =
    in_order_flag | enable_profiling_flag | discard_events_flag | priority_low_flag |
    priority_normal_flag | priority_high_flag | immediate_flag | no_immediate_flag |
    compute_index_flag;
template <class T, int D, class A>
inline constexpr unsigned properties_of<buffer<T, D, A>> =
    use_host_ptr_flag | use_mutex_flag | context_bound_flag;
template <class T, int D, access_mode M, target G, access::placeholder P>
inline constexpr unsigned properties_of<accessor<T, D, M, G, P>> = no_init_flag;
template <class T, int D, access_mode M>
inline constexpr unsigned properties_of<host_accessor<T, D, M>> = no_init_flag;

template <class Property, class = void> inline constexpr unsigned flag_of = 0;
template <class Property>
inline constexpr unsigned flag_of<Property, std::enable_if_t<is_property_v<Property>>> =
    Property::flag;
} // namespace detail

template <class Property, class SyclObject>
struct is_property_of
    : std::bool_constant<(detail::properties_of<SyclObject> & detail::flag_of<Property>) != 0> {};
template <class Property, class SyclObject>
inline constexpr bool is_property_of_v = is_property_of<Property, SyclObject>::value;

class property_list {
public:
  template <class... Properties, std::enable_if_t<(is_property_v<Properties> && ...), int> = 0>
  property_list(Properties... properties) {
    (add(properties), ...);
  }

  template <class Property> bool has_property() const noexcept {
    return (impl_.flags & detail::flag_of<Property>) != 0;
  }

  template <class Property> Property get_property() const {
    if (!has_property<Property>())
      detail::throw_error(errc::invalid, "get_property: the object was not given this property");
    if constexpr (std::is_empty_v<Property>)
      return {};
    else
      return Property::load(impl_);
  }

private:
  friend detail::internals;
  property_list(detail::internals, unsigned flags) { impl_.flags = flags; }

  template <class Property> void add([[maybe_unused]] const Property &property) {
    impl_.flags |= Property::flag;
    if constexpr (!std::is_empty_v<Property>)
      property.store(impl_);
  }

  detail::property_values impl_;
};

// Gives a class the property interface, from an expression for its property_list.
#define __OLSYCL_PROPERTY_INTERFACE(list)                                                          \
  template <class Property> bool has_property() const noexcept {                                   \
    return (list).template has_property<Property>();                                               \
  }                                                                                                \
  template <class Property> Property get_property() const {                                        \
    return (list).template get_property<Property>();                                               \
  }

} // namespace _V1
} // namespace sycl
