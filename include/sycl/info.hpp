// The descriptors that `get_info` takes, each with the expression that answers it.
#pragma once

#include <sycl/aspects.hpp>
#include <sycl/exception.hpp>
#include <sycl/index_space.hpp>
#include <sycl/memory_enums.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace sycl {
inline namespace _V1 {
namespace info {

enum class device_type { cpu, gpu, accelerator, custom, automatic, host, all };

enum class partition_property {
  no_partition,
  partition_equally,
  partition_by_counts,
  partition_by_affinity_domain,
};

enum class partition_affinity_domain {
  not_applicable,
  numa,
  L4_cache,
  L3_cache,
  L2_cache,
  L1_cache,
  next_partitionable,
};

enum class local_mem_type { none, local, global };

enum class fp_config {
  denorm,
  inf_nan,
  round_to_nearest,
  round_to_zero,
  round_to_inf,
  fma,
  correctly_rounded_divide_sqrt,
  soft_float,
};

enum class global_mem_cache_type { none, read_only, read_write };

enum class execution_capability { exec_kernel, exec_native_kernel };

enum class event_command_status { submitted, running, complete, ext_oneapi_unknown };

} // namespace info

namespace detail {

// For each bit that is set, lowest first, `convert` of its position.
template <class T, class Convert> std::vector<T> set_bits(std::uint64_t bits, Convert convert) {
  std::vector<T> values;
  for (; bits != 0; bits &= bits - 1)
    values.push_back(convert(__builtin_ctzll(bits)));
  return values;
}

template <int Dimensions, class Result = range<Dimensions>>
Result from_x_first(const std::uint64_t (&sizes)[3]) {
  Result result;
  for (int d = 0; d < Dimensions; ++d)
    result[d] = sizes[Dimensions - 1 - d];
  return result;
}

// Programs keep these counts in an `int`, which DPC++'s always fit. A launch may have more groups.
template <int Dimensions> id<Dimensions> group_count_limits(const std::uint64_t (&counts)[3]) {
  auto limits = from_x_first<Dimensions, id<Dimensions>>(counts);
  for (int d = 0; d < Dimensions; ++d)
    limits[d] = limits[d] < INT32_MAX ? limits[d] : INT32_MAX;
  return limits;
}

// A vector has from 1 to 16 elements.
constexpr std::uint64_t vector_width(std::uint64_t vector_bytes, std::uint64_t element_bytes) {
  const std::uint64_t count = vector_bytes / element_bytes;
  return count < 1 ? 1 : count > 16 ? 16 : count;
}

inline const olsycl_device *parent_of(const olsycl_device &part) {
  if (!part.parent)
    throw_error(errc::invalid, "parent_device: this is not a sub-device");
  return part.parent;
}

// A bit for each info::partition_affinity_domain that divides the device.
inline std::uint64_t domain_bits(const olsycl_device &whole) {
  const std::uint64_t bits = olsycl_device_affinity_domains(&whole);
  return bits ? bits | 1 << int(info::partition_affinity_domain::next_partitionable) : 0;
}

// The same for each info::partition_property.
inline std::uint64_t partition_bits(const olsycl_device &whole) {
  if (!whole.is_cpu || whole.compute_units < 2)
    return 0;
  return domain_bits(whole) ? 0b1110 : 0b0110;
}

// Stands for any answer to a query that has none.
template <class T> struct no_answer {
  explicit no_answer(const char *why) { throw_error(errc::invalid, why); }
  template <class Answer> operator Answer() const { __builtin_unreachable(); }
};

} // namespace detail

// `query` is a template so that only the descriptors in use are compiled. Its first parameter
// keeps one class's descriptors from another's `get_info`.
#define __OLSYCL_INFO(name, type, ...)                                                             \
  struct name {                                                                                    \
    using return_type = type;                                                                      \
    template <class Of, class Result = return_type>                                                \
    static Result query(const __olsycl_subject *, [[maybe_unused]] const Of &of) {                 \
      return __VA_ARGS__;                                                                          \
    }                                                                                              \
  }
#define __OLSYCL_COUNT(name, value)                                                                \
  __OLSYCL_INFO(name, std::uint32_t, static_cast<std::uint32_t>(value))
#define __OLSYCL_VECTOR_WIDTHS(type, bytes)                                                        \
  __OLSYCL_COUNT(preferred_vector_width_##type, detail::vector_width(of.vector_bytes, bytes));     \
  __OLSYCL_COUNT(native_vector_width_##type, detail::vector_width(of.vector_bytes, bytes))
#define __OLSYCL_MEMORY_MODEL(kind, ...)                                                           \
  __OLSYCL_INFO(atomic_##kind##_order_capabilities, std::vector<memory_order>,                     \
                {memory_order::relaxed, memory_order::acquire, memory_order::release,              \
                 memory_order::acq_rel, memory_order::seq_cst});                                   \
  __OLSYCL_INFO(atomic_##kind##_scope_capabilities, std::vector<memory_scope>,                     \
                {__VA_ARGS__ memory_scope::sub_group, memory_scope::work_group,                    \
                 memory_scope::device, memory_scope::system})
#define __OLSYCL_FP_CONFIG(name, ...)                                                              \
  __OLSYCL_INFO(name, std::vector<fp_config>,                                                      \
                {fp_config::denorm, fp_config::inf_nan, fp_config::round_to_nearest,               \
                 fp_config::fma, __VA_ARGS__})

// `of` is an olsycl_device.
namespace info::platform {
using __olsycl_subject = sycl::platform;
__OLSYCL_INFO(name, std::string, of.platform_name);
__OLSYCL_INFO(vendor, std::string, of.platform_vendor);
__OLSYCL_INFO(version, std::string, of.platform_version);
__OLSYCL_INFO(profile, std::string, "FULL_PROFILE");
__OLSYCL_INFO(extensions, std::vector<std::string>, {});
} // namespace info::platform

// `of` is an olsycl_device.
namespace info::device {
using __olsycl_subject = sycl::device;

__OLSYCL_INFO(device_type, info::device_type, of.is_cpu ? Result::cpu : Result::gpu);
__OLSYCL_INFO(name, std::string, of.name);
__OLSYCL_INFO(vendor, std::string, of.vendor);
__OLSYCL_COUNT(vendor_id, of.vendor_id);
__OLSYCL_INFO(version, std::string, of.version);
__OLSYCL_INFO(driver_version, std::string, of.driver_version);
__OLSYCL_INFO(backend_version, std::string, of.platform_version);
__OLSYCL_INFO(profile, std::string, "FULL_PROFILE");
__OLSYCL_INFO(platform, sycl::platform, detail::internals::make<Result>(&of));
__OLSYCL_INFO(aspects, std::vector<aspect>,
              detail::set_bits<aspect>(of.aspects, [](int bit) { return aspect(bit); }));
__OLSYCL_INFO(extensions, std::vector<std::string>, {});

__OLSYCL_COUNT(max_compute_units, of.compute_units);
__OLSYCL_COUNT(max_clock_frequency, of.clock_mhz);
__OLSYCL_COUNT(max_work_item_dimensions, 3);
template <int Dimensions = 3>
__OLSYCL_INFO(max_work_item_sizes, range<Dimensions>,
              detail::from_x_first<Dimensions>(of.max_group_sizes));
__OLSYCL_INFO(max_work_group_size, std::size_t, of.max_group_size);
__OLSYCL_COUNT(max_num_sub_groups, of.max_group_size >> __builtin_ctzll(of.sub_group_sizes));
__OLSYCL_INFO(sub_group_sizes, std::vector<std::size_t>,
              detail::set_bits<std::size_t>(of.sub_group_sizes,
                                            [](int bit) { return std::size_t{1} << bit; }));
__OLSYCL_INFO(sub_group_independent_forward_progress, bool, false);
__OLSYCL_INFO(max_parameter_size, std::size_t, of.max_argument_bytes);

__OLSYCL_VECTOR_WIDTHS(char, 1);
__OLSYCL_VECTOR_WIDTHS(short, 2);
__OLSYCL_VECTOR_WIDTHS(int, 4);
__OLSYCL_VECTOR_WIDTHS(long, 8);
__OLSYCL_VECTOR_WIDTHS(long_long, 8);
__OLSYCL_VECTOR_WIDTHS(half, 2);
__OLSYCL_VECTOR_WIDTHS(float, 4);
__OLSYCL_VECTOR_WIDTHS(double, 8);
__OLSYCL_FP_CONFIG(half_fp_config, );
__OLSYCL_FP_CONFIG(single_fp_config, fp_config::correctly_rounded_divide_sqrt);
__OLSYCL_FP_CONFIG(double_fp_config, fp_config::round_to_zero, fp_config::round_to_inf);

__OLSYCL_COUNT(address_bits, 64);
__OLSYCL_COUNT(mem_base_addr_align, 1024);
__OLSYCL_INFO(max_mem_alloc_size, std::uint64_t, of.max_allocation_bytes);
__OLSYCL_INFO(global_mem_size, std::uint64_t, of.memory_bytes);
__OLSYCL_INFO(global_mem_cache_type, info::global_mem_cache_type, Result::read_write);
__OLSYCL_INFO(global_mem_cache_size, std::uint64_t, of.cache_bytes);
__OLSYCL_COUNT(global_mem_cache_line_size, of.cache_line_bytes);
// A constant buffer is an ordinary one.
__OLSYCL_INFO(max_constant_buffer_size, std::uint64_t, of.max_allocation_bytes);
__OLSYCL_COUNT(max_constant_args, of.max_argument_bytes / 32);
__OLSYCL_INFO(local_mem_type, info::local_mem_type, of.is_cpu ? Result::global : Result::local);
__OLSYCL_INFO(local_mem_size, std::uint64_t, of.local_memory_bytes);
__OLSYCL_INFO(error_correction_support, bool, of.corrects_errors != 0);
__OLSYCL_INFO(host_unified_memory, bool, of.is_cpu != 0);
__OLSYCL_INFO(is_endian_little, bool, true);
__OLSYCL_MEMORY_MODEL(memory, );
__OLSYCL_MEMORY_MODEL(fence, memory_scope::work_item, );

// An image is one argument of 24 bytes, and a sampler one of 8.
__OLSYCL_INFO(image_support, bool, true);
__OLSYCL_COUNT(max_read_image_args, 128);
__OLSYCL_COUNT(max_write_image_args, 16);
__OLSYCL_COUNT(max_samplers, 32);
__OLSYCL_INFO(image2d_max_width, std::size_t, 32768);
__OLSYCL_INFO(image2d_max_height, std::size_t, 32768);
__OLSYCL_INFO(image3d_max_width, std::size_t, 8192);
__OLSYCL_INFO(image3d_max_height, std::size_t, 8192);
__OLSYCL_INFO(image3d_max_depth, std::size_t, 8192);
__OLSYCL_INFO(image_max_buffer_size, std::size_t, std::size_t{1} << 27);
__OLSYCL_INFO(image_max_array_size, std::size_t, 0);

__OLSYCL_INFO(is_available, bool, true);
__OLSYCL_INFO(is_compiler_available, bool, true);
__OLSYCL_INFO(is_linker_available, bool, true);
__OLSYCL_INFO(queue_profiling, bool, true);
__OLSYCL_INFO(profiling_timer_resolution, std::size_t, of.timer_resolution_ns);
__OLSYCL_INFO(execution_capabilities, std::vector<execution_capability>,
              {execution_capability::exec_kernel});
__OLSYCL_INFO(built_in_kernels, std::vector<std::string>, {});
__OLSYCL_INFO(built_in_kernel_ids, std::vector<kernel_id>, Result());
__OLSYCL_INFO(printf_buffer_size, std::size_t, std::size_t{1} << 20);
__OLSYCL_INFO(preferred_interop_user_sync, bool, true);

__OLSYCL_INFO(parent_device, sycl::device, detail::internals::make<Result>(detail::parent_of(of)));
__OLSYCL_COUNT(partition_max_sub_devices, of.is_cpu &&of.compute_units > 1 ? of.compute_units : 0);
__OLSYCL_INFO(partition_properties, std::vector<partition_property>,
              detail::set_bits<partition_property>(detail::partition_bits(of), [](int bit) {
                return partition_property(bit);
              }));
__OLSYCL_INFO(partition_affinity_domains, std::vector<partition_affinity_domain>,
              detail::set_bits<partition_affinity_domain>(detail::domain_bits(of), [](int bit) {
                return partition_affinity_domain(bit);
              }));
__OLSYCL_INFO(partition_type_property, partition_property, Result(of.partition_property));
__OLSYCL_INFO(partition_type_affinity_domain, partition_affinity_domain,
              Result(of.partition_domain));

// From SYCL 1.2.1, or DPC++'s own. As in OpenCL, a device that is no sub-device has one reference.
__OLSYCL_COUNT(reference_count, 1);
__OLSYCL_INFO(opencl_c_version, std::string, {});
#define __OLSYCL_ASPECT(name) __OLSYCL_INFO(name, bool, (of.aspects >> int(aspect::name) & 1) != 0)
__OLSYCL_ASPECT(atomic64);
__OLSYCL_ASPECT(usm_device_allocations);
__OLSYCL_ASPECT(usm_host_allocations);
__OLSYCL_ASPECT(usm_shared_allocations);
__OLSYCL_ASPECT(usm_system_allocations);
#undef __OLSYCL_ASPECT
} // namespace info::device

namespace ext::oneapi::info::device {
using __olsycl_subject = sycl::device;
__OLSYCL_INFO(num_compute_units, std::size_t, of.compute_units);
} // namespace ext::oneapi::info::device

namespace ext::oneapi::experimental::info::device {
using __olsycl_subject = sycl::device;
__OLSYCL_INFO(max_global_work_groups, std::size_t,
              sycl::detail::group_count_limits<1>(of.max_group_counts)[0]);
template <int Dimensions>
__OLSYCL_INFO(max_work_groups, id<Dimensions>,
              sycl::detail::group_count_limits<Dimensions>(of.max_group_counts));
} // namespace ext::oneapi::experimental::info::device

// `of` is the context.
namespace info::context {
using __olsycl_subject = sycl::context;
__OLSYCL_INFO(platform, sycl::platform, of.get_platform());
__OLSYCL_INFO(devices, std::vector<sycl::device>, of.get_devices());
__OLSYCL_MEMORY_MODEL(memory, );
__OLSYCL_MEMORY_MODEL(fence, memory_scope::work_item, );
__OLSYCL_COUNT(reference_count, detail::internals::of(of).owners());
} // namespace info::context

// `of` is the queue.
namespace info::queue {
using __olsycl_subject = sycl::queue;
__OLSYCL_INFO(context, sycl::context, of.get_context());
__OLSYCL_INFO(device, sycl::device, of.get_device());
__OLSYCL_COUNT(reference_count, detail::internals::of(of).owners());
} // namespace info::queue

namespace detail {
inline int status_of(olsycl_event command) {
  const int status = olsycl_event_status(command);
  if (status < 0)
    throw_error(errc::invalid, "a command that was only recorded to a graph has no status");
  return status;
}

template <int Moment> struct time_of {
  using return_type = std::uint64_t;
  static constexpr int moment = Moment;
};
} // namespace detail

// `of` is an olsycl_event.
namespace info::event {
using __olsycl_subject = sycl::event;
__OLSYCL_INFO(command_execution_status, event_command_status, Result(detail::status_of(of)));
} // namespace info::event

namespace info::event_profiling {
struct command_submit : detail::time_of<0> {};
struct command_start : detail::time_of<1> {};
struct command_end : detail::time_of<2> {};
} // namespace info::event_profiling

// `of` is the runtime's kernel ID.
namespace info::kernel {
using __olsycl_subject = sycl::kernel;
__OLSYCL_INFO(num_args, std::uint32_t,
              detail::no_answer<Of>("num_args is only for built-in and interoperability kernels"));
__OLSYCL_INFO(attributes, std::string, olsycl_kernel_id_attributes(of));
} // namespace info::kernel

// `of` is an olsycl_kernel_info.
namespace info::kernel_device_specific {
using __olsycl_subject = olsycl_kernel_info;
__OLSYCL_INFO(global_work_size, range<3>,
              detail::no_answer<Of>("global_work_size is only for built-in kernels"));
__OLSYCL_INFO(work_group_size, std::size_t, of.max_group_size);
__OLSYCL_INFO(compile_work_group_size, range<3>, detail::from_x_first<3>(of.required_group_size));
__OLSYCL_INFO(preferred_work_group_size_multiple, std::size_t,
              of.sub_group_size < of.max_group_size ? of.sub_group_size : of.max_group_size);
__OLSYCL_INFO(private_mem_size, std::size_t, of.private_bytes);
__OLSYCL_COUNT(max_num_sub_groups, (of.max_group_size + of.sub_group_size - 1) / of.sub_group_size);
__OLSYCL_COUNT(compile_num_sub_groups, 0);
__OLSYCL_COUNT(max_sub_group_size, of.sub_group_size);
__OLSYCL_COUNT(compile_sub_group_size, of.required_sub_group_size);
} // namespace info::kernel_device_specific

#undef __OLSYCL_FP_CONFIG
#undef __OLSYCL_MEMORY_MODEL
#undef __OLSYCL_VECTOR_WIDTHS
#undef __OLSYCL_COUNT

} // namespace _V1
} // namespace sycl
