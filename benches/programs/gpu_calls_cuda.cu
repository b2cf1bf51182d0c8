// The same calls, made to NVIDIA's driver in its default context. A replay is set against launches.
#include "gpu_calls.hpp"

#include <cuda.h>

static void require(CUresult status) {
  if (status != CUDA_SUCCESS) {
    std::fprintf(stderr, "CUDA error %d\n", status);
    std::exit(1);
  }
}

static CUdeviceptr address(const void *pointer) { return reinterpret_cast<CUdeviceptr>(pointer); }

int main() {
  CUdevice device;
  CUcontext context;
  CUstream stream;
  CUmodule module;
  CUfunction kernel;
  CUdeviceptr counts, memory;
  void *host;
  require(cuInit(0));
  require(cuDeviceGet(&device, 0));
  require(cuDevicePrimaryCtxRetain(&context, device));
  require(cuCtxSetCurrent(context));
  require(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
  require(cuModuleLoadDataEx(&module, count_ptx, 0, nullptr, nullptr));
  require(cuModuleGetFunction(&kernel, module, "count"));
  require(cuMemAlloc(&counts, items * sizeof(int)));
  require(cuMemAlloc(&memory, copy_bytes));
  require(cuMemAllocHost(&host, copy_bytes));
  require(cuMemsetD32Async(counts, 0, items, stream));

  size_t size = sizeof counts;
  void *arguments[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &counts, CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                       CU_LAUNCH_PARAM_END};
  const auto launch = [&] {
    require(cuLaunchKernel(kernel, 1, 1, 1, items, 1, 1, 0, stream, nullptr, arguments));
  };
  const auto wait = [&] { require(cuStreamSynchronize(stream)); };
  int made = measure_both_ways("ol", launch, wait);
  made += measure_both_ways("sycl", launch, wait);
  made += measure_launches("replay", launch, wait);

  measure_copies(static_cast<char *>(host), reinterpret_cast<char *>(memory),
                 [&](char *to, const char *from, size_t bytes) {
                   require(to == host ? cuMemcpyDtoHAsync(to, address(from), bytes, stream)
                                      : cuMemcpyHtoDAsync(address(to), from, bytes, stream));
                   wait();
                 });
  int found[items];
  require(cuMemcpyDtoH(found, counts, sizeof found));
  expect_near("launches", found[items - 1], made);
}
