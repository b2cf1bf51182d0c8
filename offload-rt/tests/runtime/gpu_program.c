/* A GPU program as a user of the Offload API would write it, for clang's nvptx64 target. */
#ifdef __NVPTX__
#include <gpuintrin.h>

volatile unsigned base;

__attribute__((constructor(200))) static void second(void) { base *= 10; }
__attribute__((constructor(101))) static void first(void) { base += 7; }

__gpu_kernel void reverse(unsigned *out) {
  static __gpu_local unsigned tile[32] __attribute__((loader_uninitialized));
  unsigned thread = __gpu_thread_id_x(), start = 32 * __gpu_block_id_x();
  tile[thread] = base + start + thread;
  __gpu_sync_threads();
  out[start + thread] = tile[31 - thread];
}
#endif
