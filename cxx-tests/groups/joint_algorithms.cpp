// The algorithms in which a group works through a range, shorter or longer than the group.
#include "group_cases.hpp"

using namespace sycl;

constexpr int longest = 300;

// An operation with no known identity.
struct larger_magnitude {
  int operator()(int x, int y) const { return x * x * 2 + (x < 0) < y * y * 2 + (y < 0) ? y : x; }
};

template <class Group> void searches(Group g, const int *in, int n, expectations &expect) {
  const int *const end = in + n;
  int sum = 0, largest = 0;
  for (int i = 0; i < n; ++i) {
    sum += in[i];
    largest = larger_magnitude()(largest, in[i]);
  }
  expect(joint_reduce(g, in, end, plus<>()) == sum);
  expect(joint_reduce(g, in, end, 0.25, plus<>()) == sum + 0.25);
  expect(joint_reduce(g, in, end, larger_magnitude()) == largest);
  expect(joint_reduce(g, in, end, 0, larger_magnitude()) == largest);
  const auto is_largest = [=](int x) { return x == largest; };
  expect(joint_any_of(g, in, end, is_largest) == (n != 0));
  expect(joint_none_of(g, in, end, is_largest) == (n == 0));
  expect(joint_all_of(g, in, end, is_largest) == (n <= 1));
}

// `out` is the group's own. Every work-item checks all of it, which shows that the call waited.
template <class Group> void scans(Group g, const int *in, int n, long *out, expectations &expect) {
  const auto holds_sums = [&](long sum, bool inclusive) {
    bool ok = true;
    for (int i = 0; i < n; sum += in[i++])
      ok &= out[i] == sum + (inclusive ? in[i] : 0);
    return ok;
  };
  expect(joint_exclusive_scan(g, in, in + n, out, plus<>()) == out + n && holds_sums(0, false));
  expect(joint_inclusive_scan(g, in, in + n, out, plus<>(), 5L) == out + n && holds_sums(5, true));

  const auto refill = [&] {
    group_barrier(g);
    if (g.get_local_linear_id() + 1 == g.get_local_linear_range())
      for (int i = 0; i < n; ++i)
        out[i] = in[i];
  };
  refill();
  expect(joint_exclusive_scan(g, out, out + n, out, -3L, plus<>()) == out + n);
  expect(holds_sums(-3, false));
  refill();
  const raw_global_ptr<long> first(out);
  expect(joint_inclusive_scan(g, first, first + n, first, plus<>()) == first + n);
  expect(holds_sums(0, true));
}

int main() {
  queue q;
  shared_array<int> values(q, longest);
  for (int i = 0; i < longest; ++i)
    values[i] = value_at(i);
  shared_array<long> outputs(q, most_work_items * longest);
  for (const int n : {0, 1, 5, 64, longest}) {
    const auto check_group = [n, in = values.data(), out = outputs.data()](auto g, std::size_t item,
                                                                           expectations &expect) {
      searches(g, in, n, expect);
      scans(g, in, n, out + group_broadcast(g, item) * longest, expect);
    };
    in_every_shape(q, [=](nd_item<2> it, expectations &expect) {
      check_group(it.get_group(), it.get_global_linear_id(), expect);
    });
    in_every_shape(q, [=](nd_item<2> it, expectations &expect) {
      check_group(it.get_sub_group(), it.get_global_linear_id(), expect);
    });
  }
}
