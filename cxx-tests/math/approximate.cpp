// The native functions, and the ordinary ones under fast maths, on arguments that suit any device.
// FLAGS: -O2
// FLAGS: -O2 -ffast-math
#include "check.hpp"
#include "shared_array.hpp"

#include <cmath>

// A call, and what it should be near.
#define CALLS(X)                                                                                   \
  X(sycl::native::cos(x), std::cos(x))                                                             \
  X(sycl::native::divide(x, y), x / y)                                                             \
  X(sycl::native::exp(y), std::exp(y))                                                             \
  X(sycl::native::exp10(y), std::pow(10, y))                                                       \
  X(sycl::native::exp2(y), std::exp2(y))                                                           \
  X(sycl::native::log(x), std::log(x))                                                             \
  X(sycl::native::log10(x), std::log10(x))                                                         \
  X(sycl::native::log2(x), std::log2(x))                                                           \
  X(sycl::native::powr(x, y), std::pow(x, y))                                                      \
  X(sycl::native::recip(y), 1 / y)                                                                 \
  X(sycl::native::rsqrt(x), 1 / std::sqrt(x))                                                      \
  X(sycl::native::sin(y), std::sin(y))                                                             \
  X(sycl::native::sqrt(sycl::float2(1, x))[1], std::sqrt(x))                                       \
  X(sycl::native::tan(x / 4), std::tan(x / 4))                                                     \
  X(sycl::pow(x, y), std::pow(x, y))                                                               \
  X(sycl::pow(y, sycl::floor(x)), std::pow(y, std::floor(x)))                                      \
  X(sycl::pow(sycl::floor(x), sycl::floor(x)), std::pow(std::floor(x), std::floor(x)))             \
  X(sycl::pow(x, 11.0F), std::pow(x, 11))                                                          \
  X(sycl::pow(y, static_cast<float>(static_cast<int>(2 * x))), std::pow(y, std::floor(2 * x)))     \
  X(sycl::powr(sycl::floor(x), 0.1F + x), std::pow(std::floor(x), 0.1 + x))                        \
  X(sycl::exp(-200 * x * x), std::exp(-200 * x * x))                                               \
  X(sycl::half_precision::sin(100 * y), std::sin(100 * y))                                         \
  X(sycl::tanh(y), std::tanh(y))

#define COUNT(call, wanted) +1
#define COMPUTE(call, wanted) *result++ = call;
#define COMPARE(call, wanted)                                                                      \
  CHECK(std::abs(*result++ - (wanted)) <= 1e-3 * (1 + std::abs(wanted)));

int main() {
  constexpr int samples = 40, calls = 0 CALLS(COUNT);
  sycl::queue q;
  shared_array<float> results(q, std::size_t{samples} * calls);
  q.parallel_for(samples, [all = results.data()](std::size_t i) {
     const float x = static_cast<float>(i + 1) / 8, y = 2.0625F - x;
     float *result = all + i * calls;
     CALLS(COMPUTE)
   }).wait();
  const float *result = results.data();
  for (int i = 0; i < samples; ++i) {
    const double x = (i + 1) / 8.0, y = 2.0625 - x;
    CALLS(COMPARE)
  }
}
