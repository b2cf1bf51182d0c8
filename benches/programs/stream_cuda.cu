// Triad in CUDA.
#include "measure.hpp"

__global__ void triad(double *a, const double *b, const double *c, double scale, size_t count) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count)
    a[i] = b[i] + scale * c[i];
}

static void require(cudaError_t status) {
  if (status != cudaSuccess) {
    std::fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(status));
    std::exit(1);
  }
}

int main() {
  constexpr size_t bytes = stream_elements * sizeof(double);
  constexpr unsigned block = 256;
  std::vector<double> host(stream_elements + 1);
  for (size_t i = 0; i < host.size(); ++i)
    host[i] = stream_input(i);
  double *a, *b, *c;
  for (double **array : {&a, &b, &c})
    require(cudaMalloc(array, bytes));
  require(cudaMemcpy(b, host.data(), bytes, cudaMemcpyHostToDevice));
  require(cudaMemcpy(c, host.data() + 1, bytes, cudaMemcpyHostToDevice));

  measure("triad", [=] {
    triad<<<(stream_elements + block - 1) / block, block>>>(a, b, c, 3, stream_elements);
    require(cudaDeviceSynchronize());
  });
  require(cudaMemcpy(host.data(), a, bytes, cudaMemcpyDeviceToHost));
  expect_triad(host.data());
}
