// One long kernel, launched with shrinking work-groups as in a tree reduction.
#include <sycl/sycl.hpp>

namespace {

uint64_t mix(uint64_t x) {
#pragma unroll
  for (uint64_t k = 1; k <= 20; ++k) {
    const uint64_t high = sycl::mul_hi(x, x + k), low = x * (x + k);
    x = low < high ? low - high - k : low - high;
  }
  return x;
}

} // namespace

int main() {
  sycl::queue queue{sycl::property::queue::in_order{}};
  uint64_t *values = sycl::malloc_shared<uint64_t>(256, queue), wanted = 3;
  std::fill_n(values, 256, wanted);
  for (size_t group = 256; group > 0; group /= 2) {
    queue.parallel_for(sycl::nd_range<1>(group, group), [=](sycl::nd_item<1> item) {
      values[item.get_global_id(0)] = mix(values[item.get_global_id(0)]);
    });
    queue.wait();
    wanted = mix(wanted);
  }
  const bool right = values[0] == wanted;
  sycl::free(values, queue);
  return right ? 0 : 1;
}
