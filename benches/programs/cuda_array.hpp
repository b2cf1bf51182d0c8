// Device memory and timing for the CUDA benchmarks.
#pragma once

#include "measure.hpp"

constexpr unsigned block = 256;

inline void require(cudaError_t status) {
  if (status != cudaSuccess) {
    std::fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(status));
    std::exit(1);
  }
}

inline unsigned blocks_for(size_t threads, unsigned size = block) {
  return static_cast<unsigned>((threads + size - 1) / size);
}

__device__ inline size_t thread_index() { return size_t{blockIdx.x} * blockDim.x + threadIdx.x; }

template <class Launch> void measure_kernel(const char *name, Launch launch) {
  measure(name, [&] {
    launch();
    require(cudaStreamSynchronize(nullptr));
  });
  require(cudaGetLastError());
}

template <class T> class cuda_array {
public:
  // Element `i` starts as `value(i)`.
  template <class Value> cuda_array(size_t count, Value value) : host(count) {
    for (size_t i = 0; i < count; ++i)
      host[i] = static_cast<T>(value(i));
    require(cudaMalloc(&device, count * sizeof(T)));
    require(cudaMemcpy(device, host.data(), count * sizeof(T), cudaMemcpyHostToDevice));
  }
  explicit cuda_array(size_t count) : cuda_array(count, [](size_t) { return T{}; }) {}
  cuda_array(const cuda_array &) = delete;
  cuda_array &operator=(const cuda_array &) = delete;
  ~cuda_array() { cudaFree(device); }

  T *data() const { return device; }

  const std::vector<T> &read() {
    require(cudaMemcpy(host.data(), device, host.size() * sizeof(T), cudaMemcpyDeviceToHost));
    return host;
  }

private:
  std::vector<T> host;
  T *device = nullptr;
};

// Gives every lane its warp's sum.
template <class T> __device__ T warp_sum(T value) {
  for (unsigned mask = 16; mask > 0; mask /= 2)
    value += __shfl_xor_sync(~0U, value, mask);
  return value;
}
