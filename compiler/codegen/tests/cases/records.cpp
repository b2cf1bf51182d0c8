// Fields, rows and flat indices need no access or division for each lane.
// X86: vpsrld
// X86: vunpck
// X86: vcvttpd2dq
// X86-NOT: vpinsr
// X86-NOT: vinsertps
// AVX512: vcvttpd2dq
// AVX512-NOT: gather
#include "../common/kernel.h"

struct Pixel {
  unsigned char red, green, blue, alpha;
};

KERNEL(brightness, float) {
  __olsycl_range_kernel();
  const Pixel &pixel = reinterpret_cast<const Pixel *>(data)[global_id()];
  data[global_id()] = static_cast<float>(pixel.red * 77 + pixel.green * 150 + pixel.blue * 29);
}

KERNEL(row_sums, float) {
  __olsycl_range_kernel();
  float sum = 0;
  for (size_t column = 0; column < 1000; ++column)
    sum += data[global_id() * 1000 + column];
  data[global_id()] = sum;
}

KERNEL(quotients, int) {
  __olsycl_range_kernel();
  data[global_id()] /= data[global_id() + __olsycl_global_size(0)];
}
