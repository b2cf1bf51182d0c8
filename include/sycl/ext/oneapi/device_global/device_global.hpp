// sycl_ext_oneapi_device_global: a variable that each device of each context has one of.
//
// The host's object holds the initial value, and its address names the runtime's storage. In device
// code, olsycl++'s plug-in finds this class by name, and puts that storage in the object's place.
#pragma once

#include <sycl/exception.hpp>
#include <sycl/ext/oneapi/properties/properties.hpp>
#include <sycl/multi_ptr.hpp>

namespace sycl {
inline namespace _V1 {
namespace ext::oneapi::experimental {

template <class T, class Properties = empty_properties_t> class device_global;

} // namespace ext::oneapi::experimental

namespace detail {

struct device_global_key : property_key {};

template <class T> inline constexpr bool is_device_global = false;
template <class T, class Properties>
inline constexpr bool is_device_global<ext::oneapi::experimental::device_global<T, Properties>> =
    true;

// Where `count` elements of `size` bytes, from number `first` on, are on the command's device.
template <class Variable>
void *part_of_global(olsycl_command *command, const Variable &variable, std::size_t count,
                     std::size_t first, std::size_t size) {
  const std::size_t elements = sizeof(Variable) / size;
  if (first > elements || count > elements - first)
    throw_error(errc::invalid, "the copy reaches past the end of the device_global");
  const olsycl_global global{nullptr, __builtin_addressof(variable), sizeof(Variable),
                             alignof(Variable)};
  void *start = nullptr;
  check(olsycl_command_global(command, &global, &start));
  return static_cast<char *>(start) + first * size;
}

} // namespace detail

namespace ext::oneapi::experimental {

// These properties are promises or hints, of which no device here makes use.

struct device_image_scope_key : sycl::detail::device_global_key {
  using value_t = property_value<device_image_scope_key>;
};
inline constexpr device_image_scope_key::value_t device_image_scope{};

enum class host_access_enum { read, write, read_write, none };
enum class init_mode_enum { reprogram, reset };

#define __OLSYCL_PROPERTY(name, Type)                                                              \
  struct name##_key : sycl::detail::device_global_key {                                            \
    template <Type Value>                                                                          \
    using value_t = property_value<name##_key, std::integral_constant<Type, Value>>;               \
  };                                                                                               \
  template <Type Value> inline constexpr name##_key::value_t<Value> name{};
__OLSYCL_PROPERTY(host_access, host_access_enum)
__OLSYCL_PROPERTY(init_mode, init_mode_enum)
__OLSYCL_PROPERTY(implement_in_csr, bool)
#undef __OLSYCL_PROPERTY

inline constexpr auto host_access_read = host_access<host_access_enum::read>;
inline constexpr auto host_access_write = host_access<host_access_enum::write>;
inline constexpr auto host_access_read_write = host_access<host_access_enum::read_write>;
inline constexpr auto host_access_none = host_access<host_access_enum::none>;
inline constexpr auto init_mode_reprogram = init_mode<init_mode_enum::reprogram>;
inline constexpr auto init_mode_reset = init_mode<init_mode_enum::reset>;
inline constexpr auto implement_in_csr_on = implement_in_csr<true>;
inline constexpr auto implement_in_csr_off = implement_in_csr<false>;

template <class Key, class T, class Properties>
struct is_property_key_of<Key, device_global<T, Properties>>
    : std::is_base_of<sycl::detail::device_global_key, Key> {};

template <class T, class Properties> class device_global {
  static_assert(std::is_trivially_destructible_v<T>, "a device_global is never destroyed");
  static_assert(is_property_list_v<std::remove_cv_t<Properties>>,
                "give the type of a `properties` list");
#ifdef __OLSYCL_DPCPP_DEVICE
  static_assert(sizeof(T) == 0, "device_global needs olsycl's own device compiler");
#endif

public:
  using element_type = std::remove_extent_t<T>;

  constexpr device_global() : value_{} {}

  // As parameters, the arguments are no longer constants, which braces would let narrow.
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wc++11-narrowing"
#pragma clang diagnostic ignored "-Wmissing-braces"
  template <
      class First, class... Rest,
      std::enable_if_t<sizeof...(Rest) != 0 || !sycl::detail::is_device_global<std::decay_t<First>>,
                       int> = 0>
  constexpr explicit device_global(First &&first, Rest &&...rest)
      : value_{static_cast<First &&>(first), static_cast<Rest &&>(rest)...} {}
#pragma clang diagnostic pop

  constexpr device_global(const device_global &) = default;
  template <class Other, class OtherProperties,
            std::enable_if_t<std::is_convertible_v<Other, T>, int> = 0>
  constexpr device_global(const device_global<Other, OtherProperties> &other)
      : value_(other.value_) {}
  device_global(const device_global &&) = delete;
  device_global &operator=(const device_global &) = delete;

  T &get() noexcept { return value_; }
  const T &get() const noexcept { return value_; }
  operator T &() noexcept { return value_; }
  operator const T &() const noexcept { return value_; }

  device_global &operator=(const T &value) noexcept {
    value_ = value;
    return *this;
  }

  template <access::decorated IsDecorated> global_ptr<T, IsDecorated> get_multi_ptr() noexcept {
    return global_ptr<T, IsDecorated>(__builtin_addressof(value_));
  }
  template <access::decorated IsDecorated>
  global_ptr<const T, IsDecorated> get_multi_ptr() const noexcept {
    return global_ptr<const T, IsDecorated>(__builtin_addressof(value_));
  }

  template <class U = T>
  auto operator[](std::ptrdiff_t index) noexcept -> decltype(std::declval<U &>()[index]) {
    return value_[index];
  }
  template <class U = T>
  auto operator[](std::ptrdiff_t index) const noexcept
      -> decltype(std::declval<const U &>()[index]) {
    return value_[index];
  }

  T &operator->() noexcept { return value_; }
  const T &operator->() const noexcept { return value_; }

  template <class Key> static constexpr bool has_property() {
    return Properties::template has_property<Key>();
  }
  template <class Key> static constexpr auto get_property() {
    return Properties::template get_property<Key>();
  }

private:
  template <class, class> friend class device_global;
  T value_;
};

} // namespace ext::oneapi::experimental

namespace detail {
using ext::oneapi::experimental::device_global;
template <class T> using innermost_t = std::remove_cv_t<std::remove_all_extents_t<T>>;
template <class T>
inline constexpr std::size_t innermost_count = sizeof(T) / sizeof(innermost_t<T>);
} // namespace detail

} // namespace _V1
} // namespace sycl
