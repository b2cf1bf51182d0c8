// CPU-ERROR: calls `parallel_for_work_item` inside another one
// GPU-ERROR: calls `parallel_for_work_item` inside another one
#include "../common/kernel.h"

template <class Work> void for_each_item(const Work &work) {
  __olsycl_work_item_scope(0);
  work();
}

KERNEL(nested, int) {
  __olsycl_hierarchical_kernel(static_cast<const void *>(&data));
  for_each_item([&] { for_each_item([&] { data[local_id()] = 1; }); });
}
