// Values that a submit fixes for its kernel.
#pragma once

#include <sycl/detail/device_builtins.hpp>
#include <sycl/detail/kernel_desc.hpp>
#include <sycl/detail/shared.hpp>

#include <cstdint>
#include <type_traits>

namespace sycl {
inline namespace _V1 {

template <class T> class __OLSYCL_DPCPP_TYPE(specialization_id) specialization_id {
public:
  using value_type = T;

  template <class... Args, std::enable_if_t<std::is_constructible_v<T, Args...>, int> = 0>
  explicit constexpr specialization_id(Args &&...args) : impl_(static_cast<Args &&>(args)...) {}
  // An aggregate's members. They are no longer constants here, so braces would refuse to narrow.
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wc++11-narrowing"
#pragma clang diagnostic ignored "-Wmissing-braces"
  template <
      class... Args,
      std::enable_if_t<!std::is_constructible_v<T, Args...> && std::is_aggregate_v<T>, int> = 0>
  explicit constexpr specialization_id(Args &&...args) : impl_{static_cast<Args &&>(args)...} {}
#pragma clang diagnostic pop
  specialization_id(const specialization_id &) = delete;
  specialization_id(specialization_id &&) = delete;
  specialization_id &operator=(const specialization_id &) = delete;
  specialization_id &operator=(specialization_id &&) = delete;

private:
  friend detail::internals;
  T impl_;
};

namespace detail {

template <auto &Id>
using spec_constant_type = typename std::remove_reference_t<decltype(Id)>::value_type;

template <auto &Id> struct spec_constant_name;

// An integration footer specialises this. Without one, the ID is the constant's stable name.
template <auto &Id> const char *get_spec_constant_symbolic_ID_impl() {
  return SpecConstantInfo<spec_constant_name<Id>>::getName();
}

// A function template is instantiated at the end of the translation unit, after any footer.
template <auto &Id> const char *get_spec_constant_symbolic_ID() {
  return get_spec_constant_symbolic_ID_impl<Id>();
}

} // namespace detail

class kernel_handler {
public:
  template <auto &Id> detail::spec_constant_type<Id> get_specialization_constant() const {
    detail::spec_constant_type<Id> value = detail::internals::of(Id);
#ifdef __SYCL_DEVICE_ONLY__
#ifdef __OLSYCL_DPCPP_DEVICE
    const char *const name = __builtin_sycl_unique_stable_id(Id);
#else
    constexpr const char *name =
        detail::SpecConstantInfo<detail::spec_constant_name<Id>>::getName();
#endif
    const auto *slot =
        static_cast<const std::uint64_t *>(__olsycl_spec_constant(name, sizeof value));
    if (slot[0] != 0)
      __builtin_memcpy(static_cast<void *>(&value), slot + 1, sizeof value);
#endif
    return value;
  }

private:
  friend detail::internals;
  explicit constexpr kernel_handler(detail::internals) {}
};

} // namespace _V1
} // namespace sycl
