// Triad and dot in SYCL.
#include "device_array.hpp"
#include "measure.hpp"

int main() {
  sycl::queue queue{sycl::property::queue::in_order{}};
  device_array<double> result(queue, stream_elements), total(queue, 1);
  const device_array<double> first(queue, stream_elements, stream_input);
  const device_array<double> second(queue, stream_elements,
                                    [](size_t i) { return stream_input(i + 1); });
  double *a = result.data();
  const double *b = first.data(), *c = second.data();

  const double scale = 3;
  measure("triad", [&] {
    queue
        .parallel_for<class triad>(stream_elements,
                                   [=](sycl::id<1> i) { a[i] = b[i] + scale * c[i]; })
        .wait();
  });
  expect_triad(result.read().data());

  measure("dot", [&] {
    const auto sum = sycl::reduction(total.data(), sycl::plus<double>(),
                                     sycl::property::reduction::initialize_to_identity{});
    queue
        .parallel_for<class dot>(sycl::range<1>(stream_elements), sum,
                                 [=](sycl::id<1> i, auto &partial) { partial += b[i] * c[i]; })
        .wait();
  });
  expect_dot(total.read()[0]);
}
