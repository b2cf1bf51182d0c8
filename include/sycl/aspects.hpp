// The optional features of devices.
#pragma once

#include <sycl/detail/defines_elementary.hpp>

#include <type_traits>

namespace sycl {
inline namespace _V1 {

// Device images store these numbers.
enum class __OLSYCL_DPCPP_TYPE(aspect) aspect {
  cpu,
  gpu,
  accelerator,
  custom,
  emulated,
  host_debuggable,
  fp16,
  fp64,
  atomic64,
  image,
  online_compiler,
  online_linker,
  queue_profiling,
  usm_device_allocations,
  usm_host_allocations,
  usm_atomic_host_allocations,
  usm_shared_allocations,
  usm_atomic_shared_allocations,
  usm_system_allocations,
  ext_oneapi_limited_graph,
  ext_oneapi_graph,
};

template <aspect A>
struct any_device_has
    : std::bool_constant<A != aspect::accelerator && A != aspect::custom && A != aspect::emulated &&
                         A != aspect::image && A != aspect::ext_oneapi_graph> {};

template <aspect A>
struct all_devices_have
    : std::bool_constant<A == aspect::fp16 || A == aspect::fp64 || A == aspect::atomic64 ||
                         A == aspect::online_compiler || A == aspect::online_linker ||
                         A == aspect::queue_profiling || A == aspect::usm_device_allocations ||
                         A == aspect::usm_host_allocations || A == aspect::usm_shared_allocations ||
                         A == aspect::ext_oneapi_limited_graph> {};

template <aspect A> inline constexpr bool any_device_has_v = any_device_has<A>::value;
template <aspect A> inline constexpr bool all_devices_have_v = all_devices_have<A>::value;

} // namespace _V1
} // namespace sycl
