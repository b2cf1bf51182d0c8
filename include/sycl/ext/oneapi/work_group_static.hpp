// sycl_ext_oneapi_work_group_static: a variable that each work-group has one of. olsycl++'s plug-in
// finds this class by name, and moves its objects to work-group memory.
#pragma once

#include <sycl/detail/defines_elementary.hpp>

#include <type_traits>

namespace sycl {
inline namespace _V1 {
namespace ext::oneapi::experimental {

template <class T> class work_group_static final {
  static_assert(std::is_trivially_default_constructible_v<T> && std::is_trivially_destructible_v<T>,
                "a work_group_static is never constructed or destroyed");
#ifdef __OLSYCL_DPCPP_DEVICE
  static_assert(sizeof(T) == 0, "work_group_static needs olsycl's own device compiler");
#endif

public:
  work_group_static() = default;
  work_group_static(const work_group_static &) = delete;
  work_group_static &operator=(const work_group_static &) = delete;

  operator T &() const noexcept { return storage_; }
  T *operator&() const noexcept { return __builtin_addressof(storage_); }

  template <class U = T, std::enable_if_t<!std::is_array_v<U>, int> = 0>
  const work_group_static &operator=(const T &value) const noexcept {
    storage_ = value;
    return *this;
  }

private:
  mutable T storage_;
};

} // namespace ext::oneapi::experimental
} // namespace _V1
} // namespace sycl
