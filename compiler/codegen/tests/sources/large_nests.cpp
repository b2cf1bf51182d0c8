// Recursive templates that make one nest of hundreds of loops.
#include "../common/kernel.h"

// Has 2 ^ (Depth + 1) - 1 loops, and takes 2 ^ Depth steps if each runs once.
template <int Depth, class Step> static unsigned nest(unsigned a, unsigned trips, Step step) {
  for (unsigned i = 0; i < trips; ++i) {
    if constexpr (Depth == 0)
      a = step(a);
    else
      a = nest<Depth - 1>(nest<Depth - 1>(a, trips, step), trips, step);
  }
  return a;
}

static unsigned from_neighbour(unsigned a) {
  return __olsycl_shuffle(a, (local_id() ^ 1) % __olsycl_sub_group_size()) + 1;
}

KERNEL(large, unsigned) {
  __olsycl_show_sub_groups();
  const unsigned one = data[0] + 1, own = local_id();
  const auto step = [](unsigned a) { return from_neighbour(a); };
  unsigned a = own;
  for (unsigned round = 0; round < 3 * one; ++round) {
    a = nest<7>(a, one, step);
    if (round == one)
      barrier();
    a = from_neighbour(nest<2>(a, one, step));
  }
  EXPECT(a == (own ^ 1) + (3 * (128 + 4 + 1)));
}

KERNEL(unrolled, unsigned) {
  __olsycl_show_sub_groups();
  const unsigned one = __olsycl_sub_group_size() / 32, own = local_id();
  const auto step = [](unsigned a) { return a + 1; };
  unsigned a = own;
  for (unsigned round = 0; round < data[0] + 3; ++round)
    a = from_neighbour(nest<2>(nest<7>(a, one, step), one, step));
  EXPECT(a == (own ^ 1) + (3 * (128 + 4 + 1)));
}
