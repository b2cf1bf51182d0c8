// The memory kernels in CUDA.
#include "cuda_array.hpp"
#include "memory_kernels.hpp"

__global__ void stencil_2d(float *out, const float *in) {
  constexpr unsigned n = side_2d;
  const unsigned y = blockIdx.y * blockDim.y + threadIdx.y;
  const unsigned x = blockIdx.x * blockDim.x + threadIdx.x, i = y * n + x;
  if (x > 0 && y > 0 && x < n - 1 && y < n - 1)
    out[i] = 0.2f * (in[i] + in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
}

__global__ void stencil_3d(float *out, const float *in, unsigned n) {
  const unsigned z = blockIdx.z + 1, y = blockIdx.y * blockDim.y + threadIdx.y + 1;
  const unsigned x = blockIdx.x * blockDim.x + threadIdx.x + 1, i = (z * n + y) * n + x;
  if (x < n - 1 && y < n - 1)
    out[i] =
        in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - n * n] + in[i + n * n] - 6 * in[i];
}

__global__ void sparse_gather(float *y, const int *start, const int *column, const float *value,
                              const float *x) {
  const size_t row = thread_index();
  if (row >= rows)
    return;
  float sum = 0;
  for (int entry = start[row]; entry < start[row + 1]; ++entry)
    sum += value[entry] * x[column[entry]];
  y[row] = sum;
}

__global__ void histogram(unsigned *out, const unsigned char *in) {
  __shared__ unsigned local[bins];
  const size_t own = threadIdx.x, first = blockIdx.x * bins * per_item;
  local[own] = 0;
  __syncthreads();
  for (size_t k = 0; k < per_item; ++k)
    atomicAdd(&local[in[first + k * bins + own]], 1U);
  __syncthreads();
  atomicAdd(&out[own], local[own]);
}

static void measure_stencils() {
  const dim3 threads(32, 8);
  const cuda_array<float> image(side_2d * side_2d, noise);
  cuda_array<float> smoothed(side_2d * side_2d);
  const dim3 plane(blocks_for(side_2d, 32), blocks_for(side_2d, 8));
  measure_kernel("stencil-2d",
                 [&] { stencil_2d<<<plane, threads>>>(smoothed.data(), image.data()); });
  expect_stencil_2d(smoothed.read());

  constexpr unsigned n = side_3d;
  const cuda_array<float> in(n * n * n, noise);
  cuda_array<float> out(n * n * n);
  const dim3 box(blocks_for(n - 2, 32), blocks_for(n - 2, 8), n - 2);
  measure_kernel("stencil-3d", [&] { stencil_3d<<<box, threads>>>(out.data(), in.data(), n); });
  expect_stencil_3d(out.read());
}

int main() {
  measure_stencils();

  const std::vector<int> starts = sparse_row_starts();
  const cuda_array<int> start(rows + 1, [&](size_t row) { return starts[row]; });
  const cuda_array<int> column(starts[rows], column_of);
  const cuda_array<float> value(starts[rows], noise), x(rows, noise);
  cuda_array<float> y(rows);
  measure_kernel("sparse-gather", [&] {
    sparse_gather<<<blocks_for(rows), block>>>(y.data(), start.data(), column.data(), value.data(),
                                               x.data());
  });
  expect_sparse_product(starts, y.read());

  const cuda_array<unsigned char> samples(sample_count, sample);
  cuda_array<unsigned> totals(bins);
  measure_kernel("histogram", [&] {
    require(cudaMemsetAsync(totals.data(), 0, bins * sizeof(unsigned)));
    histogram<<<sample_count / per_item / bins, bins>>>(totals.data(), samples.data());
  });
  expect_histogram(totals.read());
}
