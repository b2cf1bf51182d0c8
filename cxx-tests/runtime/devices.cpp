// Platforms, devices, selectors, contexts, properties and exceptions.
#include "check.hpp"
#include <sycl/sycl.hpp>

#include <sstream>
#include <unordered_set>

using namespace sycl;

namespace {

template <class... Param> void answers(const device &d) { (d.get_info<Param>(), ...); }

void platforms_hold_every_device() {
  std::size_t count = 0;
  std::vector<device> defaults;
  for (const platform &p : platform::get_platforms()) {
    CHECK(!p.get_info<info::platform::name>().empty());
    CHECK(!p.get_info<info::platform::vendor>().empty());
    CHECK(!p.get_info<info::platform::version>().empty());
    CHECK(p.has(aspect::fp64) && !p.has(aspect::emulated));
    CHECK_EQ(p.get_devices(info::device_type::automatic).size(), 1);
    defaults.push_back(p.get_devices(info::device_type::automatic)[0]);
    for (const device &d : p.get_devices()) {
      CHECK(d.get_platform() == p && d.get_backend() == p.get_backend());
      ++count;
    }
  }
  CHECK_EQ(count, device::get_devices().size());
  CHECK(platform() == device().get_platform());
  CHECK(device::get_devices(info::device_type::accelerator).empty());
  CHECK(device::get_devices(info::device_type::automatic) == defaults);
}

void device_queries_agree(const device &d) {
  namespace of = info::device;
  CHECK(d.is_cpu() != d.is_gpu() && !d.is_accelerator());
  CHECK_EQ(d.get_info<of::device_type>() == info::device_type::cpu, d.is_cpu());
  CHECK_EQ(d.get_backend() == backend::ext_olsycl_cpu, d.is_cpu());
  CHECK(!d.get_info<of::name>().empty() && !d.get_info<of::version>().empty());
  CHECK(d.get_info<of::max_compute_units>() >= 1);
  const std::size_t largest_group = d.is_cpu() ? 8192 : 1024;
  CHECK_EQ(d.get_info<of::max_work_group_size>(), largest_group);
  const range<3> sizes = d.get_info<of::max_work_item_sizes<>>();
  CHECK_EQ(sizes[2], largest_group);
  CHECK_EQ(d.get_info<of::max_work_item_sizes<1>>()[0], sizes[2]);
  CHECK_EQ(d.get_info<of::max_work_item_sizes<2>>()[0], sizes[1]);
  const std::size_t narrowest = d.get_info<of::sub_group_sizes>().at(0);
  CHECK_EQ(d.get_info<of::max_num_sub_groups>() * narrowest, largest_group);
  CHECK(d.get_info<of::local_mem_size>() >= 32 * 1024);
  CHECK(d.get_info<of::global_mem_size>() >= d.get_info<of::max_mem_alloc_size>());
  CHECK(d.get_info<of::max_mem_alloc_size>() >= 128 << 20);
  CHECK(d.get_info<of::max_parameter_size>() >= 1024);
  CHECK(d.get_info<of::profiling_timer_resolution>() >= 1);
  CHECK(d.get_info<of::native_vector_width_float>() >=
        d.get_info<of::native_vector_width_double>());
  CHECK_EQ(d.get_info<of::atomic_memory_order_capabilities>().size(), 5);
  CHECK(d.get_info<of::built_in_kernel_ids>().empty());

  const std::vector<aspect> listed = d.get_info<of::aspects>();
  for (int number = 0; number <= static_cast<int>(aspect::usm_system_allocations); ++number)
    CHECK_EQ(d.has(aspect(number)), std::count(listed.begin(), listed.end(), aspect(number)) == 1);
  static_assert(all_devices_have_v<aspect::fp64> && !any_device_has_v<aspect::emulated>);
  CHECK(d.has(aspect::fp64) && d.has(aspect::usm_shared_allocations) && !d.has(aspect::emulated));

  answers<of::vendor_id, of::vendor, of::driver_version, of::backend_version, of::profile,
          of::extensions, of::max_clock_frequency, of::max_work_item_dimensions, of::address_bits,
          of::preferred_vector_width_char, of::preferred_vector_width_long_long, of::half_fp_config,
          of::single_fp_config, of::double_fp_config, of::mem_base_addr_align,
          of::global_mem_cache_type, of::global_mem_cache_size, of::global_mem_cache_line_size,
          of::max_constant_buffer_size, of::max_constant_args, of::local_mem_type,
          of::error_correction_support, of::host_unified_memory, of::is_endian_little,
          of::atomic_fence_scope_capabilities, of::image_support, of::image3d_max_depth,
          of::max_samplers, of::is_available, of::queue_profiling, of::execution_capabilities,
          of::built_in_kernels, of::printf_buffer_size, of::partition_max_sub_devices,
          of::partition_properties, of::partition_affinity_domains, of::partition_type_property,
          of::partition_type_affinity_domain>(d);
  CHECK_THROWS(errc::invalid, d.get_info<of::parent_device>());

  std::ostringstream name;
  name << d.get_backend();
  const bool is_amd = d.get_info<info::device::vendor>() == "AMD";
  const char *gpu_name = is_amd ? "ext_oneapi_hip" : "ext_oneapi_cuda";
  CHECK_EQ(name.str(), d.is_cpu() ? "ext_olsycl_cpu" : gpu_name);
}

void selectors_choose(const device &d) {
  CHECK(device(d.is_cpu() ? cpu_selector_v : gpu_selector_v) == d);
  CHECK(device([](const device &) { return 0; }) == d);
  CHECK(device([calls = 0](const device &) mutable { return ++calls == 1; }) == d);
  CHECK(device(&device::is_gpu) == d);
  CHECK(queue([](const auto &each) { return each.has(aspect::fp64); }).get_device() == d);
  CHECK(device(aspect_selector()) == d && device(aspect_selector<aspect::fp64>()) == d);
  CHECK(device(aspect_selector(aspect::fp16, aspect::fp64)) == d);
  CHECK(device(aspect_selector({aspect::fp64}, {aspect::emulated})) == d);
  CHECK_THROWS(errc::runtime, device(aspect_selector({aspect::fp16}, {aspect::fp64})));
  CHECK_THROWS(errc::runtime, device(aspect_selector(aspect::emulated)));
  CHECK_THROWS(errc::runtime, queue{accelerator_selector_v});
  if (d.is_gpu())
    return;
  std::string message;
  try {
    const queue on_gpu(gpu_selector_v);
  } catch (const exception &refusal) {
    message = refusal.what();
  }
  CHECK(message.find("OLSYCL_GPU_FALLBACK=cpu") != std::string::npos);
}

void contexts_and_queues_know_their_parts(const device &d) {
  const context own(d);
  CHECK(own == context(own) && own != context(d) && own != queue().get_context());
  CHECK(queue().get_context() == queue(d).get_context());
  CHECK(own.get_info<info::context::platform>() == d.get_platform());
  CHECK(context(std::vector{d, d}).get_info<info::context::devices>() == std::vector{d});
  CHECK(context(d.get_platform(), [](exception_list) {}).get_backend() == d.get_backend());
  CHECK_EQ(own.get_info<info::context::atomic_memory_scope_capabilities>().size(), 4);
  CHECK_EQ(own.get_info<info::context::atomic_fence_scope_capabilities>().size(), 5);
  CHECK_THROWS(errc::invalid, context(std::vector<device>()));

  for (const device &other : device::get_devices())
    if (other != d)
      CHECK_THROWS(errc::invalid, queue(context(other), default_selector_v));
  const queue q(own, default_selector_v, {property::queue::in_order()});
  CHECK(q.get_info<info::queue::context>() == own && q.get_info<info::queue::device>() == d);
  CHECK(q.is_in_order() && !queue().is_in_order());
  CHECK(q.has_property<property::queue::in_order>());
  CHECK_THROWS(errc::invalid, q.get_property<property::queue::enable_profiling>());
  CHECK_EQ(std::unordered_set<queue>({q, q, queue()}).size(), 2);
  CHECK_EQ(std::unordered_set<context>({own, own}).size(), 1);
  CHECK_EQ(std::unordered_set<device>({d, device()}).size(), 1);
  CHECK_EQ(std::unordered_set<platform>({d.get_platform(), platform()}).size(), 1);

  static_assert(is_property_v<property::no_init> && !is_property_v<int>);
  static_assert(is_property_of_v<property::queue::in_order, queue>);
  static_assert(is_property_of_v<property::buffer::use_mutex, buffer<int, 2>>);
  static_assert(!is_property_of_v<property::queue::in_order, buffer<int>>);
}

void exceptions_carry_their_parts(const device &d) {
  const exception plain(errc::build, "text");
  CHECK(plain.code() == errc::build && plain.category() == sycl_category());
  CHECK_EQ(std::string(plain.what()), "text");
  CHECK_EQ(std::string(sycl_category().name()), "sycl");
  CHECK_THROWS(errc::invalid, plain.get_context());

  const context where(d);
  const exception placed(where, EINVAL, std::generic_category(), std::string("why"));
  CHECK(placed.get_context() == where && placed.code() == std::errc::invalid_argument);
  CHECK(exception(where, make_error_code(errc::kernel)).has_context());
  CHECK(exception(where, {EINVAL, std::generic_category()}, "why").code() == placed.code());
  static_assert(std::is_nothrow_copy_constructible_v<exception>);
}

struct counted {
  counted(const counted &);
};
struct vouched_for : counted {};

} // namespace

template <> struct sycl::is_device_copyable<vouched_for> : std::true_type {};
static_assert(!is_device_copyable_v<counted> && !is_device_copyable_v<std::pair<int, counted>>);
static_assert(is_device_copyable_v<const vouched_for[2]> && is_device_copyable_v<float4>);
static_assert(is_device_copyable_v<std::tuple<int, std::optional<vouched_for>>>);
static_assert(is_device_copyable_v<std::array<counted, 0>> && is_device_copyable_v<accessor<int>>);

int main() {
  const device d;
  platforms_hold_every_device();
  device_queries_agree(d);
  selectors_choose(d);
  contexts_and_queues_know_their_parts(d);
  exceptions_carry_their_parts(d);
}
