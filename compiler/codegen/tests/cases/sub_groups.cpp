// A sub-group is a warp on CUDA, and its collectives name only the lanes that the block has.
// GFX9: v_readlane_b32
// GFX11: v_readlane_b32
// PTX: shfl.sync.idx.b32
// PTX: vote.sync.ballot.b32
// PTX: bar.warp.sync
// PTX: 31, -1;
#include "../common/kernel.h"

// LAUNCH: collectives 2 40
KERNEL(collectives, unsigned) {
  const unsigned size = __olsycl_sub_group_size();
  const unsigned lane = local_id() % size;
  auto *scratch = static_cast<int *>(__olsycl_group_scratch(4 * (1024 / size), 4));
  scratch[local_id() / size] = local_id() - static_cast<int>(lane);
  __olsycl_sub_group_barrier();
  EXPECT(static_cast<int>(__olsycl_shuffle(local_id(), 0)) == scratch[local_id() / size]);
  EXPECT(__olsycl_ballot(lane == 0) == 1 && __olsycl_ballot(data[0]) == 0);
}
