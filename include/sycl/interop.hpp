// SYCL's objects as CUDA's or HIP's, and the other way round.
#pragma once

#include <sycl/queue.hpp>

namespace sycl {
inline namespace _V1 {

template <backend Backend, class T> backend_return_t<Backend, T> get_native(const T &object) {
  using Native = backend_return_t<Backend, T>;
  using detail::internals, detail::native_from;
  if constexpr (std::is_same_v<T, platform>) {
    Native members;
    for (const device &each : object.get_devices())
      members.push_back(get_native<Backend>(each));
    return members;
  } else {
    detail::check_backend(Backend, object.get_backend());
    if constexpr (std::is_same_v<T, device>)
      return native_from<Native>(olsycl_native_device, internals::of(object));
    else if constexpr (std::is_same_v<T, context>)
      return native_from<Native>(olsycl_native_context,
                                 *olsycl_context_devices(internals::of(object).get()).devices);
    else if constexpr (std::is_same_v<T, queue>)
      return native_from<Native>(olsycl_native_stream, internals::of(object).get());
    else if constexpr (std::is_same_v<T, event>)
      return native_from<Native>(olsycl_native_event, internals::raw(object));
    else
      return {};
  }
}

template <backend Backend, class T, int Dimensions, class Allocator>
void get_native(const buffer<T, Dimensions, Allocator> &) {
  static_assert(detail::unsupported<Backend>,
                "a buffer has native memory only in a task; use interop_handle::get_native_mem");
}

namespace detail {

// The device of this back end that `is_wanted`.
template <class Test> device find_device(backend owner, const char *otherwise, Test is_wanted) {
  for (const device &each : device::get_devices())
    if (each.get_backend() == owner && is_wanted(each))
      return each;
  throw_error(errc::invalid, otherwise);
}

} // namespace detail

template <backend Backend> device make_device(const backend_input_t<Backend, device> &native) {
  return detail::find_device(
      Backend, "make_device: olsycl has no such device",
      [&](const device &each) { return get_native<Backend>(each) == native; });
}

template <backend Backend>
platform make_platform(const backend_input_t<Backend, platform> &native) {
  return make_device<Backend>(native.empty() ? -1 : native[0]).get_platform();
}

template <backend Backend>
context make_context(const backend_input_t<Backend, context> &native,
                     const async_handler &on_error = {}) {
  const auto has_it = [&](const device &each) {
    using Native = backend_input_t<Backend, context>;
    return detail::native_from<Native>(olsycl_native_context, detail::internals::of(each)) ==
           native;
  };
  return context(
      detail::find_device(Backend, "make_context: it is no device's primary context", has_it),
      on_error);
}

template <backend Backend>
queue make_queue(const backend_input_t<Backend, queue> &native, const context &owner,
                 const async_handler &on_error = {}) {
  detail::check_backend(Backend, owner.get_backend());
  detail::shared made;
  detail::check(olsycl_queue_from_native(detail::internals::of(owner).get(),
                                         reinterpret_cast<std::uintptr_t>(native),
                                         detail::reporter_for(on_error).get(), made.out()));
  return detail::internals::make<queue>(std::move(made));
}

template <backend Backend>
event make_event(const backend_input_t<Backend, event> &native, const context &owner) {
  detail::check_backend(Backend, owner.get_backend());
  olsycl_event made{};
  detail::check(olsycl_event_from_native(detail::internals::of(owner).get(),
                                         reinterpret_cast<std::uintptr_t>(native), &made));
  return detail::internals::make<event>(made);
}

// No back end has these, and using one says so.
template <backend Backend, bundle_state State, class... Args>
backend_return_t<Backend, kernel_bundle<State>> make_kernel_bundle(const Args &...);
template <backend Backend, class... Args>
backend_return_t<Backend, kernel> make_kernel(const Args &...);
template <backend Backend, class T, int Dimensions = 1, class... Args>
backend_return_t<Backend, T> make_buffer(const Args &...);
template <backend Backend, int Dimensions = 1, class... Args>
backend_return_t<Backend, void> make_sampled_image(const Args &...);
template <backend Backend, int Dimensions = 1, class... Args>
backend_return_t<Backend, void> make_unsampled_image(const Args &...);

} // namespace _V1
} // namespace sycl
