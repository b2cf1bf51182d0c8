// The same maths functions in CUDA, for a build with --use_fast_math.
#include "cuda_array.hpp"
#include "special_kernels.hpp"

__global__ void fast_pow(float *out, const float *in, unsigned size) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < size)
    out[i] = powf(in[i], in[i]);
}

__global__ void fast_tanh(float *out, const float *in, unsigned size) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < size)
    out[i] = tanhf(in[i]);
}

int main() {
  const cuda_array<float> in(maths_count, maths_input);
  cuda_array<float> out(maths_count);
  const unsigned blocks = blocks_for(maths_count);
  measure_kernel("fast-pow",
                 [&] { fast_pow<<<blocks, block>>>(out.data(), in.data(), maths_count); });
  expect_function("fast-pow", out.read(), [](double x) { return std::pow(x, x); });
  measure_kernel("fast-tanh",
                 [&] { fast_tanh<<<blocks, block>>>(out.data(), in.data(), maths_count); });
  expect_function("fast-tanh", out.read(), [](double x) { return std::tanh(x); });
}
