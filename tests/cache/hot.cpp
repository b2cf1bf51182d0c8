// A library whose one kernel soon becomes hot.
#include <sycl/sycl.hpp>

class Hot;

// Says whether the results are right.
extern "C" bool launch(unsigned items, unsigned divisor) {
  const auto mix = [=](unsigned x) {
    for (int round = 0; round < 200; ++round)
      x = x * 7919 + x / divisor;
    return x;
  };
  static sycl::queue queue{sycl::property::queue::in_order{}};
  unsigned *const out = sycl::malloc_shared<unsigned>(items, queue);
  queue.parallel_for<Hot>(items, [=](unsigned i) { out[i] = mix(i); }).wait();
  const bool right = out[items - 1] == mix(items - 1);
  sycl::free(out, queue);
  return right;
}
