// Work-items that have returned take no part in collectives, whichever of them they are.
// FLAGS: -O2
// FLAGS: -O0 -g
// UNCHECKED: barriers
#include <sycl/sycl.hpp>

#include "check.hpp"
#include "shared_array.hpp"

#include <numeric>

constexpr int size = 150, length = 333;

// Who stays: a prefix, a suffix, scattered lanes, whole sub-groups but the outer ones, one, all.
constexpr int patterns = 6;
bool stays(int pattern, int i) {
  const bool each[patterns] = {i < 100, i > 40, i % 3 == 1, i / 64 == 1, i == 77, true};
  return each[pattern];
}

struct results {
  int sum, before, through, joint, first;
  bool all;
};

// Runs a kernel on one work-group for each pattern.
template <class... Arguments> void launch(sycl::queue &q, Arguments... arguments) {
  q.parallel_for(sycl::nd_range<1>(patterns * size, size), arguments...).wait_and_throw();
}

template <bool WholeGroup> void algorithms(sycl::queue &q) {
  shared_array<results> all(q, patterns * size);
  shared_array<int> numbers(q, length), scans(q, patterns * size * length);
  std::iota(numbers.begin(), numbers.end(), 1);
  launch(q, [out = all.data(), in = numbers.data(), to = scans.data()](sycl::nd_item<1> it) {
    const int i = it.get_local_id(0), pattern = it.get_group(0);
    if (!stays(pattern, i))
      return;
    const auto g = std::get<WholeGroup>(std::tuple(it.get_sub_group(), it.get_group()));
    const int first = i - static_cast<int>(g.get_local_linear_id());
    const sycl::plus<int> plus;
    out[it.get_global_id(0)] = {sycl::reduce_over_group(g, i, plus),
                                sycl::exclusive_scan_over_group(g, i, 5, plus),
                                sycl::inclusive_scan_over_group(g, i, plus),
                                sycl::joint_reduce(g, in, in + length, plus),
                                first,
                                sycl::all_of_group(g, stays(pattern, i))};
    sycl::joint_inclusive_scan(g, in, in + length, to + (((pattern * size) + first) * length),
                               plus);
  });
  for (int at = 0; at < patterns * size; ++at) {
    const int pattern = at / size, i = at % size;
    if (!stays(pattern, i))
      continue;
    int sum = 0, before = 0;
    for (int other = 0; other < size; ++other) {
      const bool counts = stays(pattern, other) && all[at - i + other].first == all[at].first;
      sum += counts ? other : 0;
      before += counts && other < i ? other : 0;
    }
    CHECK_EQ(all[at].sum, sum);
    CHECK_EQ(all[at].before, before + 5);
    CHECK_EQ(all[at].through, before + i);
    CHECK_EQ(all[at].joint, length * (length + 1) / 2);
    CHECK(all[at].all);
    for (int n = 1; n <= length; ++n)
      CHECK_EQ(scans[((at - i + all[at].first) * length) + n - 1], n * (n + 1) / 2);
  }
}

void work_group_memory_is_filled(sycl::queue &q) {
  shared_array<int> numbers(q, length), sums(q, patterns * size);
  std::iota(numbers.begin(), numbers.end(), 1);
  launch(q, [in = numbers.data(), out = sums.data()](sycl::nd_item<1> it) {
    if (!stays(it.get_group(0), it.get_local_id(0)))
      return;
    const int start = *sycl::ext::oneapi::group_local_memory<int>(it.get_group(), it.get_group(0));
    int *const tile =
        *sycl::ext::oneapi::group_local_memory_for_overwrite<int[length]>(it.get_group());
    it.async_work_group_copy(sycl::raw_local_ptr<int>(tile), sycl::raw_global_ptr<int>(in), length)
        .wait();
    out[it.get_global_id(0)] = std::accumulate(tile, tile + length, start);
  });
  for (int at = 0; at < patterns * size; ++at)
    CHECK_EQ(sums[at], stays(at / size, at % size) ? (at / size) + (length * (length + 1) / 2) : 0);
}

// Those that return early wait for the launch's own reduction, and still count in it.
void beside_a_reduction(sycl::queue &q) {
  shared_array<int> total(q, 1);
  launch(q, sycl::reduction(total.data(), sycl::plus<int>()), [](sycl::nd_item<1> it, auto &sum) {
    sum += 1;
    if (!stays(it.get_group(0), it.get_local_id(0)))
      return;
    sycl::group_barrier(it.get_group());
    sum += sycl::reduce_over_group(it.get_group(), 1, sycl::plus<int>());
    sum += static_cast<int>(sycl::all_of_group(it.get_sub_group(), true));
  });
  int expected = patterns * size;
  for (int pattern = 0; pattern < patterns; ++pattern) {
    int staying = 0;
    for (int i = 0; i < size; ++i)
      staying += stays(pattern, i);
    expected += (staying * staying) + staying;
  }
  CHECK_EQ(total[0], expected);
}

int main() {
  sycl::queue q;
  algorithms<false>(q);
  algorithms<true>(q);
  work_group_memory_is_filled(q);
  beside_a_reduction(q);
}
