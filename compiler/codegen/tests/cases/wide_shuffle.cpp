// A shuffle among more lanes than a register holds takes whole registers, and not single lanes.
// X86: vpermd
// AVX512: vpermd
#include "../common/kernel.h"

// LAUNCH: any_source 2 64
KERNEL(any_source, unsigned) {
  __olsycl_show_sub_groups();
  const unsigned size = __olsycl_sub_group_size(), own = local_id();
  const unsigned source = (own * 7 + 3 + data[0]) % size;
  data[1 + own] = __olsycl_shuffle(own, source) ^ (own - own % size + source);
  EXPECT(data[1 + own] == 0);
}
