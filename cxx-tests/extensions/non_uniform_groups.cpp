// Group functions over parts of a sub-group, in branches that the other parts do not take.
// FLAGS: -O2
// FLAGS: -O0 -g
#include <sycl/sycl.hpp>

#include "check.hpp"
#include "shared_array.hpp"

using namespace sycl;
using namespace sycl::ext::oneapi::experimental;

static_assert(is_group_v<chunk<4, sub_group>> && is_user_constructed_group_v<opportunistic_group>);
static_assert(!std::is_same_v<opportunistic_group, ballot_group<sub_group>> &&
              is_group_v<decltype(get_tangle_group(std::declval<sub_group>()))>);
static_assert(is_fixed_topology_group_v<group<2>> &&
              !is_fixed_topology_group_v<fragment<sub_group>>);

namespace {

// The last sub-group is short, whatever the width.
constexpr unsigned items = 68;

struct seen {
  unsigned width, part, rank, size, sum, before, last, next, any, joint, inner, inner_id, chunk_id,
      chunk_sum, ticket;
};

bool is_chosen(unsigned item) { return item % 3 == 1; }

void observe(nd_item<1> it, seen *all, unsigned *counter) {
  const sub_group lanes = it.get_sub_group();
  const auto item = static_cast<unsigned>(it.get_global_id(0));
  seen &own = all[item];
  own.width = lanes.get_max_local_range()[0];

  const auto part = binary_partition(lanes, is_chosen(item));
  own.part = part.get_group_linear_id();
  own.rank = part.get_local_linear_id();
  own.size = part.get_local_linear_range();
  own.any = any_of_group(part, item == 4);
  if (is_chosen(item)) {
    own.sum = reduce_over_group(part, item, plus<>());
    own.next = shift_group_left(part, item);
    const unsigned values[] = {1, 2, 3, 4, 5};
    own.joint = joint_reduce(part, values, values + 5, plus<>());
  } else {
    own.before = exclusive_scan_over_group(part, item, plus<>());
    group_barrier(part);
    own.last = static_cast<unsigned>(group_broadcast(part, item + 0.5, own.size - 1));
    const auto inner = get_ballot_group(part, item % 2 == 1);
    own.inner = inner.get_local_linear_range();
    own.inner_id = inner.get_group_linear_id();
  }

  const auto four = chunked_partition<4>(lanes);
  own.chunk_id = four.get_group_linear_id();
  if (item / 4 % 2 == 0)
    own.chunk_sum = reduce_over_group(fragment<sub_group>(four), item, plus<>()) +
                    permute_group_by_xor(get_fixed_size_group<2>(four), item, 1);

  if (item % 2 == 1) {
    const opportunistic_group here = this_kernel::get_opportunistic_group();
    unsigned first = 0;
    if (here.leader())
      first = atomic_ref<unsigned, memory_order::relaxed, memory_scope::device>(*counter).fetch_add(
          here.get_local_linear_range());
    own.ticket = group_broadcast(here, first) + here.get_local_linear_id();
  }
}

void verify(const shared_array<seen> &all) {
  std::vector<bool> is_taken(items / 2);
  for (unsigned item = 0; item != items; ++item) {
    const seen &own = all[item];
    const unsigned start = item / own.width * own.width;
    std::vector<unsigned> part;
    for (unsigned other = start; other != std::min(start + own.width, items); ++other)
      if (is_chosen(other) == is_chosen(item))
        part.push_back(other);
    const auto self = std::find(part.begin(), part.end(), item);
    CHECK_EQ(own.part, is_chosen(item));
    CHECK_EQ(own.rank, self - part.begin());
    CHECK_EQ(own.size, part.size());
    CHECK_EQ(own.any, std::count(part.begin(), part.end(), 4));
    if (is_chosen(item)) {
      CHECK_EQ(own.sum, std::accumulate(part.begin(), part.end(), 0U));
      CHECK(item == part.back() || own.next == self[1]);
      CHECK_EQ(own.joint, 15);
    } else {
      CHECK_EQ(own.before, std::accumulate(part.begin(), self, 0U));
      CHECK_EQ(own.last, part.back());
      CHECK_EQ(own.inner_id, item % 2);
      CHECK_EQ(own.inner, std::count_if(part.begin(), part.end(),
                                        [&](unsigned other) { return other % 2 == item % 2; }));
    }
    CHECK_EQ(own.chunk_id, (item - start) / 4);
    CHECK_EQ(own.chunk_sum, item / 4 % 2 == 0 ? item / 4 * 16 + 6 + (item ^ 1) : 0);
    if (item % 2 == 1) {
      CHECK(!is_taken.at(own.ticket));
      is_taken[own.ticket] = true;
    }
  }
}

template <class Properties> void run(queue &q, Properties wanted) {
  shared_array<seen> results(q, items);
  shared_array<unsigned> tickets(q, 1);
  seen *const all = results.data();
  unsigned *const counter = tickets.data();
  q.parallel_for(nd_range<1>(items, items), wanted, [=](nd_item<1> it) {
     observe(it, all, counter);
   }).wait();
  verify(results);
}

} // namespace

int main() {
  queue q;
  CHECK(q.get_device().has(aspect::ext_oneapi_fragment) &&
        q.get_device().has(aspect::ext_oneapi_chunk));
  run(q, properties{});
  run(q, properties{sub_group_size<8>});
}
