// A filter whose radius is a literal, a specialization constant, or a capture that never changes.
#include "measure.hpp"

#include <sycl/sycl.hpp>

namespace {

constexpr int radius = 3;
constexpr size_t items = 1 << 17;
constexpr sycl::specialization_id<int> radius_id(1);

float filter(const float *centre, int reach) {
  float sum = 0;
  for (int offset = -reach; offset <= reach; ++offset)
    sum += centre[offset] / static_cast<float>(1 << (offset < 0 ? -offset : offset));
  return sum;
}

// Times `launch` in its steady state, after a second in which it may be compiled again.
template <class Launch>
void settle(const char *name, sycl::queue &queue, float *out, Launch launch) {
  constexpr int batch = 100;
  const auto launch_batch = [&] {
    for (int i = 0; i < batch; ++i)
      launch();
    queue.wait();
  };
  queue.fill(out, 0.0F, items);
  launch_batch();
  const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(1);
  while (std::chrono::steady_clock::now() < end)
    launch_batch();
  measure(name, launch_batch, batch);
  expect_near(name, out[items - 1], 2.75);
}

} // namespace

int main(int count, char **) {
  sycl::queue queue{sycl::property::queue::in_order{}};
  float *padded = sycl::malloc_shared<float>(items + 2 * radius, queue), *in = padded + radius;
  float *out = sycl::malloc_shared<float>(items, queue);
  queue.fill(padded, 1.0F, items + 2 * radius);
  const int captured = radius * count;

  settle("literal", queue, out, [&] {
    queue.parallel_for(items, [=](sycl::id<1> i) { out[i] = filter(in + i, radius); });
  });
  settle("constant", queue, out, [&] {
    queue.submit([&](sycl::handler &handler) {
      handler.set_specialization_constant<radius_id>(captured);
      handler.parallel_for(items, [=](sycl::id<1> i, sycl::kernel_handler constants) {
        out[i] = filter(in + i, constants.get_specialization_constant<radius_id>());
      });
    });
  });
  settle("capture", queue, out, [&] {
    queue.parallel_for(items, [=](sycl::id<1> i) { out[i] = filter(in + i, captured); });
  });
  sycl::free(padded, queue);
  sycl::free(out, queue);
}
