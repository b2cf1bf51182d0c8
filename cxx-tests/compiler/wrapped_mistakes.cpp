// Through SYCL's own wrappers, a mistake still has the user's names and lines.
// COMPILE-ERROR: wrapped_mistakes.cpp:9:43: error: kernel captures 'scale' by reference
// COMPILE-ERROR: wrapped_mistakes.cpp:10:55: error: kernel argument 'buffer' has type 'sycl::buffer
// COMPILE-ERROR: wrapped_mistakes.cpp:11:66: error: device code cannot 'throw'
#include <sycl/sycl.hpp>

void mistakes(sycl::queue &q, int *sum, int scale, sycl::buffer<int> buffer) {
  const auto total = sycl::reduction(sum, sycl::plus<>());
  q.parallel_for(sycl::range(8), total, [&scale](auto, auto &part) { part += scale; });
  q.submit([&](sycl::handler &h) { h.parallel_for(8, [buffer](sycl::id<1>) {}); });
  q.parallel_for(sycl::nd_range<1>(8, 8), [](sycl::nd_item<1>) { throw 1; });
}
