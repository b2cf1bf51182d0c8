// Triad and dot in CUDA.
#include "cuda_array.hpp"

__global__ void triad(double *a, const double *b, const double *c, double scale) {
  const size_t i = thread_index();
  if (i < stream_elements)
    a[i] = b[i] + scale * c[i];
}

__global__ void dot(double *total, const double *b, const double *c) {
  __shared__ double warps[block / 32];
  double sum = 0;
  for (size_t i = thread_index(); i < stream_elements; i += size_t{gridDim.x} * block)
    sum += b[i] * c[i];
  sum = warp_sum(sum);
  if (threadIdx.x % 32 == 0)
    warps[threadIdx.x / 32] = sum;
  __syncthreads();
  sum = warp_sum(threadIdx.x < block / 32 ? warps[threadIdx.x] : 0.0);
  if (threadIdx.x == 0)
    atomicAdd(total, sum);
}

int main() {
  cuda_array<double> result(stream_elements), total(1);
  const cuda_array<double> b(stream_elements, stream_input);
  const cuda_array<double> c(stream_elements, [](size_t i) { return stream_input(i + 1); });

  measure_kernel("triad", [&] {
    triad<<<blocks_for(stream_elements), block>>>(result.data(), b.data(), c.data(), 3);
  });
  expect_triad(result.read().data());

  int processors = 0;
  require(cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0));
  measure_kernel("dot", [&] {
    require(cudaMemsetAsync(total.data(), 0, sizeof(double)));
    dot<<<8 * processors, block>>>(total.data(), b.data(), c.data());
  });
  expect_dot(total.read()[0]);
}
