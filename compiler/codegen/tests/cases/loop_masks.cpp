// A loop that lanes leave at different times keeps its masks in whole registers.
// X86: vblendvps
// X86-NOT: vpackss
// X86-NOT: vpmovzx
#include "../common/kernel.h"

KERNEL(escapes, float) {
  __olsycl_range_kernel();
  float value = data[global_id()];
  for (int step = 0; step < 1000; ++step) {
    const float square = value * value;
    if (square > 4)
      break;
    value = square - 1.5f;
  }
  data[global_id()] = value;
}
