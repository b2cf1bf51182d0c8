// The optional features of devices.
#pragma once

#include <sycl/detail/defines_elementary.hpp>

#include <type_traits>

namespace sycl {
inline namespace _V1 {

enum class __OLSYCL_DPCPP_TYPE(aspect) aspect {
#define __SYCL_ASPECT(name, number) name = (number),
#include <sycl/info/aspects.def>
#undef __SYCL_ASPECT
};

namespace detail {
// An aspect's bit in a device's mask. Those that no device can have share one that is never set.
constexpr unsigned long long aspect_bit(aspect which) {
  return 1ULL << (static_cast<unsigned>(which) < 63 ? static_cast<unsigned>(which) : 63);
}
} // namespace detail

template <aspect A>
struct any_device_has
    : std::bool_constant<(A != aspect::accelerator && A != aspect::custom &&
                          A != aspect::emulated && A != aspect::ext_oneapi_graph &&
                          A <= aspect::ext_oneapi_chunk)> {};

template <aspect A>
struct all_devices_have
    : std::bool_constant<
          A == aspect::fp16 || A == aspect::fp64 || A == aspect::atomic64 || A == aspect::image ||
          A == aspect::online_compiler || A == aspect::online_linker ||
          A == aspect::queue_profiling || A == aspect::usm_device_allocations ||
          A == aspect::usm_host_allocations || A == aspect::usm_shared_allocations ||
          A == aspect::ext_oneapi_limited_graph || A == aspect::ext_intel_free_memory ||
          (A >= aspect::ext_oneapi_native_assert && A <= aspect::ext_oneapi_chunk)> {};

template <aspect A> inline constexpr bool any_device_has_v = any_device_has<A>::value;
template <aspect A> inline constexpr bool all_devices_have_v = all_devices_have<A>::value;

} // namespace _V1
} // namespace sycl
