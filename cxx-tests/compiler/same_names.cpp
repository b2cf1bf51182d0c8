// Kernels of one name in two files each run their own code, on their own captures.
// SOURCES: parts/same_names.cpp
// FLAGS: -O0
// FLAGS: -O2
#include "check.hpp"
#include <sycl/sycl.hpp>

class Shared;
void runOther(sycl::queue &q, int *out);
extern SYCL_EXTERNAL int triple(int n);

static void run(sycl::queue &q, int *out) {
  int value = 1;
  q.single_task([out, value] { out[0] = value; }).wait();
  q.single_task<Shared>([out, value] { out[1] = triple(value + 1); }).wait();
}

int main() {
  sycl::queue q;
  int *out = sycl::malloc_shared<int>(2, q);
  run(q, out);
  CHECK_EQ(out[0], 1);
  CHECK_EQ(out[1], 6);
  runOther(q, out);
  CHECK_EQ(out[0], 20);
  CHECK_EQ(out[1], 30);
  sycl::free(out, q);
}
