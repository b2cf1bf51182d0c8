// What a launch costs when the kernel does next to nothing.
#include "device_array.hpp"
#include "measure.hpp"

namespace {

constexpr int launches = 2000;
constexpr size_t items = 64;

void with_pointers(sycl::queue &queue, const char *name, bool wait_each) {
  device_array<int> counts(queue, items);
  int *count = counts.data(), wanted = 0;
  const auto work = [&] {
    for (int launch = 0; launch < launches; ++launch, ++wanted) {
      sycl::event done = queue.parallel_for(items, [=](sycl::id<1> i) { ++count[i]; });
      if (wait_each)
        done.wait();
    }
    queue.wait();
  };
  measure(name, work, launches);
  expect_near(name, counts.read()[items - 1], wanted);
}

void with_accessors(sycl::queue &queue) {
  const std::vector<int> ones(items, 1);
  const auto of_ones = [&] { return sycl::buffer<int>(ones.begin(), ones.end()); };
  sycl::buffer<int> first = of_ones(), second = of_ones(), sums = of_ones();
  int wanted = 1;
  const auto work = [&] {
    for (int launch = 0; launch < launches; ++launch, wanted += 2)
      queue.submit([&](sycl::handler &h) {
        const sycl::accessor a(first, h, sycl::read_only), b(second, h, sycl::read_only);
        const sycl::accessor sum(sums, h, sycl::read_write);
        h.parallel_for(items, [=](sycl::id<1> i) { sum[i] += a[i] + b[i]; });
      });
    queue.wait();
  };
  measure("three-accessors", work, launches);
  expect_near("three-accessors", sycl::host_accessor(sums)[items - 1], wanted);
}

} // namespace

int main() {
  sycl::queue in_order{sycl::property::queue::in_order{}}, out_of_order;
  with_pointers(in_order, "in-order-stream", false);
  with_pointers(in_order, "launch-and-wait", true);
  with_accessors(out_of_order);
}
