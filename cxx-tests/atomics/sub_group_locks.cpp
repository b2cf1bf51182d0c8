// Atomics on large types, as libraries build them: a work-item tries a lock once in each round, and
// its sub-group votes on whether to go on. The rest of the sub-group may have returned.
// NOT-DPCPP: device_global needs olsycl's own device compiler
// UNCHECKED: barriers
#include <sycl/sycl.hpp>

#include "check.hpp"
#include "shared_array.hpp"

using namespace sycl;
namespace oneapi = sycl::ext::oneapi;

namespace {

constexpr int slots = 3, items = 192, group_size = 96;

struct tally {
  long count, sum;
};

oneapi::experimental::device_global<int[slots]> locks;

bool try_to_add(tally *tallies, int item) {
  const atomic_ref<int, memory_order::relaxed, memory_scope::device> lock(locks[item % slots]);
  if (lock.exchange(1) != 0)
    return false;
  atomic_fence(memory_order::acquire, memory_scope::device);
  tallies[item % slots].count += 1;
  tallies[item % slots].sum += item;
  atomic_fence(memory_order::release, memory_scope::device);
  lock.store(0);
  return true;
}

void add(tally *tallies, int item) {
  const sub_group lanes = oneapi::this_work_item::get_sub_group();
  bool is_added = false;
  do
    is_added = is_added || try_to_add(tallies, item);
  while (oneapi::group_ballot(lanes, !is_added).any());
}

template <class Launch> void adds_items_below(queue &q, int end, Launch launch) {
  shared_array<tally> tallies(q, slots);
  launch(tallies.data(), end).wait();
  for (int slot = 0; slot != slots; ++slot) {
    tally expected{};
    for (int item = slot; item < end; item += slots)
      expected = {expected.count + 1, expected.sum + item};
    CHECK_EQ(tallies[slot].count, expected.count);
    CHECK_EQ(tallies[slot].sum, expected.sum);
  }
}

} // namespace

int main() {
  queue q;
  const nd_range<1> space(items, group_size);
  adds_items_below(q, 101, [&](tally *tallies, int end) {
    return q.parallel_for(range<1>(end), [=](id<1> i) { add(tallies, static_cast<int>(i)); });
  });
  adds_items_below(q, 141, [&](tally *tallies, int end) {
    return q.parallel_for(space, [=](nd_item<1> it) {
      if (const int item = static_cast<int>(it.get_global_id(0)); item < end)
        add(tallies, item);
    });
  });
}
