// A work-item that exits leaves its thread to run the next.
// LAUNCH: leaves 9
// PTX-LARGE: st.global
// PTX-LARGE-NOT: exit;
#include <gpuintrin.h>

void __olsycl_range_kernel(void);
unsigned long __olsycl_global_id(unsigned axis);

__gpu_kernel void leaves(int *data) {
  __olsycl_range_kernel();
  if (data[__olsycl_global_id(0)] != 0)
    __gpu_exit();
  data[__olsycl_global_id(0)] = 1;
}
