// Runs a kernel that checks itself, in work-groups of awkward sizes.
#pragma once

#include "check.hpp"
#include "shared_array.hpp"

// What a group's `i`th work-item or element holds, so that a work-item can work out any result.
inline int value_at(unsigned i) { return static_cast<int>((i * 37 + 11) % 101) - 50; }

// Remembers the line of a work-item's first failed expectation.
struct expectations {
  void operator()(bool holds, int line = __builtin_LINE()) {
    if (!holds && failed_line == 0)
      failed_line = line;
  }
  int failed_line = 0;
};

inline constexpr std::size_t most_work_items = 2 * 256;

// The shapes give short last sub-groups at every width.
template <class Body> void in_every_shape(sycl::queue &q, Body body) {
  using sycl::range;
  for (const range<2> local :
       {range(1, 1), range(1, 7), range(4, 8), range(3, 11), range(97, 1), range(16, 16)}) {
    const range<2> global = local * range(2, 1);
    shared_array<int> failed_lines(q, global.size(), -1);
    q.parallel_for(sycl::nd_range(global, local), [=, out = failed_lines.data()](auto it) {
       expectations expect;
       body(it, expect);
       out[it.get_global_linear_id()] = expect.failed_line;
     }).wait();
    for (const int failed_line : failed_lines)
      CHECK_EQ(failed_line, 0);
  }
}
