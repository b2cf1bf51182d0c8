// Maths functions for a build with -ffast-math.
#include "device_array.hpp"
#include "special_kernels.hpp"

int main() {
  sycl::queue queue{sycl::property::queue::in_order{}};
  const device_array<float> inputs(queue, maths_count, maths_input);
  device_array<float> outputs(queue, maths_count);
  const float *in = inputs.data();
  float *out = outputs.data();

  measure("fast-pow", [&] {
    queue.parallel_for<class fast_pow>(maths_count,
                                       [=](sycl::id<1> i) { out[i] = sycl::pow(in[i], in[i]); });
    queue.wait();
  });
  expect_function("fast-pow", outputs.read(), [](double x) { return std::pow(x, x); });

  measure("fast-tanh", [&] {
    queue.parallel_for<class fast_tanh>(maths_count,
                                        [=](sycl::id<1> i) { out[i] = sycl::tanh(in[i]); });
    queue.wait();
  });
  expect_function("fast-tanh", outputs.read(), [](double x) { return std::tanh(x); });
}
