// parallel_for_work_group, with variables at both scopes and logical ranges.
#include "check.hpp"
#include "shared_array.hpp"

using namespace sycl;

void scopes(queue &q) {
  constexpr int groups = 5, size = 37;
  shared_array<int> values(q, groups * size), group_runs(q, groups);
  q.submit([&](handler &h) {
     local_accessor<int> reversed(size, h);
     h.parallel_for_work_group(range(groups), range(size),
                               [=, out = values.data(), runs = group_runs.data()](group<1> g) {
                                 runs[g.get_group_id(0)] += 1;
                                 int shared[size];
                                 private_memory<int> mine(g);
                                 g.parallel_for_work_item([&](h_item<1> it) {
                                   mine(it) = static_cast<int>(it.get_global_id(0));
                                   shared[it.get_local_id(0)] = mine(it);
                                   reversed[size - 1 - it.get_local_id(0)] = mine(it);
                                 });
                                 int total = 0;
                                 for (std::size_t i = 0; i < g.get_local_range(0); ++i)
                                   total += shared[i];
                                 g.parallel_for_work_item([&](h_item<1> it) {
                                   out[it.get_global_id()] =
                                       total + 3 * mine(it) + reversed[it.get_local_id()];
                                 });
                               });
   }).wait();
  for (int i = 0; i < groups * size; ++i) {
    const int first = i / size * size;
    CHECK_EQ(values[i], first * size + size * (size - 1) / 2 + 3 * i + first + size - 1 - i % size);
    CHECK_EQ(group_runs[i / size], 1);
  }
}

void logical_ranges(queue &q) {
  shared_array<int> runs(q, 6 * 35);
  q.submit([&](handler &h) {
     h.parallel_for_work_group<class Logical>(
         range(2, 3), range(2, 4), [runs = runs.data()](group<2> g) {
           g.parallel_for_work_item(range(5, 7), [&](h_item<2> it) {
             const bool ok =
                 it.get_local_range() == range(5, 7) && it.get_local() == it.get_logical_local() &&
                 it.get_physical_local_range() == range(2, 4) &&
                 it.get_physical_local_id() == it.get_logical_local_id() % id(2, 4) &&
                 it.get_global_range() == range(4, 12) &&
                 it.get_global_id() == g.get_group_id() * id(2, 4) + it.get_physical_local_id();
             runs[g.get_group_linear_id() * 35 + it.get_local().get_linear_id()] += ok ? 1 : 2;
           });
         });
   }).wait();
  for (const int count : runs)
    CHECK_EQ(count, 1);
}

void size_left_to_the_implementation(queue &q) {
  shared_array<int> runs(q, 8 * 6);
  q.submit([&](handler &h) {
     h.parallel_for_work_group(range(2, 2, 2), [runs = runs.data()](group<3> g) {
       g.parallel_for_work_item(range(1, 2, 3), [&](h_item<3> it) {
         runs[g.get_group_linear_id() * 6 + it.get_local().get_linear_id()] += 1;
       });
     });
   }).wait();
  for (const int count : runs)
    CHECK_EQ(count, 1);
}

void invalid_sizes(queue &q) {
  for (const range<2> size : {range(0, 4), range(33, 32), range(std::size_t{1} << 63, 2)})
    CHECK_THROWS(errc::nd_range, q.submit([&](handler &h) {
      h.parallel_for_work_group(range(1, 1), size, [](group<2>) {});
    }));
}

int main() {
  queue q;
  scopes(q);
  logical_ranges(q);
  size_left_to_the_implementation(q);
  invalid_sizes(q);
}
