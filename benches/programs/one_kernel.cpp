// The smallest useful program, for timing compiles and start-up.
#include <sycl/sycl.hpp>

int main() {
  sycl::queue queue;
  int *squares = sycl::malloc_shared<int>(64, queue);
  queue.parallel_for(64, [=](sycl::id<1> i) { squares[i] = static_cast<int>(i * i); }).wait();
  const bool right = squares[63] == 63 * 63;
  sycl::free(squares, queue);
  return right ? 0 : 1;
}
