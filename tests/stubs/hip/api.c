/* A stand-in for libamdhip64, for tests. HIP's own header declares each function, which checks
 * HIP's rules and leaves the work to the stub CUDA driver: the two share their error codes. */
#include "../cuda/stub.h"
#include "gpu.h"

#define __HIP_PLATFORM_AMD__
#pragma GCC visibility push(default)
#include <hip/hip_runtime_api.h>
#if HIP_VERSION_MAJOR >= 6
/* The plug-in calls the function of ROCm 5, which later releases keep under its plain name. */
#include <hip/hip_deprecated.h>
#undef hipGetDeviceProperties
#undef hipDeviceProp_t
#define hipDeviceProp_t hipDeviceProp_tR0000
#define memoryType type
hipError_t hipGetDeviceProperties(hipDeviceProp_t *properties, int device);
#endif
#pragma GCC visibility pop

#include <stdio.h>
#include <stdlib.h>

/* Handles are opaque on both sides. */
int cuInit(unsigned), cuDeviceGetCount(int *), cuDevicePrimaryCtxRetain(Context **, int);
int cuDeviceCanAccessPeer(int *, int, int), cuDeviceGetP2PAttribute(int *, unsigned, int, int);
int cuCtxEnablePeerAccess(const Context *, unsigned), cuMemGetInfo(size_t *, size_t *);
int cuMemAlloc_v2(void **, size_t), cuMemAllocManaged(void **, size_t, unsigned);
int cuMemHostAlloc(void **, size_t, unsigned), cuMemFree_v2(void *), cuMemFreeHost(void *);
int cuMemHostRegister_v2(void *, size_t, unsigned), cuMemHostUnregister(void *);
int cuMemHostGetDevicePointer_v2(void **, void *, unsigned);
int cuMemPrefetchAsync(const void *, size_t, int, void *);
int cuMemcpyAsync(void *, const void *, size_t, void *);
int cuMemsetD8Async(void *, uint8_t, size_t, void *);
int cuMemsetD16Async(void *, uint16_t, size_t, void *);
int cuMemsetD32Async(void *, uint32_t, size_t, void *);
int cuStreamCreate(void *, unsigned), cuStreamDestroy(void *), cuStreamQuery(void *);
int cuStreamSynchronize(void *), cuStreamWaitEvent(void *, void *, unsigned);
int cuEventCreate(void *, unsigned), cuEventDestroy(void *), cuEventRecord(void *, void *);
int cuEventQuery(void *), cuEventSynchronize(void *), cuEventElapsedTime(float *, void *, void *);
int cuStreamBeginCapture_v2(void *, unsigned), cuStreamEndCapture(void *, void *);
int cuStreamGetCaptureInfo_v2(void *, void *, void *, void *, void *, size_t *);
int cuStreamUpdateCaptureDependencies(void *, void *, size_t, unsigned);
int cuGraphInstantiateWithFlags(void *, void *, uint64_t), cuGraphLaunch(void *, void *);
int cuGraphDestroy(void *), cuGraphExecDestroy(void *);
int cuModuleLoadDataEx(void *, const void *, unsigned, const int *, void **),
    cuModuleUnload(void *);
int cuModuleGetFunction(void *, void *, const char *);
int cuModuleGetGlobal_v2(void **, size_t *, void *, const char *);
int cuFuncGetAttribute(int *, int, void *);
int cuOccupancyMaxPotentialBlockSize(int *, int *, void *, size_t (*)(int), size_t, int);
int cuLaunchKernel(void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                   void *, void **, void **);

static Context *devices[MAX_DEVICES];

hipError_t hipInit(unsigned flags) {
  int status = cuInit(flags);
  for (int device = 0; device < device_count && status == SUCCESS; ++device)
    status = cuDevicePrimaryCtxRetain(&devices[device], device);
  return status;
}

const char *hipGetErrorString(hipError_t code) {
  return code == hipErrorOutOfMemory ? "out of memory" : "the stub runtime refused";
}

hipError_t hipRuntimeGetVersion(int *version) {
  const char *setting = getenv("STUB_HIP_VERSION");
  *version = setting ? (int)strtol(setting, NULL, 10) : 60300000;
  return hipSuccess;
}

hipError_t hipGetDeviceCount(int *count) { return cuDeviceGetCount(count); }

