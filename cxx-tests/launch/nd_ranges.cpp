// What nd_item, group and sub_group report, and which nd_ranges are refused.
#include "check.hpp"
#include "shared_array.hpp"

#include <algorithm>

using namespace sycl;

template <int D> std::size_t row_major(id<D> index, range<D> extent) {
  std::size_t linear = 0;
  for (int d = 0; d < D; ++d)
    linear = linear * extent[d] + index[d];
  return linear;
}

template <int D> bool work_group_agrees(nd_item<D> it, nd_range<D> space) {
  const group<D> g = it.get_group();
  const range<D> local = space.get_local_range();
  bool ok = it.get_nd_range() == space && it.get_group_range() == space.get_group_range() &&
            g.get_max_local_range() == local && g.get_local_id() == it.get_local_id() &&
            g.get_group_linear_range() == space.get_group_range().size() &&
            g.get_local_linear_range() == local.size() &&
            g.get_local_linear_id() == row_major(it.get_local_id(), local) &&
            it.get_local_linear_id() == g.get_local_linear_id() &&
            it.get_group_linear_id() == row_major(g.get_group_id(), g.get_group_range()) &&
            it.get_global_linear_id() ==
                row_major(it.get_global_id() - it.get_offset(), it.get_global_range()) &&
            khr::this_nd_item<D>().get_global_id() == it.get_global_id() &&
            g.leader() == (it.get_local_id() == id<D>());
  for (int d = 0; d < D; ++d)
    ok = ok && it.get_local_id(d) < local[d] && g[d] == it.get_group(d) &&
         it.get_global_id(d) == g[d] * local[d] + it.get_local_id(d) + space.get_offset()[d];
  return ok;
}

bool sub_group_agrees(sub_group sg, std::size_t local_id, std::size_t local_size) {
  const std::size_t width = sg.get_max_local_range()[0];
  const std::size_t first = sg.get_group_id()[0] * width;
  return first + sg.get_local_id()[0] == local_id && sg.leader() == (first == local_id) &&
         sg.get_local_range()[0] == std::min(width, local_size - first) &&
         sg.get_group_range()[0] == (local_size + width - 1) / width;
}

template <int D> void check_positions(queue &q, nd_range<D> space) {
  shared_array<int> runs(q, space.get_global_range().size() + 1);
  q.parallel_for(space, [=, runs = runs.data()](nd_item<D> it) {
     const bool ok = work_group_agrees(it, space) &&
                     sub_group_agrees(it.get_sub_group(), it.get_local_linear_id(),
                                      space.get_local_range().size());
     runs[it.get_global_linear_id()] += ok ? 1 : 2;
   }).wait();
  CHECK_EQ(std::count(runs.begin(), runs.end() - 1, 1), runs.size() - 1);
  CHECK_EQ(runs.back(), 0);
}

void positions(queue &q) {
  check_positions<1>(q, {0, 8});
  check_positions<1>(q, {0, 0});
  check_positions<2>(q, {{7, 0}, {2, 3}});
  check_positions<1>(q, {97 * 3, 97});
  check_positions<1>(q, {12, 4, 1000});
  check_positions<2>(q, {{15, 14}, {5, 7}});
  check_positions<2>(q, {{4, 6}, {2, 3}, {5, 9}});
  check_positions<3>(q, {{6, 10, 21}, {3, 5, 7}});
  // More groups than a GPU's grid has along y or z.
  check_positions<2>(q, {{70001, 2}, {1, 2}});
  check_positions<3>(q, {{70001, 1, 1}, {1, 1, 1}});
}

void invalid_nd_ranges(queue &q) {
  const std::size_t most = q.get_device().get_info<info::device::max_work_group_size>();
  CHECK_THROWS(errc::nd_range, check_positions<1>(q, {10, 3}));
  CHECK_THROWS(errc::nd_range, check_positions<1>(q, {10, 0}));
  CHECK_THROWS(errc::nd_range, check_positions<1>(q, {2, 4}));
  CHECK_THROWS(errc::nd_range, check_positions<1>(q, {most + 1, most + 1}));
  CHECK_THROWS(errc::nd_range, check_positions<2>(q, {{8, 9}, {4, 2}}));
  CHECK_THROWS(errc::nd_range, check_positions<2>(q, {{2, most}, {2, most}}));
  check_positions<1>(q, {8, 4});
}

void saved_groups_keep_their_identity(queue &q) {
  group<2> *const saved = malloc_shared<group<2>>(4, q);
  q.parallel_for(nd_range<2>({2, 2}, {1, 2}), [=](nd_item<2> it) {
     saved[it.get_global_linear_id()] = it.get_group();
   }).wait();
  CHECK(saved[0] == saved[1] && saved[1] != saved[2] && saved[2] == saved[3]);
  free(saved, q);
}

int main() {
  queue q;
  positions(q);
  invalid_nd_ranges(q);
  saved_groups_keep_their_identity(q);
}
