// An assert that fails in a kernel ends the program and says which it was.
// FAILS
// OUTPUT: index != 3
#include <sycl/sycl.hpp>

#include <cassert>

int main() {
  sycl::queue().parallel_for(8, [](sycl::id<1> index) { assert(index != 3); }).wait_and_throw();
}
