// What a host task or a native command reaches its queue's native objects through.
#pragma once

#include <sycl/accessor.hpp>
#include <sycl/backend.hpp>

namespace sycl {
inline namespace _V1 {
namespace detail {

inline void check_backend(backend wanted, backend own) {
  if (wanted != own)
    throw_error(
        errc::backend_mismatch,
        ("the object's back end is " + name_of(own) + ", and not " + name_of(wanted)).c_str());
}

// What `get` writes, given these arguments, as a handle of this type.
template <class Native, class Get, class... Args> Native native_from(Get get, Args... args) {
  std::uintptr_t handle = 0;
  check(get(args..., &handle));
  if constexpr (std::is_pointer_v<Native>)
    return reinterpret_cast<Native>(handle);
  else if constexpr (std::is_integral_v<Native>)
    return static_cast<Native>(handle);
  else if constexpr (std::is_same_v<Native, std::vector<CUctx_st *>>)
    return {reinterpret_cast<CUctx_st *>(handle)};
  else
    return {};
}

} // namespace detail

class interop_handle {
public:
  interop_handle() = delete;

  backend get_backend() const noexcept { return backend_; }

  // The start of the accessor's buffer, whatever its offset.
  template <backend Backend, class T, int Dimensions, access_mode Mode, target Target,
            access::placeholder P>
  auto get_native_mem(const accessor<T, Dimensions, Mode, Target, P> &used) const {
    static_assert(Target == target::device || Target == target::constant_buffer,
                  "get_native_mem takes an accessor with target::device");
    using Native = backend_return_t<Backend, buffer<T>>;
    const std::uint64_t handle = detail::internals::of(used).word();
    const auto memory = get<Backend, Native>(olsycl_native_memory, impl_, handle);
    if constexpr (Backend == backend::ext_olsycl_cpu)
      return static_cast<Native>(olsycl_accessor_host_data(handle));
    else
      return memory;
  }

  template <backend Backend> backend_return_t<Backend, queue> get_native_queue() const {
    return get<Backend, backend_return_t<Backend, queue>>([this](std::uintptr_t *stream) {
      *stream = impl_->stream;
      return olsycl_status();
    });
  }

  template <backend Backend> backend_return_t<Backend, device> get_native_device() const {
    return get<Backend, backend_return_t<Backend, device>>(olsycl_native_device, impl_->device);
  }

  template <backend Backend> backend_return_t<Backend, context> get_native_context() const {
    return get<Backend, backend_return_t<Backend, context>>(olsycl_native_context, impl_->device);
  }

private:
  friend handler;
  explicit interop_handle(const olsycl_interop *task)
      : backend_(static_cast<backend>(task->device->backend)), impl_(task) {}

  template <backend Backend, class Native, class... Args> Native get(Args... args) const {
    detail::check_backend(Backend, get_backend());
    return detail::native_from<Native>(args...);
  }

  backend backend_;
  const olsycl_interop *impl_;
};

} // namespace _V1
} // namespace sycl
