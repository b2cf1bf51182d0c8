// `rsqrt` refines the processor's estimate, in registers of the full width even where LLVM would
// prefer half, and a row's leftovers share one masked vector.
// FLAGS: -O2 -fno-math-errno
// X86: vrsqrtps
// X86: vdivps
// X86: vmaskmovps
// FP16: vrsqrt14ps
// FP16: vrcp14ps
// FP16: %zmm
// FP16-NOT: vrsqrtps
// FP16-NOT: %ymm
#include "../common/kernel.h"

KERNEL(inverse_roots, float) {
  __olsycl_range_kernel();
  float x = data[global_id()];
  for (size_t step = 0; step < __olsycl_global_size(1); ++step) {
    x += static_cast<float>(__olsycl_approximate(1 / __builtin_sqrtf(x), 2));
    x += static_cast<float>(__olsycl_approximate(3 / x, ~0U));
  }
  data[global_id()] = x;
}