hipError_t hipSetDevice(int device) {
  if (device < 0 || device >= device_count)
    return hipErrorInvalidDevice;
  current = devices[device];
  return hipSuccess;
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t *properties, int device) {
  if (device < 0 || device >= device_count)
    return hipErrorInvalidDevice;
  *properties = (hipDeviceProp_t){
      .gcnArchName = PROCESSOR ":sramecc+:xnack-",
      .totalGlobalMem = MEMORY_BYTES,
      .sharedMemPerBlock = LOCAL_MEMORY_BYTES,
      .warpSize = WAVEFRONT_SIZE,
      .maxThreadsPerBlock = MAX_BLOCK,
      .maxThreadsDim = {MAX_BLOCK, MAX_BLOCK, MAX_BLOCK_Z},
      .maxGridSize = {INT32_MAX, MAX_GRID_YZ, MAX_GRID_YZ},
      .clockRate = 1700000,
      .memoryClockRate = 1600000,
      .memoryBusWidth = 4096,
      .multiProcessorCount = 104,
      .l2CacheSize = 8 << 20,
      .pciBusID = 3 + device,
      .concurrentManagedAccess = 1,
  };
  snprintf(properties->name, sizeof properties->name, "Stub AMD GPU %d", device);
  return hipSuccess;
}

hipError_t hipDeviceCanAccessPeer(int *can, int device, int peer) {
  return cuDeviceCanAccessPeer(can, device, peer);
}

hipError_t hipDeviceGetP2PAttribute(int *value, hipDeviceP2PAttr name, int device, int peer) {
  return cuDeviceGetP2PAttribute(value, name + 1, device, peer);
}

hipError_t hipDeviceEnablePeerAccess(int peer, unsigned flags) {
  return cuCtxEnablePeerAccess(devices[peer], flags);
}

hipError_t hipMemGetInfo(size_t *left, size_t *total) { return cuMemGetInfo(left, total); }

hipError_t hipMalloc(void **address, size_t size) { return cuMemAlloc_v2(address, size); }

hipError_t hipMallocManaged(void **address, size_t size, unsigned flags) {
  return cuMemAllocManaged(address, size, flags);
}

hipError_t hipHostMalloc(void **address, size_t size, unsigned flags) {
  return cuMemHostAlloc(address, size, flags & ~hipHostMallocCoherent);
}

hipError_t hipFree(void *address) { return cuMemFree_v2(address); }
hipError_t hipHostFree(void *address) { return cuMemFreeHost(address); }

hipError_t hipHostRegister(void *address, size_t size, unsigned flags) {
  return cuMemHostRegister_v2(address, size, flags);
}

hipError_t hipHostUnregister(void *address) { return cuMemHostUnregister(address); }

hipError_t hipHostGetDevicePointer(void **mapped, void *address, unsigned flags) {
  return cuMemHostGetDevicePointer_v2(mapped, address, flags);
}

hipError_t hipPointerGetAttributes(hipPointerAttribute_t *attributes, const void *address) {
  lock();
  const Memory *memory = memory_at(address);
  if (memory)
    *attributes = (hipPointerAttribute_t){
        .memoryType = memory->on_device ? hipMemoryTypeDevice : hipMemoryTypeHost,
        .devicePointer = (void *)address,
        .hostPointer = memory->on_device ? NULL : (void *)address,
        .isManaged = memory->managed,
    };
  unlock();
  return memory ? hipSuccess : hipErrorInvalidValue;
}

hipError_t hipMemPrefetchAsync(const void *address, size_t size, int device, hipStream_t stream) {
  return cuMemPrefetchAsync(address, size, device, stream);
}

hipError_t hipMemcpyAsync(void *to, const void *from, size_t size, hipMemcpyKind kind,
                          hipStream_t stream) {
  return kind == hipMemcpyDefault ? cuMemcpyAsync(to, from, size, stream)
                                  : hipErrorInvalidMemcpyDirection;
}

hipError_t hipMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                            size_t size, size_t rows, hipMemcpyKind kind, hipStream_t stream) {
  ENTER(true);
  if (size > to_pitch || size > from_pitch || (to_pitch | from_pitch) > INT32_MAX)
    return hipErrorInvalidPitchValue;
  return kind == hipMemcpyDefault
             ? copy_rows(to, to_pitch, from, from_pitch, size, rows, (Stream *)stream)
             : hipErrorInvalidMemcpyDirection;
}

hipError_t hipMemsetD8Async(void *to, unsigned char value, size_t count, hipStream_t stream) {
  return cuMemsetD8Async(to, value, count, stream);
}

hipError_t hipMemsetD16Async(void *to, unsigned short value, size_t count, hipStream_t stream) {
  return cuMemsetD16Async(to, value, count, stream);
}

hipError_t hipMemsetD32Async(void *to, int value, size_t count, hipStream_t stream) {
  return cuMemsetD32Async(to, value, count, stream);
}

hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned flags) {
  return cuStreamCreate((void *)stream, flags);
}

int hipGetStreamDeviceId(hipStream_t stream) {
  for (int device = 0; device < device_count; ++device)
    if (devices[device] == context_of((Stream *)stream))
      return device;
  return -1;
}

