// sycl_ext_intel_device_info: queries that only devices with the matching aspect answer.
#pragma once

#include <sycl/info.hpp>

#include <array>

namespace sycl {
inline namespace _V1 {
namespace detail {

inline void require_aspect(const olsycl_device &of, aspect needed, const char *otherwise) {
  if ((of.aspects & aspect_bit(needed)) == 0)
    throw_error(errc::feature_not_supported, otherwise);
}

inline std::uint64_t free_memory_of(const olsycl_device &of) {
  std::uint64_t bytes = 0;
  check(olsycl_device_free_memory(&of, &bytes));
  return bytes;
}

using uuid_type = std::array<unsigned char, 16>;

} // namespace detail

#define __OLSYCL_OPTIONAL(name, needs, type, ...)                                                  \
  __OLSYCL_INFO(                                                                                   \
      name, type,                                                                                  \
      (sycl::detail::require_aspect(of, aspect::ext_intel_##needs,                                 \
                                    "get_info: the device lacks aspect::ext_intel_" #needs),       \
       Result(__VA_ARGS__)))

// `of` is an olsycl_device.
namespace ext::intel::info::device {
using __olsycl_subject = sycl::device;

__OLSYCL_INFO(free_memory, std::uint64_t, sycl::detail::free_memory_of(of));
__OLSYCL_INFO(max_compute_queue_indices, int, 1);
__OLSYCL_OPTIONAL(uuid, device_info_uuid, sycl::detail::uuid_type,
                  __builtin_bit_cast(Result, of.uuid));
__OLSYCL_OPTIONAL(pci_address, pci_address, std::string, of.pci_address);
__OLSYCL_OPTIONAL(device_id, device_id, std::uint32_t, of.model_id);
__OLSYCL_OPTIONAL(memory_clock_rate, memory_clock_rate, std::uint32_t, of.memory_clock_mhz);
__OLSYCL_OPTIONAL(memory_bus_width, memory_bus_width, std::uint32_t, of.memory_bus_bits);
// In bytes a second, at two transfers a cycle.
__OLSYCL_OPTIONAL(max_mem_bandwidth, max_mem_bandwidth, std::uint64_t,
                  2'000'000 * of.memory_clock_mhz * of.memory_bus_bits / 8);

// Only Intel's GPUs have these.
__OLSYCL_OPTIONAL(gpu_eu_count, gpu_eu_count, std::uint32_t, );
__OLSYCL_OPTIONAL(gpu_eu_simd_width, gpu_eu_simd_width, std::uint32_t, );
__OLSYCL_OPTIONAL(gpu_slices, gpu_slices, std::uint32_t, );
__OLSYCL_OPTIONAL(gpu_subslices_per_slice, gpu_subslices_per_slice, std::uint32_t, );
__OLSYCL_OPTIONAL(gpu_eu_count_per_subslice, gpu_eu_count_per_subslice, std::uint32_t, );
__OLSYCL_OPTIONAL(gpu_hw_threads_per_eu, gpu_hw_threads_per_eu, std::uint32_t, );
} // namespace ext::intel::info::device

#undef __OLSYCL_OPTIONAL

// The names of the extension's first versions.
namespace info::device {
using ext_intel_pci_address = ext::intel::info::device::pci_address;
using ext_intel_max_mem_bandwidth = ext::intel::info::device::max_mem_bandwidth;
using ext_intel_gpu_eu_count = ext::intel::info::device::gpu_eu_count;
using ext_intel_gpu_eu_simd_width = ext::intel::info::device::gpu_eu_simd_width;
using ext_intel_gpu_slices = ext::intel::info::device::gpu_slices;
using ext_intel_gpu_subslices_per_slice = ext::intel::info::device::gpu_subslices_per_slice;
using ext_intel_gpu_eu_count_per_subslice = ext::intel::info::device::gpu_eu_count_per_subslice;
using ext_intel_gpu_hw_threads_per_eu = ext::intel::info::device::gpu_hw_threads_per_eu;
using ext_intel_device_info_uuid = ext::intel::info::device::uuid;
} // namespace info::device

} // namespace _V1
} // namespace sycl
