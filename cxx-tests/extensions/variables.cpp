// Variables that each device or each work-group has one of.
// FLAGS: -O2
// FLAGS: -O0 -g -std=c++20
// SOURCES: parts/other_variables.cpp
// NOT-DPCPP: both kinds of variable need olsycl's own device compiler
#include <sycl/sycl.hpp>

#include "check.hpp"
#include "shared_array.hpp"

using namespace sycl;
using namespace sycl::ext::oneapi::experimental;

SYCL_EXTERNAL extern device_global<int> from_other_file;
extern device_global<int> calls;
extern device_global<int> never_defined;
SYCL_EXTERNAL void count_call();
int read_own_of_other_file(queue &q);

static device_global<int> own;
inline device_global<float[2][3], decltype(properties(device_image_scope, host_access_read))> table{
    1.5, 2, 3};
static_assert(decltype(table)::has_property<device_image_scope_key>());

namespace {

struct point {
  int x, y;
};
device_global<point *> pointer;
template <int Start> struct counter {
  static inline device_global<int> value{Start};
};

template <class Variable> int read(queue &q, const Variable &variable) {
  int value = -99;
  q.memcpy(&value, variable).wait();
  return value;
}

void globals_keep_their_values(queue &q) {
  CHECK_EQ(read(q, own), 0);
  q.parallel_for(range<1>(100), [](id<1> i) {
     int &chosen = i % 4 == 0 ? own : from_other_file;
     atomic_ref<int, memory_order::relaxed, memory_scope::device>(chosen) += 1;
   }).wait();
  CHECK_EQ(read(q, own), 25);
  CHECK_EQ(read(q, from_other_file), 115);
  CHECK_EQ(read_own_of_other_file(q), -2);

  q.single_task([] { count_call(); }).wait();
  CHECK_EQ(read(q, calls), 1);

  for (int round = 0; round != 2; ++round) {
    queue apart(context(q.get_device()), q.get_device());
    CHECK_EQ(read(apart, from_other_file), 40);
    apart.single_task([] { from_other_file = 7; }).wait();
    CHECK_EQ(read(apart, from_other_file), 7);
  }
  queue beside(q.get_device());
  CHECK_EQ(read(beside, from_other_file), 115);
}

void copies_reach_parts(queue &q) {
  const float given[] = {8, 9};
  float all[6];
  const event written = q.copy(given, table, 2, 4);
  const event doubled = q.single_task(written, [] { table[1][0] = table[0][0] + table[1][2]; });
  q.copy(table, all, 6, 0, doubled).wait();
  CHECK(all[0] == 1.5F && all[2] == 3 && all[3] == 10.5F && all[4] == 8);
  CHECK_THROWS(errc::invalid, q.copy(given, table, 2, 5));
  CHECK_THROWS(errc::invalid, q.memcpy(all, table, 4, ~std::size_t{0}));

  shared_array<point> target(q, 1);
  const point *const address = target.data();
  q.submit([&](handler &h) { h.memcpy(pointer, static_cast<const void *>(&address)); }).wait();
  // Only device code instantiates the counter.
  q.parallel_for(range<1>(1), [](auto it) {
     pointer->y = counter<decltype(it)::dimensions + 4>::value;
   }).wait();
  CHECK_EQ(target[0].y, 5);
}

work_group_static<int> first_id;

int *shared_row() {
  work_group_static<int[32]> row{};
  return row;
}

void statics_belong_to_work_groups(queue &q) {
  shared_array<int> results(q, 96);
  int *const out = results.data();
  q.parallel_for(nd_range<1>(96, 32), [=](nd_item<1> it) {
     static work_group_static<point> corner;
     const int local = static_cast<int>(it.get_local_id(0));
     const int global = static_cast<int>(it.get_global_id(0));
     shared_row()[local] = global;
     if (local == 0) {
       first_id = global;
       (&corner)->x = 1000;
     }
     group_barrier(it.get_group());
     out[global] = shared_row()[31 - local] - first_id + (&corner)->x;
   }).wait();
  for (int i = 0; i != 96; ++i)
    CHECK_EQ(out[i], 1031 - i % 32);
}

} // namespace

int main() {
  queue q;
  globals_keep_their_values(q);
  copies_reach_parts(q);
  statics_belong_to_work_groups(q);
}
