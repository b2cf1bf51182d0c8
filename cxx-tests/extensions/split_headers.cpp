// A program that never includes sycl.hpp.
#include "check.hpp"

#include <sycl/khr/split_headers/builtins_math.hpp>
#include <sycl/khr/split_headers/index_space.hpp>
#include <sycl/khr/split_headers/queue.hpp>
#include <sycl/khr/split_headers/usm.hpp>
#include <sycl/khr/work_item_queries.hpp>

static_assert(SYCL_KHR_SPLIT_HEADERS == 1 && SYCL_EXT_ONEAPI_BFLOAT16 == 1);

int main() {
  sycl::queue q;
  auto *const roots = sycl::malloc_shared<float>(6, q);
  q.parallel_for(sycl::nd_range<1>(6, 2), [=](sycl::nd_item<1>) {
     const std::size_t i = sycl::khr::this_nd_item<1>().get_global_id(0);
     roots[i] = sycl::sqrt(static_cast<float>(i)) + sycl::khr::this_group<1>().get_group_id(0);
   }).wait();
  CHECK_EQ(roots[4], 4);
  sycl::free(roots, q);
}
