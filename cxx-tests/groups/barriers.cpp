// Work-group memory, and values that live across barriers in loops and branches.
// FLAGS: -O0
// FLAGS: -O2
#include "check.hpp"
#include "shared_array.hpp"

#include <numeric>

using namespace sycl;

constexpr int size = 50, groups = 7;
const nd_range<1> space(size *groups, size);

// Each group runs a different number of rounds, and only some take the inner barriers.
void rotation_in_nested_loops(queue &q) {
  shared_array<int> result(q, size * groups);
  q.submit([&](handler &h) {
     local_accessor<int> ring(size, h);
     h.parallel_for(space, [=, out = result.data()](nd_item<1> it) {
       const int me = it.get_local_id(0), rounds = it.get_group(0);
       int carried = me;
       int history[3] = {};
       for (int round = 0; round < rounds; ++round) {
         for (int step = 0; step < 3; ++step) {
           if ((round + step) % 2)
             continue;
           ring[me] = carried;
           group_barrier(it.get_group());
           carried = ring[(me + 1) % size];
           if (me % 3 == step)
             history[step] += carried;
           it.barrier(access::fence_space::local_space);
         }
       }
       out[it.get_global_id()] = carried + 100 * history[me % 3];
     });
   }).wait();
  for (int i = 0; i < size * groups; ++i) {
    int carried = i % size, history = 0;
    for (int round = 0; round < i / size; ++round)
      for (int step = round % 2; step < 3; step += 2) {
        carried = (carried + 1) % size;
        history += i % size % 3 == step ? carried : 0;
      }
    CHECK_EQ(result[i], carried + 100 * history);
  }
}

void collectives_in_a_loop(queue &q) {
  shared_array<long> result(q, size * groups);
  q.parallel_for(space, [out = result.data()](nd_item<1> it) {
     const auto g = it.get_group();
     long value = it.get_local_id(0);
     for (std::size_t round = 0; round < g[0]; ++round)
       value = (reduce_over_group(g, value, plus<>()) + 3 * value) % 1009;
     for (std::size_t round = 0; round < g[0]; ++round)
       value = inclusive_scan_over_group(g, value, plus<>()) % 1013;
     out[it.get_global_id()] = value;
   }).wait();
  for (int g = 0; g < groups; ++g) {
    std::vector<long> values(size);
    std::iota(values.begin(), values.end(), 0);
    for (int round = 0; round < g; ++round) {
      const long sum = std::accumulate(values.begin(), values.end(), 0L);
      for (long &value : values)
        value = (sum + 3 * value) % 1009;
    }
    for (int round = 0; round < g; ++round)
      std::partial_sum(values.begin(), values.end(), values.begin(),
                       [](long x, long y) { return (x + y) % 1013; });
    CHECK(std::equal(values.begin(), values.end(), &result[g * size]));
  }
}

void global_memory_across_a_barrier(queue &q) {
  shared_array<int> written(q, size * groups), result(q, size * groups);
  q.parallel_for(space, [through = written.data(), out = result.data()](nd_item<1> it) {
     const int me = it.get_global_id(0), first = me - it.get_local_id(0);
     through[me] = me;
     it.mem_fence();
     group_barrier(it.get_sub_group());
     group_barrier(it.get_group(), memory_scope::device);
     out[me] = through[first + size - 1 - it.get_local_id(0)];
   }).wait();
  for (int i = 0; i < size * groups; ++i)
    CHECK_EQ(result[i], i / size * size + size - 1 - i % size);
}

struct preset {
  int value = 7;
};

void memory_declared_in_the_kernel(queue &q) {
  using namespace ext::oneapi;
  shared_array<int> result(q, size * groups);
  q.parallel_for(space, [out = result.data()](nd_item<1> it) {
     const auto g = it.get_group();
     const int me = it.get_local_id(0);
     auto &tens = *group_local_memory_for_overwrite<int[size]>(g);
     auto &hundreds = *group_local_memory_for_overwrite<int[size]>(g);
     const int zero = (*group_local_memory<int[size]>(g))[me];
     const int given = *group_local_memory<int>(g, 2);
     const int seven = group_local_memory_for_overwrite<preset>(g)->value;
     tens[me] = 10 * me;
     hundreds[me] = 100 * me;
     group_barrier(g);
     out[it.get_global_id()] = tens[size - 1 - me] + hundreds[me] + zero + given + seven;
   }).wait();
  for (int i = 0; i < size * groups; ++i)
    CHECK_EQ(result[i], 10 * (size - 1 - i % size) + 100 * (i % size) + 9);
}

// Each group gathers every second value of its part, and scatters them to every third place.
void asynchronous_copies(queue &q) {
  constexpr int count = 123;
  shared_array<int> source(q, groups * count * 2), result(q, groups * count * 3, -1);
  std::iota(source.begin(), source.end(), 0);
  q.submit([&](handler &h) {
     local_accessor<int> tile(count, h);
     h.parallel_for(space, [=, in = source.data(), out = result.data()](nd_item<1> it) {
       const std::size_t first = it.get_group(0) * count;
       const auto local = tile.get_multi_ptr<access::decorated::yes>();
       it.wait_for(it.async_work_group_copy(local, decorated_global_ptr<const int>(in + first * 2),
                                            count, 2));
       it.get_group()
           .async_work_group_copy(global_ptr<int>(out + first * 3), local_ptr<int>(local), count, 3)
           .wait();
     });
   }).wait();
  for (int i = 0; i < groups * count * 3; ++i)
    CHECK_EQ(result[i], i % 3 ? -1 : i / 3 * 2);
}

int main() {
  queue q;
  rotation_in_nested_loops(q);
  collectives_in_a_loop(q);
  global_memory_across_a_barrier(q);
  memory_declared_in_the_kernel(q);
  asynchronous_copies(q);
}
