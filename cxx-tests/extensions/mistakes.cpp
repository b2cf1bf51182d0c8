// COMPILE-ERROR: only device_has can be the property of a function
// COMPILE-ERROR: a chunk is a part of a sub-group, or of a chunk that is no smaller
#include <sycl/sycl.hpp>

using namespace sycl::ext::oneapi::experimental;

SYCL_EXT_ONEAPI_FUNCTION_PROPERTY(sub_group_size<8>) void needs_eight();

int main() {
  needs_eight();
  sycl::queue().parallel_for(sycl::nd_range<1>(32, 32), [](sycl::nd_item<1> it) {
    chunked_partition<2>(binary_partition(it.get_sub_group(), it.get_local_id(0) % 2 == 0));
  });
}