hipError_t hipStreamDestroy(hipStream_t stream) { return cuStreamDestroy(stream); }
hipError_t hipStreamQuery(hipStream_t stream) { return cuStreamQuery(stream); }
hipError_t hipStreamSynchronize(hipStream_t stream) { return cuStreamSynchronize(stream); }

hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned flags) {
  return cuStreamWaitEvent(stream, event, flags);
}

hipError_t hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode mode) {
  return cuStreamBeginCapture_v2(stream, mode);
}

hipError_t hipStreamGetCaptureInfo_v2(hipStream_t stream, hipStreamCaptureStatus *state,
                                      unsigned long long *id, hipGraph_t *graph,
                                      const hipGraphNode_t **nodes, size_t *count) {
  return cuStreamGetCaptureInfo_v2(stream, state, id, (void *)graph, (void *)nodes, count);
}

hipError_t hipStreamUpdateCaptureDependencies(hipStream_t stream, hipGraphNode_t *nodes,
                                              size_t count, unsigned flags) {
  return cuStreamUpdateCaptureDependencies(stream, (void *)nodes, count, flags);
}

hipError_t hipStreamEndCapture(hipStream_t stream, hipGraph_t *graph) {
  return cuStreamEndCapture(stream, (void *)graph);
}

hipError_t hipGraphInstantiate(hipGraphExec_t *executable, hipGraph_t graph, hipGraphNode_t *wrong,
                               char *log, size_t log_bytes) {
  (void)wrong, (void)log, (void)log_bytes;
  return cuGraphInstantiateWithFlags((void *)executable, graph, 0);
}

hipError_t hipGraphLaunch(hipGraphExec_t graph, hipStream_t on) { return cuGraphLaunch(graph, on); }
hipError_t hipGraphDestroy(hipGraph_t graph) { return cuGraphDestroy(graph); }
hipError_t hipGraphExecDestroy(hipGraphExec_t graph) { return cuGraphExecDestroy(graph); }

hipError_t hipEventCreateWithFlags(hipEvent_t *event, unsigned flags) {
  return cuEventCreate((void *)event, flags);
}

hipError_t hipEventDestroy(hipEvent_t event) { return cuEventDestroy(event); }
hipError_t hipEventRecord(hipEvent_t event, hipStream_t on) { return cuEventRecord(event, on); }
hipError_t hipEventQuery(hipEvent_t event) { return cuEventQuery(event); }
hipError_t hipEventSynchronize(hipEvent_t event) { return cuEventSynchronize(event); }

hipError_t hipEventElapsedTime(float *milliseconds, hipEvent_t start, hipEvent_t end) {
  return cuEventElapsedTime(milliseconds, start, end);
}

hipError_t hipModuleLoadData(hipModule_t *module, const void *image) {
  return cuModuleLoadDataEx((void *)module, image, 0, NULL, NULL);
}

hipError_t hipModuleUnload(hipModule_t module) { return cuModuleUnload(module); }

hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t module, const char *name) {
  return cuModuleGetFunction((void *)function, module, name);
}

hipError_t hipModuleGetGlobal(void **address, size_t *size, hipModule_t module, const char *name) {
  return cuModuleGetGlobal_v2(address, size, module, name);
}

hipError_t hipFuncGetAttribute(int *value, hipFunction_attribute name, hipFunction_t function) {
  return cuFuncGetAttribute(value, name, function);
}

hipError_t hipModuleOccupancyMaxPotentialBlockSize(int *grid, int *block, hipFunction_t function,
                                                   size_t shared, int limit) {
  return cuOccupancyMaxPotentialBlockSize(grid, block, function, NULL, shared, limit);
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned gx, unsigned gy, unsigned gz,
                                 unsigned bx, unsigned by, unsigned bz, unsigned shared,
                                 hipStream_t stream, void **params, void **extra) {
  if (((uint64_t)gx * bx | (uint64_t)gy * by | (uint64_t)gz * bz) > UINT32_MAX)
    return hipErrorInvalidConfiguration;
  if (!extra)
    return cuLaunchKernel(function, gx, gy, gz, bx, by, bz, shared, stream, params, NULL);
  if (extra[0] != HIP_LAUNCH_PARAM_BUFFER_POINTER || extra[2] != HIP_LAUNCH_PARAM_BUFFER_SIZE ||
      extra[4] != HIP_LAUNCH_PARAM_END)
    return hipErrorInvalidValue;
  /* CUDA's list ends in a null. */
  void *list[] = {extra[0], extra[1], extra[2], extra[3], NULL};
  return cuLaunchKernel(function, gx, gy, gz, bx, by, bz, shared, stream, params, list);
}
