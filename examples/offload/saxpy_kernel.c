// The kernel of both examples: plain GPU C, whose bitcode runs on NVIDIA GPUs and on the CPU.
//
//   clang-22 --target=nvptx64 -nogpulib -ffreestanding -O2 -emit-llvm -c saxpy_kernel.c -o saxpy.bc

#include <gpuintrin.h>

__gpu_kernel void saxpy(float a, const float *x, float *y) {
  uint32_t i = __gpu_block_id_x() * __gpu_num_threads_x() + __gpu_thread_id_x();
  y[i] += a * x[i];
}
