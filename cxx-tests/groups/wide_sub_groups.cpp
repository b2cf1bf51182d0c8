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
    failed_lines[it.get_global_id(0)] = expect.failed_line;
  }
  int *failed_lines;
};

template <int Width> void check_width(queue &q) {
  const auto widths = q.get_device().get_info<info::device::sub_group_sizes>();
  for (const std::size_t size : {1, 7, 32, 33, 97, 256}) {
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
  check_width<32>(q);
}
