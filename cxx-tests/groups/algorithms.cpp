// The group functions and algorithms that take a value from each work-item.
#include "group_cases.hpp"

#include <climits>

using namespace sycl;

static_assert(is_group_v<group<2>> && is_group_v<sub_group> && !is_group_v<nd_item<1>>);
static_assert(known_identity_v<plus<>, int> == 0 && known_identity_v<multiplies<>, half> == 1);
static_assert(known_identity_v<bit_and<>, unsigned char> == 255 &&
              known_identity_v<bit_and<>, bool>);
static_assert(known_identity_v<bit_or<long>, long> == 0 && known_identity_v<bit_xor<>, int> == 0);
static_assert(known_identity_v<logical_and<>, bool> && !known_identity_v<logical_or<>, bool>);
static_assert(known_identity_v<minimum<>, int> == INT_MAX);
static_assert(known_identity_v<maximum<>, const int> == INT_MIN);
static_assert(known_identity_v<maximum<>, float> == -std::numeric_limits<float>::infinity());
static_assert(has_known_identity_v<std::plus<>, double> && !has_known_identity_v<bit_or<>, float>);
static_assert(!has_known_identity_v<logical_or<>, int> && !has_known_identity_v<plus<>, float2>);

// Has padding, an odd size in words and no default constructor.
struct record {
  explicit record(std::size_t i) : tag(static_cast<char>(i)), number(value_at(i)), third(i / 3.0) {}
  bool operator==(const record &other) const {
    return tag == other.tag && number == other.number && third == other.third;
  }
  char tag;
  int number;
  double third;
  char last = 'z';
};

template <class T, class Op> T fold(std::size_t count, T total, Op op) {
  for (std::size_t i = 0; i < count; ++i)
    total = static_cast<T>(op(total, static_cast<T>(value_at(i))));
  return total;
}

template <class Group> void broadcasts_and_votes(Group g, expectations &expect) {
  const std::size_t me = g.get_local_linear_id(), n = g.get_local_linear_range();
  expect(group_broadcast(g, value_at(me)) == value_at(0));
  expect(group_broadcast(g, record(me), n / 2) == record(n / 2));
  expect(group_broadcast(g, me, typename Group::id_type(g.get_local_range() - 1)) == n - 1);
  expect(any_of_group(g, me == n - 1));
  expect(!any_of_group(g, me, [=](std::size_t i) { return i == n; }));
  expect(all_of_group(g, me < n));
  expect(!all_of_group(g, me, [=](std::size_t i) { return i != n / 2; }));
  expect(!none_of_group(g, me == 0));
  expect(none_of_group(g, me, [=](std::size_t i) { return i > n; }));
}

template <class Group> void reductions_and_scans(Group g, expectations &expect) {
  const std::size_t me = g.get_local_linear_id(), n = g.get_local_linear_range();
  const int x = value_at(me);
  expect(reduce_over_group(g, x, plus<>()) == fold(n, 0, plus<>()));
  expect(reduce_over_group(g, x, 0.5, plus<double>()) == fold(n, 0.5, plus<>()));
  expect(reduce_over_group(g, half(x), maximum<>()) == fold(n, INT_MIN, maximum<>()));
  expect(reduce_over_group(g, static_cast<unsigned char>(x), bit_xor<>()) ==
         fold<unsigned char>(n, 0, bit_xor<>()));
  expect(reduce_over_group(g, x != 50, logical_and<>()) == (fold(n, 0, maximum<>()) != 50));
  expect(reduce_over_group(g, int3(x, 1, 0), plus<>()).y() == static_cast<int>(n));
  expect(inclusive_scan_over_group(g, x, plus<>()) == fold(me + 1, 0, plus<>()));
  expect(inclusive_scan_over_group(g, x, minimum<>(), -45L) == fold(me + 1, -45L, minimum<>()));
  expect(exclusive_scan_over_group(g, x, maximum<>()) == fold(me, INT_MIN, maximum<>()));
  expect(exclusive_scan_over_group(g, x, 7.0F, plus<>()) == fold(me, 7.0F, plus<>()));
  expect(exclusive_scan_over_group(g, int2(x, 1), plus<>()).y() == static_cast<int>(me));
  expect(exclusive_scan_over_group(g, mint2(0, x), minimum<mint2>())[1] ==
         fold(me, INT_MAX, minimum<>()));
  static_assert(
      std::is_same_v<decltype(inclusive_scan_over_group<Group, int, plus<>, long>(g, x, {}, 0)),
                     long>);
}

void shuffles(sub_group sg, expectations &expect) {
  const unsigned me = sg.get_local_linear_id(), n = sg.get_local_linear_range();
  const record mine(me);
  const auto expect_from = [&](unsigned lane, const record &got, int line = __builtin_LINE()) {
    expect(lane >= n || got == record(lane), line);
  };
  expect_from(me + 1, shift_group_left(sg, mine));
  expect_from(me + 3, shift_group_left(sg, mine, 3));
  expect_from(me - 1, shift_group_right(sg, mine));
  expect_from(me, shift_group_right(sg, mine, 0));
  expect_from(me ^ 5, permute_group_by_xor(sg, mine, 5));
  expect_from(n - 1 - me, select_from_group(sg, mine, n - 1 - me));
}

int main() {
  queue q;
  in_every_shape(q, [](nd_item<2> it, expectations &expect) {
    broadcasts_and_votes(it.get_group(), expect);
    reductions_and_scans(it.get_group(), expect);
  });
  in_every_shape(q, [](nd_item<2> it, expectations &expect) {
    broadcasts_and_votes(it.get_sub_group(), expect);
    shuffles(it.get_sub_group(), expect);
    // One sub-group does not wait for another.
    if (it.get_sub_group().get_group_linear_id() % 2 == 0)
      reductions_and_scans(it.get_sub_group(), expect);
  });
}
