// A hundred small kernels with maths and group algorithms, each launched at several group sizes.
#include <sycl/sycl.hpp>

#include <utility>

namespace {

constexpr int kernels = 100;
constexpr size_t items = 1024;

template <int Number> void work(sycl::nd_item<1> item, float *values) {
  const size_t i = item.get_global_id(0);
  const float x = values[i] + 1.0F / (Number + 1);
  if constexpr (Number % 5 == 0)
    values[i] = sycl::sin(x) * sycl::cos(x);
  else if constexpr (Number % 5 == 1)
    values[i] = sycl::log(1 + sycl::exp(-x * x));
  else if constexpr (Number % 5 == 2)
    values[i] = sycl::reduce_over_group(item.get_group(), x, sycl::plus<>()) / items;
  else if constexpr (Number % 5 == 3)
    values[i] = sycl::inclusive_scan_over_group(item.get_group(), x, sycl::plus<>()) / items;
  else
    values[i] = sycl::sqrt(sycl::fabs(x)) / 2;
}

template <int Number> void launch(sycl::queue &queue, float *values) {
  for (const size_t group : {256, 64, 16})
    queue.parallel_for(sycl::nd_range<1>(items, group),
                       [=](sycl::nd_item<1> item) { work<Number>(item, values); });
}

template <int... Numbers>
void launch_each(sycl::queue &queue, float *values, std::integer_sequence<int, Numbers...>) {
  (launch<Numbers>(queue, values), ...);
}

} // namespace

int main() {
  sycl::queue queue{sycl::property::queue::in_order{}};
  float *values = sycl::malloc_shared<float>(items, queue);
  queue.fill(values, 0.0F, items);
  launch_each(queue, values, std::make_integer_sequence<int, kernels>());
  queue.wait();
  // The last kernel takes any value below 1 close to its fixed point, 0.26.
  const bool right = values[0] > 0.1F && values[0] < 0.4F;
  sycl::free(values, queue);
  return right ? 0 : 1;
}
