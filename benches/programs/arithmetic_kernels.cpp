// Kernels whose time goes to arithmetic: maths functions, an inner loop and a divergent loop.
#include "arithmetic_kernels.hpp"
#include "device_array.hpp"

namespace {

template <class T> void transcendental(sycl::queue &queue, const char *name, double tolerance) {
  const device_array<T> inputs(queue, maths_count, maths_input);
  device_array<T> outputs(queue, maths_count);
  const T *in = inputs.data();
  T *out = outputs.data();
  measure(name, [&] {
    queue.parallel_for(maths_count, [=](sycl::id<1> i) {
      const T x = in[i];
      out[i] = sycl::exp(-x) * sycl::sin(x) + sycl::log(x) * sycl::cos(2 * x) + sycl::sqrt(x);
    });
    queue.wait();
  });
  expect_maths(name, outputs.read(), tolerance);
}

void n_body(sycl::queue &queue) {
  device_array<Body> bodies(queue, body_count, body);
  device_array<Body> forces(queue, body_count);
  const Body *in = bodies.data();
  Body *out = forces.data();
  measure("n-body", [&] {
    queue.parallel_for(body_count, [=](sycl::id<1> i) { out[i] = pull(in[i], in); }).wait();
  });
  expect_forces(bodies.read(), forces.read());
}

void mandelbrot(sycl::queue &queue) {
  device_array<int> steps(queue, side * side);
  int *out = steps.data();
  measure("mandelbrot", [&] {
    queue.parallel_for(sycl::range<2>(side, side),
                       [=](sycl::id<2> p) { out[p[0] * side + p[1]] = escape_time(p[0], p[1]); });
    queue.wait();
  });
  expect_escape_times(steps.read());
}

} // namespace

int main() {
  sycl::queue queue{sycl::property::queue::in_order{}};
  transcendental<float>(queue, "maths-float", 1e-5);
  transcendental<double>(queue, "maths-double", 1e-13);
  n_body(queue);
  mandelbrot(queue);
}
