// The group kernels in CUDA.
#include "cuda_array.hpp"
#include "group_kernels.hpp"

__global__ void tiled_product(float *c, const float *a, const float *b) {
  __shared__ float left[tile][tile], right[tile][tile];
  const unsigned y = threadIdx.y, x = threadIdx.x;
  const unsigned row = blockIdx.y * tile + y, column = blockIdx.x * tile + x;
  float sum = 0;
  for (unsigned base = 0; base < n; base += tile) {
    left[y][x] = a[row * n + base + x];
    right[y][x] = b[(base + y) * n + column];
    __syncthreads();
    for (unsigned k = 0; k < tile; ++k)
      sum += left[y][k] * right[k][x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

__global__ void tree_reduction(int *out, const int *in) {
  __shared__ int partial[group_size];
  const unsigned own = threadIdx.x;
  partial[own] = in[thread_index()];
  for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
    __syncthreads();
    if (own < half)
      partial[own] += partial[own + half];
  }
  if (own == 0)
    out[blockIdx.x] = partial[0];
}

__global__ void group_scan(int *out, const int *in) {
  __shared__ int warps[group_size / 32];
  const unsigned lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  int sum = in[thread_index()];
  for (unsigned step = 1; step < 32; step *= 2) {
    const int earlier = __shfl_up_sync(~0U, sum, step);
    sum += lane >= step ? earlier : 0;
  }
  if (lane == 31)
    warps[warp] = sum;
  __syncthreads();
  for (unsigned i = 0; i < warp; ++i)
    sum += warps[i];
  out[thread_index()] = sum;
}

__global__ void shuffles(int *out, const int *in) {
  const int sum = warp_sum(in[thread_index()]);
  if (threadIdx.x % 32 == 0)
    out[thread_index() / 32] = sum;
}

int main() {
  const cuda_array<float> matrix(n * n, small);
  cuda_array<float> square(n * n);
  measure_kernel("tiled-product", [&] {
    tiled_product<<<dim3(n / tile, n / tile), dim3(tile, tile)>>>(square.data(), matrix.data(),
                                                                  matrix.data());
  });
  expect_square(square.read());

  constexpr unsigned groups = count / group_size;
  const cuda_array<int> in(count, small);
  cuda_array<int> out(count);
  measure_kernel("tree-reduction",
                 [&] { tree_reduction<<<groups, group_size>>>(out.data(), in.data()); });
  expect_sums("tree-reduction", out.read(), group_size);
  measure_kernel("group-scan", [&] { group_scan<<<groups, group_size>>>(out.data(), in.data()); });
  expect_scan(out.read());
  measure_kernel("shuffles", [&] { shuffles<<<groups, group_size>>>(out.data(), in.data()); });
  expect_sums("shuffles", out.read(), 32);
}
