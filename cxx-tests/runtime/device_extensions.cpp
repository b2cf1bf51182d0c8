// A device's architecture, its peers, and the queries that depend on aspects.
#include <sycl/sycl.hpp>

#include "check.hpp"

namespace ex = sycl::ext::oneapi::experimental;
namespace query = sycl::ext::intel::info::device;
using ex::arch_category, ex::architecture, sycl::aspect;

namespace {

void host_and_kernel_agree_on_the_architecture(sycl::queue &q) {
  const sycl::device device = q.get_device();
  const architecture own = device.get_info<ex::info::device::architecture>();
  const bool is_nvidia = device.get_backend() == sycl::backend::ext_oneapi_cuda;
  const bool is_amd = device.get_backend() == sycl::backend::ext_oneapi_hip;
  CHECK(device.ext_oneapi_architecture_is(own));
  CHECK_EQ(device.ext_oneapi_architecture_is(arch_category::nvidia_gpu), is_nvidia);
  CHECK_EQ(device.ext_oneapi_architecture_is(arch_category::amd_gpu), is_amd);
  CHECK(!device.ext_oneapi_architecture_is(arch_category::intel_gpu));
  if (check::is_simulated())
    CHECK_EQ(own, architecture::nvidia_gpu_sm_90);
#ifdef __x86_64__
  CHECK_EQ(own == architecture::x86_64, device.is_cpu());
#endif

  int *const taken = sycl::malloc_shared<int>(2, q);
  q.single_task([=] {
     taken[0] = taken[1] = 0;
     ex::if_architecture_is<architecture::intel_gpu_pvc, architecture::x86_64>([&] { *taken += 1; })
         .else_if_architecture_is_ge<architecture::nvidia_gpu_sm_70>([&] { *taken += 2; })
         .else_if_architecture_is<arch_category::nvidia_gpu>([&] { *taken += 4; })
         .else_if_architecture_is_between<architecture::amd_gpu_gfx700,
                                          architecture::amd_gpu_gfx1201>([&] { *taken += 8; })
         .otherwise([&] { *taken += 16; });
     ex::if_architecture_is_lt<architecture::amd_gpu_gfx700>([&] { taken[1] = 1; });
   }).wait();
  // The GPU bundle's code is finished for sm_70, whichever GPU runs it.
  const int on_nvidia = own >= architecture::nvidia_gpu_sm_70 ? 2 : 4;
  CHECK_EQ(taken[0], own == architecture::x86_64 ? 1 : is_nvidia ? on_nvidia : is_amd ? 8 : 16);
  CHECK_EQ(taken[1], 0);
  sycl::free(taken, q);
}

template <class Query> void is_answered_only_with(const sycl::device &device, aspect needed) {
  if (device.has(needed))
    CHECK(device.get_info<Query>() != typename Query::return_type());
  else
    CHECK_THROWS(sycl::errc::feature_not_supported, device.get_info<Query>());
}

void queries_follow_aspects(sycl::queue &q) {
  const sycl::device device = q.get_device();
  is_answered_only_with<query::uuid>(device, aspect::ext_intel_device_info_uuid);
  is_answered_only_with<query::pci_address>(device, aspect::ext_intel_pci_address);
  // Programs ask for it without testing its aspect. It is 0 where the system does not say.
  CHECK(device.has(aspect::ext_intel_device_id));
#ifdef __x86_64__
  CHECK(device.get_info<query::device_id>() != 0 || device.is_gpu());
#endif
  is_answered_only_with<query::memory_clock_rate>(device, aspect::ext_intel_memory_clock_rate);
  is_answered_only_with<query::memory_bus_width>(device, aspect::ext_intel_memory_bus_width);
  is_answered_only_with<query::max_mem_bandwidth>(device, aspect::ext_intel_max_mem_bandwidth);
  is_answered_only_with<query::gpu_eu_count>(device, aspect::ext_intel_gpu_eu_count);
  CHECK_EQ(device.has(aspect::ext_intel_pci_address), device.is_gpu());
  CHECK(!device.has(aspect::ext_intel_matrix) && !sycl::any_device_has_v<aspect::ext_intel_esimd>);
  CHECK(sycl::aspect_selector(aspect::ext_intel_matrix)(device) < 0);
  CHECK(sycl::aspect_selector({aspect::fp64}, {aspect::ext_intel_matrix})(device) > 0);
  const sycl::id<3> groups = device.get_info<ex::info::device::max_work_groups<3>>();
  CHECK(groups[0] <= INT32_MAX && groups[1] <= INT32_MAX && groups[2] == INT32_MAX);
  CHECK_EQ(device.get_info<ex::info::device::max_global_work_groups>(), INT32_MAX);
  CHECK(device.get_platform().khr_get_default_context() == q.get_context());

  const std::uint64_t before = device.get_info<query::free_memory>();
  CHECK(before > 0 && before <= device.get_info<sycl::info::device::global_mem_size>());
  // Elsewhere, other programs allocate too.
  if (check::is_simulated()) {
    CHECK_EQ(device.get_info<query::pci_address>(), "0000:3b:00.0");
    void *const memory = sycl::malloc_device(1 << 20, q);
    CHECK_EQ(device.get_info<query::free_memory>(), before - (1 << 20));
    sycl::free(memory, q);
    CHECK_EQ(device.get_info<query::free_memory>(), before);
  }
}

void a_kernel_reads_its_peers_memory(sycl::queue &q) {
  const sycl::device device = q.get_device();
  for (const sycl::device &peer : sycl::device::get_devices()) {
    if (check::is_simulated())
      CHECK(device.ext_oneapi_can_access_peer(peer,
                                              sycl::ext::oneapi::peer_access::atomics_supported));
    if (peer == device)
      continue;
    CHECK_THROWS(sycl::errc::invalid, device.ext_oneapi_disable_peer_access(peer));
    if (!device.ext_oneapi_can_access_peer(peer)) {
      CHECK_THROWS(sycl::errc::feature_not_supported, device.ext_oneapi_enable_peer_access(peer));
      continue;
    }
    device.ext_oneapi_enable_peer_access(peer);
    CHECK_THROWS(sycl::errc::invalid, device.ext_oneapi_enable_peer_access(peer));
    sycl::queue theirs(peer);
    int *const remote = sycl::malloc_device<int>(1, theirs), *const seen =
                                                                 sycl::malloc_host<int>(1, q);
    q.single_task(theirs.fill(remote, 42, 1), [=] { *seen = *remote; }).wait();
    CHECK_EQ(*seen, 42);
    device.ext_oneapi_disable_peer_access(peer);
    sycl::free(remote, theirs);
    sycl::free(seen, q);
  }
}

} // namespace

int main() {
  sycl::queue q;
  host_and_kernel_agree_on_the_architecture(q);
  queries_follow_aspects(q);
  a_kernel_reads_its_peers_memory(q);
}
