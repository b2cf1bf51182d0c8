// Runs over stubs, which move memory and run no kernel.
#include <sycl/sycl.hpp>

#include <cstdio>
#include <numeric>
#include <vector>

using namespace sycl;

static queue queue_on(backend wanted) {
  return queue([=](const device &d) { return d.get_backend() == wanted ? 1 : -1; });
}

int main() {
  queue amd = queue_on(backend::ext_oneapi_hip);
  std::printf("sub-groups of %zu\n",
              amd.get_device().get_info<info::device::sub_group_sizes>().back());

  std::vector<int> numbers(1024), back(1024);
  std::iota(numbers.begin(), numbers.end(), 0);
  {
    buffer data(numbers.data(), range(numbers.size()));
    const auto reverse = [&](handler &h) {
      const accessor all(data, h);
      const local_accessor<int> tile(128, h);
      h.parallel_for<class reversed>(nd_range<1>(1024, 128), [=](nd_item<1> it) {
        tile[it.get_local_id(0)] = all[it.get_global_id(0)];
        group_barrier(it.get_group());
        all[it.get_global_id(0)] = tile[127 - it.get_local_id(0)];
      });
    };
    // The buffer moves straight from one vendor's GPU to the other's.
    amd.submit(reverse);
    queue_on(backend::ext_oneapi_cuda)
        .submit([&](handler &h) { h.copy(accessor(data, h, read_only), back.data()); })
        .wait();
  }
  std::printf("moved %d\n", back == numbers && back[1023] == 1023);

  char *bytes = malloc_device<char>(1, amd);
  amd.parallel_for<class huge>(range(std::size_t{1} << 33), [=](id<1>) { *bytes = 1; }).wait();
  try {
    amd.single_task<class prints>([] { ext::oneapi::experimental::printf("hello\n"); });
    amd.wait_and_throw();
  } catch (const exception &error) {
    std::puts(error.what());
  }
  free(bytes, amd);
}
