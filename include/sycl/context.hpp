// Contexts: sets of one platform's devices.
#pragma once

#include <sycl/detail/async_errors.hpp>
#include <sycl/device.hpp>
#include <sycl/properties.hpp>

namespace sycl {
inline namespace _V1 {

class context {
public:
  context() : context(device()) {}
  explicit context(const property_list &properties) : context(device(), properties) {}
  explicit context(const async_handler &on_error, const property_list & = {})
      : context(device(), on_error) {}

  explicit context(const device &member, const property_list & = {})
      : context({&detail::internals::of(member), 1}, nullptr) {}
  explicit context(const device &member, const async_handler &on_error, const property_list & = {})
      : context({&detail::internals::of(member), 1}, detail::reporter_for(on_error).get()) {}

  explicit context(const platform &all, const property_list & = {}) : context(all.get_devices()) {}
  explicit context(const platform &all, const async_handler &on_error, const property_list & = {})
      : context(all.get_devices(), on_error) {}

  explicit context(const std::vector<device> &members, const property_list & = {})
      : context(list_of(members), nullptr) {}
  explicit context(const std::vector<device> &members, const async_handler &on_error,
                   const property_list & = {})
      : context(list_of(members), detail::reporter_for(on_error).get()) {}

  backend get_backend() const noexcept { return first_device().get_backend(); }
  platform get_platform() const { return first_device().get_platform(); }
  bool is_host() const { return false; }

  std::vector<device> get_devices() const {
    const olsycl_device_list list = olsycl_context_devices(impl_.get());
    std::vector<device> members;
    for (std::size_t i = 0; i != list.count; ++i)
      members.push_back(detail::internals::make<device>(list.devices[i]));
    return members;
  }

  template <class Param> typename Param::return_type get_info() const {
    return Param::query(this, *this);
  }
  __OLSYCL_NO_BACKEND_INFO
  __OLSYCL_PROPERTY_INTERFACE(property_list())

  __OLSYCL_REFERENCE_SEMANTICS(context, impl_.get())

  context(detail::internals, detail::shared impl) : impl_(std::move(impl)) {}
  context(olsycl_device_list members, olsycl_callback *on_error) {
    detail::check(olsycl_context_create(members, on_error, impl_.out()));
  }

  // A device is only its pointer.
  static olsycl_device_list list_of(const std::vector<device> &members) {
    return {reinterpret_cast<const olsycl_device *const *>(members.data()), members.size()};
  }

  device first_device() const {
    return detail::internals::make<device>(*olsycl_context_devices(impl_.get()).devices);
  }

  detail::shared impl_;
};

context platform::khr_get_default_context() const {
  return detail::internals::make<context>(detail::shared::retain(olsycl_context_default(impl_)));
}

context platform::ext_oneapi_get_default_context() const { return khr_get_default_context(); }

inline exception::exception(const context &where, std::error_code code, const char *what)
    : exception(code, what) {
  context_ = detail::internals::of(where);
}

inline context exception::get_context() const {
  if (!has_context())
    detail::throw_error(errc::invalid, "get_context: this exception has no context");
  return detail::internals::make<context>(context_);
}

inline property::buffer::context_bound::context_bound(const context &bound)
    : context_(detail::internals::of(bound)) {}

inline context property::buffer::context_bound::get_context() const {
  return detail::internals::make<context>(context_);
}

} // namespace _V1
} // namespace sycl

template <> struct std::hash<sycl::context> : sycl::detail::identity_hash {};
