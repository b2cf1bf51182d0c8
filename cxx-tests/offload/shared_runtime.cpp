// SYCL and direct ol* calls in one process use one runtime, and OFFLOAD_TRACE shows both.
// ENV: OFFLOAD_TRACE=1
// OUTPUT: ---> olLaunchKernel(.Queue = 0x
// OUTPUT: .NumGroups = (struct ol_dimensions_t){.x = 4, .y = 1, .z = 1}, .GroupSize =
// OUTPUT: .Type = OL_ALLOC_TYPE_MANAGED, .Size = 256, .AllocationOut = 0x

#include "check.hpp"

#include <OffloadAPI.h>
#include <sycl/sycl.hpp>

constexpr int count = 64;

static void add_one(sycl::queue &queue, int *numbers) {
  queue
      .parallel_for(sycl::nd_range<1>(count, 16),
                    [=](sycl::nd_item<1> item) { numbers[item.get_global_id(0)] += 1; })
      .wait();
}

int main() {
  sycl::queue queue;
  int *from_sycl = sycl::malloc_shared<int>(count, queue);
  CHECK(!olInit());

  ol_device_handle_t device = nullptr;
  char name[256];
  CHECK(!olGetMemInfo(from_sycl + 5, OL_MEM_INFO_DEVICE, sizeof(void *), (void *)&device));
  CHECK(!olGetDeviceInfo(device, OL_DEVICE_INFO_NAME, sizeof name, name));
  CHECK_EQ(queue.get_device().get_info<sycl::info::device::name>(), name);

  void *from_ol = nullptr;
  int seven = 7;
  CHECK(!olMemAlloc(device, OL_ALLOC_TYPE_DEVICE, count * sizeof(int), &from_ol));
  CHECK(!olMemFill(nullptr, from_ol, sizeof seven, &seven, count * sizeof(int)));
  add_one(queue, static_cast<int *>(from_ol));
  CHECK(!olMemcpy(nullptr, from_sycl, device, from_ol, device, count * sizeof(int)));

  // The last shutdown takes only what ol* made.
  CHECK(!olShutDown());
  add_one(queue, from_sycl);
  CHECK_EQ(from_sycl[count - 1], 9);
  CHECK_EQ(sycl::get_pointer_type(from_sycl, queue.get_context()), sycl::usm::alloc::shared);
  CHECK_EQ(sycl::get_pointer_type(from_ol, queue.get_context()), sycl::usm::alloc::unknown);
  sycl::free(from_sycl, queue);
}
