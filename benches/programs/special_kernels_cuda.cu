// The special kernels in CUDA. They need compute capability 8.0.
#include "cuda_array.hpp"
#include "special_kernels.hpp"

#include <cuda_fp16.h>

__global__ void sub_group_sum(int *out, const int *in) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  const int sum = __reduce_add_sync(~0U, in[i]);
  if (threadIdx.x % 32 == 0)
    out[i / 32] = sum;
}

__global__ void hierarchical(int *out, const int *in) {
  __shared__ int staged[group_size];
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  staged[threadIdx.x] = in[i];
  __syncthreads();
  out[i] = staged[group_size - 1 - threadIdx.x];
}

__global__ void reduction_2d(double *total, const double *in, unsigned height, unsigned width) {
  __shared__ double warps[block / 32];
  double sum = 0;
  for (unsigned row = blockIdx.x; row < height; row += gridDim.x)
    for (unsigned column = threadIdx.x; column < width; column += block)
      sum += in[size_t{row} * width + column];
  sum = warp_sum(sum);
  if (threadIdx.x % 32 == 0)
    warps[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x < 32) {
    sum = warp_sum(threadIdx.x < block / 32 ? warps[threadIdx.x] : 0.0);
    if (threadIdx.x == 0)
      atomicAdd(total, sum);
  }
}

__global__ void span_reduction(int *totals, const int *in, size_t size) {
  __shared__ int local[bins];
  local[threadIdx.x] = 0;
  __syncthreads();
  for (size_t i = thread_index(); i < size; i += size_t{gridDim.x} * block)
    atomicAdd(&local[in[i]], 1);
  __syncthreads();
  atomicAdd(&totals[threadIdx.x], local[threadIdx.x]);
}

__global__ void two_outputs(int *__restrict__ sum, int *__restrict__ product,
                            const int *__restrict__ in, unsigned size) {
  const size_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < size) {
    sum[i] = in[i] + in[i + 1];
    product[i] = in[i] * in[i + 1];
  }
}

__global__ void n_body_rsqrt(Body *out, const Body *in) {
  const size_t i = thread_index();
  if (i < body_count)
    out[i] = pull(in[i], in, [](float square) { return rsqrtf(square); });
}

__global__ void native_maths(float *out, const float *in, unsigned size) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < size) {
    const float x = in[i];
    float root;
    asm("sqrt.approx.ftz.f32 %0, %1;" : "=f"(root) : "f"(x));
    out[i] = __expf(-x) * __sinf(x) + __logf(x) * __cosf(2 * x) + __fdividef(root, x + 1);
  }
}

__global__ void half_fma(half2 *out, const half2 *a, const half2 *b, unsigned size) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < size)
    out[i] = __hfma2(a[i], b[i], a[i]);
}

static void measure_reductions(const int *in) {
  int processors = 0;
  require(cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0));
  const cuda_array<double> table(count, small);
  cuda_array<double> total(1);
  measure_kernel("reduction-2d", [&] {
    require(cudaMemsetAsync(total.data(), 0, sizeof(double)));
    reduction_2d<<<8 * processors, block>>>(total.data(), table.data(), count / columns, columns);
  });
  expect_table_sum(total.read()[0]);

  cuda_array<int> totals(bins);
  measure_kernel("span-reduction", [&] {
    require(cudaMemsetAsync(totals.data(), 0, bins * sizeof(int)));
    span_reduction<<<8 * processors, bins>>>(totals.data(), in, count);
  });
  expect_bins(totals.read());
}

static void measure_arithmetic() {
  cuda_array<Body> bodies(body_count, body), forces(body_count);
  measure_kernel("n-body-rsqrt", [&] {
    n_body_rsqrt<<<blocks_for(body_count, 64), 64>>>(forces.data(), bodies.data());
  });
  expect_forces(bodies.read(), forces.read());

  const cuda_array<float> in(maths_count, maths_input);
  cuda_array<float> out(maths_count);
  measure_kernel("native-maths", [&] {
    native_maths<<<blocks_for(maths_count), block>>>(out.data(), in.data(), maths_count);
  });
  expect_function("native-maths", out.read(), native_formula);

  const auto pair = [](size_t i) { return __float2half2_rn(static_cast<float>(i % 32)); };
  const cuda_array<half2> a(count, pair), b(count, pair);
  cuda_array<half2> sums(count, pair);
  measure_kernel("half2-fma", [&] {
    half_fma<<<blocks_for(count), block>>>(sums.data(), a.data(), b.data(), count);
  });
  const std::vector<half2> &found = sums.read();
  for (size_t i = 0; i < count; ++i)
    expect_near("half2-fma", __half2float(i % 2 ? found[i].y : found[i].x),
                static_cast<double>(i % 32 * (i % 32 + 1)));
}

int main() {
  constexpr unsigned groups = count / group_size;
  const cuda_array<int> in(count + 1, small);
  cuda_array<int> out(count), second(count);
  measure_kernel("sub-group-sum",
                 [&] { sub_group_sum<<<groups, group_size>>>(out.data(), in.data()); });
  expect_sums("sub-group-sum", out.read(), 32);
  measure_kernel("hierarchical",
                 [&] { hierarchical<<<groups, group_size>>>(out.data(), in.data()); });
  expect_reversed(out.read());
  measure_reductions(in.data());
  measure_kernel("restrict", [&] {
    two_outputs<<<groups, group_size>>>(out.data(), second.data(), in.data(), count);
  });
  expect_two_outputs(out.read(), second.read());
  measure_arithmetic();
}
