// A hierarchical kernel's arrays are work-group memory, and its work-items run side by side.
// LAUNCH: reverse 2 64
// PTX: st.shared
// PTX: .maxntid 1024
// PTX-NOT: .local
// GFX9: ds_write
// X86: vpmulld
#include "../common/kernel.h"

template <class Work> void for_each_item(const Work &work) {
  __olsycl_work_item_scope(0);
  work(local_id());
}

KERNEL(reverse, int) {
  __olsycl_hierarchical_kernel(static_cast<const void *>(&data));
  int *const own = data + (128 * __olsycl_group_id(0));
  int tile[64];
  const int factor = own[64] += 3;
  for_each_item([&](int i) { tile[i] = factor * i; });
  for_each_item([&](int i) { own[i] = tile[63 - i]; });
  if (own[0] != 3 * 63 || own[64] != 3)
    __builtin_trap();
}
