// Control flow that the code generator must rebuild, and printf's conversions.
// FLAGS: -O0 -g
// FLAGS: -O2
// OUTPUT: [-7|  ff|5000000000|x|2.50  |text|100%|1e+100]
// UNCHECKED: barriers
#include "check.hpp"
#include <algorithm>
#include <array>
#include <cstdio>
#include <sycl/sycl.hpp>

// GPU programs often let the work-items past their data return before a barrier.
static void returns_before_barriers(sycl::queue &queue, int *out) {
  constexpr size_t used = 21;
  const std::array<int, 5> weights = {3, 1, 4, 1, 5};
  queue
      .submit([&](sycl::handler &handler) {
        const sycl::local_accessor<int> ring(used, handler);
        handler.parallel_for(sycl::nd_range<1>(32, 32), [=](sycl::nd_item<1> item) {
          const size_t id = item.get_local_id(0);
          if (id >= used) {
            return;
          }
          int value = weights[id % weights.size()];
          for (int round = 0; round < 3; ++round) {
            ring[id] = value;
            item.barrier();
            value = ring[(id + 1) % used];
            item.barrier();
          }
          out[id] = value;
        });
      })
      .wait();
  for (size_t id = 0; id < used; ++id) {
    CHECK_EQ(out[id], weights[(id + 3) % used % weights.size()]);
  }
}

// It needs more than the 1 KiB that NVIDIA's driver gives a thread unasked.
[[gnu::noinline]] static int descend(int depth, const volatile int &above) {
  const volatile int own = above + 1;
  return depth == 0 ? own : descend(depth - 1, own) + own - above;
}

static void recurses(sycl::queue &queue, int *out) {
  for (int index = 0; index < 100; ++index) {
    out[index] = index * 37 % 100;
  }
  queue.single_task([=] { std::sort(out, out + 100); }).wait();
  CHECK(std::is_sorted(out, out + 100) && out[99] == 99);
  queue.single_task([=] { out[0] = descend(out[60], out[0]); }).wait();
  CHECK_EQ(out[0], 121);
}

static void prints(sycl::queue &queue) {
  queue
      .single_task([] {
        std::printf("[%d|%4x|%lld|%c|%-6.2f|%s|100%%|%g]\n", -7, 255U, 5000000000LL, 'x', 2.5F,
                    "text", 1e100);
      })
      .wait();
}

int main() {
  sycl::queue queue;
  int *out = sycl::malloc_shared<int>(100, queue);
  returns_before_barriers(queue, out);
  recurses(queue, out);
  prints(queue);
  sycl::free(out, queue);
}
