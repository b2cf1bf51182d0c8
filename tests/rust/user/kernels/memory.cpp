// Kernels that use each kind of memory.
#include "common.hpp"
#include <cassert>

using namespace sycl;
using ext::oneapi::experimental::work_group_memory;

void add(queue &q, const int *from, int *to) {
  q.parallel_for(1, [=](id<1> i) { to[i] += from[i]; });
  mirror(q, nullptr);
}

void transpose(handler &h, buffer<int, 2> &source, buffer<int, 2> &destination) {
  const accessor from(source, h, read_only);
  const accessor to(destination, h, write_only);
  h.parallel_for(range(1, 1), [=](id<2> i) { to[i[1]][i[0]] = from[i]; });
}

struct Inputs {
  accessor<int, 1, access_mode::read> terms[2];
  const int *bias;
};

void combine(handler &h, Inputs inputs, accessor<int> sums) {
  h.parallel_for(
      1, [=](id<1> i) { sums[i] = inputs.terms[0][i] + inputs.terms[1][i] + *inputs.bias; });
}

void reverse_groups(handler &h, int *data) {
  const local_accessor<char> signs(1, h);
  const work_group_memory<int[]> values(1, h);
  h.parallel_for(nd_range<1>(1, 1), [=](nd_item<1> item) {
    const size_t own = item.get_local_id(0), opposite = item.get_local_range(0) - 1 - own;
    signs[own] = own % 2, values[own] = data[item.get_global_id(0)];
    group_barrier(item.get_group());
    data[item.get_global_id(0)] = signs[opposite] ? -values[opposite] : values[opposite];
  });
}

void call(queue &q, int *value) {
  q.single_task([=] { *value = from_the_other_file(*value); });
}

void insist(queue &q, int *value) {
  q.single_task([=] { assert(*value == 1); });
}

void twice(queue &q, const int *from, int *to) {
  q.parallel_for(1, [=](id<1> i) { to[i] = 2 * from[i]; });
}

void insist_on_buffer(handler &h, accessor<int> value) {
  h.single_task([=] { assert(value[0] == 1); });
}

// Counts for long enough that the host gets ahead.
void count_slowly(queue &q, int *total, int rounds) {
  q.single_task([=] {
    for (int round = 0; round < rounds; ++round)
      ++atomic_ref<int, memory_order::seq_cst, memory_scope::device>(*total);
  });
}
