// Collectives in sub-groups of a required size, the last of them short.
#include "group_cases.hpp"

#include <algorithm>

using namespace sycl;

int sum_of(std::size_t first, std::size_t end) {
  int sum = 0;
  for (std::size_t i = first; i < end; ++i)
    sum += value_at(i);
  return sum;
}

template <int Width> struct collectives {
  [[sycl::reqd_sub_group_size(Width)]] void operator()(nd_item<1> it) const {
    const sub_group sg = it.get_sub_group();
    const std::size_t me = it.get_local_id(0), size = it.get_local_range(0);
    const std::size_t first = me / Width * Width, end = std::min(first + Width, size);
    const int x = value_at(me);
    expectations expect;
    expect(sg.get_local_id() == me - first && sg.get_local_range()[0] == end - first);
    // The first sub-group falls behind the others.
    if (first == 0)
      expect(reduce_over_group(sg, x, plus<>()) == sum_of(0, end));
    expect(reduce_over_group(it.get_group(), x, plus<>()) == sum_of(0, size));
    expect(exclusive_scan_over_group(it.get_group(), x, plus<>()) == sum_of(0, me));
    expect(shift_group_left(sg, x * 0.1) == value_at(me + 1) * 0.1 || me + 1 == end);
    expect(any_of_group(sg, me == size - 1) == (end == size));
    expect(shift_group_right(sg, x, 3) == value_at(me - 3) || me < first + 3);
    expect(permute_group_by_xor(sg, x, 5) == value_at(me ^ 5) || (me ^ 5) >= end);
    const std::size_t next = (me - first + 1) % Width;
    expect(select_from_group(sg, x, next) == value_at(first + next) || first + next >= end);
    expect(inclusive_scan_over_group(sg, x, plus<>()) == sum_of(first, me + 1));
    expect(reduce_over_group(sg, x * 0.5, plus<>()) == sum_of(first, end) * 0.5);
    const int signed_id = static_cast<int>(me) - 20;
    expect(reduce_over_group(sg, signed_id, minimum<>()) == static_cast<int>(first) - 20);
    expect(reduce_over_group(sg, static_cast<unsigned>(me) << 24, maximum<>()) == (end - 1) << 24);
    // Neighbours in a warp go round a different number of times.
    for (std::size_t round = 0; round != sg.get_group_linear_id() % 3; ++round)
      expect(group_broadcast(sg, me + round) == first + round && all_of_group(sg, me < end));
    failed_lines[it.get_global_id(0)] = expect.failed_line;
  }
  int *failed_lines;
};

template <int Width> void check_width(queue &q) {
  const auto widths = q.get_device().get_info<info::device::sub_group_sizes>();
  for (const std::size_t size : {256, 48, 7, 33, 1, 32, 97}) {
    shared_array<int> failed_lines(q, 2 * size, -1);
    const auto launch = [&] {
      q.parallel_for(nd_range<1>(2 * size, size), collectives<Width>{failed_lines.data()}).wait();
    };
    if (std::count(widths.begin(), widths.end(), Width) == 0) {
      CHECK_THROWS(errc::kernel_not_supported, launch());
      return;
    }
    launch();
    for (const int failed_line : failed_lines)
      CHECK_EQ(failed_line, 0);
  }
}

int main() {
  queue q;
  check_width<8>(q);
  check_width<16>(q);
  check_width<32>(q);
}
