// COMPILE-ERROR: a swizzle that repeats an element cannot be written
#include <sycl/sycl.hpp>

int main() {
  sycl::int2 v(1, 2);
  v.swizzle<0, 0>() = v;
}
