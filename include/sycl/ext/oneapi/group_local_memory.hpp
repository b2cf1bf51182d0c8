// Work-group memory declared inside a kernel, under DPC++'s names. Each call in the source is an
// object of its own, which the whole group must reach together.
#pragma once

#include <sycl/group.hpp>
#include <sycl/multi_ptr.hpp>

#include <new>

namespace sycl {
inline namespace _V1 {
namespace ext::oneapi {

template <class T, int Dimensions>
[[gnu::always_inline]] inline multi_ptr<T, access::address_space::local_space>
group_local_memory_for_overwrite([[maybe_unused]] group<Dimensions> g) {
  static_assert(std::is_trivially_destructible_v<T>, "work-group memory is never destroyed");
  T *const object = sycl::detail::this_item::static_local<T>();
  if constexpr (!std::is_trivially_default_constructible_v<T>) {
    if (sycl::detail::item_rank<Dimensions>().is_first())
      ::new (static_cast<void *>(object)) T;
    group_barrier(g);
  }
  return object;
}

template <class T, int Dimensions, class... Args>
[[gnu::always_inline]] inline multi_ptr<T, access::address_space::local_space>
group_local_memory(group<Dimensions> g, Args &&...args) {
  static_assert(std::is_trivially_destructible_v<T>, "work-group memory is never destroyed");
  T *const object = sycl::detail::this_item::static_local<T>();
  if (sycl::detail::item_rank<Dimensions>().is_first()) {
    if constexpr (std::is_aggregate_v<T>)
      ::new (static_cast<void *>(object)) T{static_cast<Args &&>(args)...};
    else
      ::new (static_cast<void *>(object)) T(static_cast<Args &&>(args)...);
  }
  group_barrier(g);
  return object;
}

} // namespace ext::oneapi
} // namespace _V1
} // namespace sycl
