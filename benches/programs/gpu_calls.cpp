// What launches, replays and copies cost on a GPU, through the Offload API and through SYCL.
#include "gpu_calls.hpp"
#include "device_array.hpp"

#include <OffloadAPI.h>

namespace {

void require(ol_result_t error) {
  if (error) {
    std::fprintf(stderr, "%s\n", error->Details);
    std::exit(1);
  }
}

int through_offload(int *counts) {
  const auto take_first = [](ol_device_handle_t each, void *first) {
    *static_cast<ol_device_handle_t *>(first) = each;
    return false;
  };
  ol_device_handle_t device = nullptr;
  ol_queue_handle_t queue = nullptr;
  ol_program_handle_t program = nullptr;
  ol_symbol_handle_t kernel = nullptr;
  require(olInit());
  require(olIterateDevices(take_first, static_cast<void *>(&device)));
  require(olCreateQueue(device, &queue));
  require(olCreateProgram(device, count_ptx, sizeof count_ptx, &program));
  require(olGetSymbol(program, "count", OL_SYMBOL_KIND_KERNEL, &kernel));
  const ol_kernel_launch_size_args_t shape = {1, {1, 1, 1}, {items, 1, 1}, 0};
  const auto *const arguments = static_cast<const void *>(&counts);
  const int made = measure_both_ways(
      "ol",
      [&] { require(olLaunchKernel(queue, device, kernel, arguments, sizeof counts, &shape)); },
      [&] { require(olSyncQueue(queue)); });
  require(olShutDown());
  return made;
}

int through_sycl(sycl::queue &queue, int *counts) {
  const auto launch = [&] { queue.parallel_for(items, [=](sycl::id<1> i) { ++counts[i]; }); };
  const auto wait = [&] { queue.wait(); };
  const int made = measure_both_ways("sycl", launch, wait);

  sycl::ext::oneapi::experimental::command_graph graph(queue);
  graph.begin_recording(queue);
  for (int each = 0; each < launches_in_graph; ++each)
    launch();
  graph.end_recording();
  const auto replay = [&, executable = graph.finalize()] { queue.ext_oneapi_graph(executable); };
  return made + measure_launches("replay", replay, wait, launches_in_graph);
}

} // namespace

int main() {
  sycl::queue queue{sycl::property::queue::in_order{}};
  device_array<int> counts(queue, items);
  int made = through_offload(counts.data());
  made += through_sycl(queue, counts.data());

  char *const host = sycl::malloc_host<char>(copy_bytes, queue);
  const device_array<char> device(queue, copy_bytes);
  measure_copies(host, device.data(), [&](char *to, const char *from, size_t bytes) {
    queue.memcpy(to, from, bytes).wait();
  });
  sycl::free(host, queue);
  expect_near("launches", counts.read()[items - 1], made);
}
