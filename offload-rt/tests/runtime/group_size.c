/* A GPU program without variables, whose kernel is therefore compiled on its own. */
#ifdef __NVPTX__
#include <gpuintrin.h>

__gpu_kernel void group_size(unsigned *out) {
  unsigned row = __gpu_block_id_x() * __gpu_num_threads_y() + __gpu_thread_id_y();
  out[row * __gpu_num_threads_x() + __gpu_thread_id_x()] = __gpu_num_threads_x();
}
#endif
