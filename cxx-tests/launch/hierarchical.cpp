// parallel_for_work_group, with variables at both scopes and logical ranges.
// FLAGS: -O2
// FLAGS: -O0 -g
// OUTPUT: group 10 starts
// OUTPUT: ff 255
// OUTPUT: fe 254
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

// Without a size the program sees one work-item, whatever shares its logical ranges.
void one_physical_work_item(queue &q) {
  shared_array<int> out(q, 3);
  q.submit([&](handler &h) {
     h.parallel_for_work_group(range(3), [out = out.data()](group<1> g) {
       private_memory<int> sum(g);
       g.parallel_for_work_item([&](h_item<1> it) { sum(it) = 0; });
       g.parallel_for_work_item(range(300), [&](h_item<1> it) { sum(it) += it.get_local_id(0); });
       g.parallel_for_work_item([&](h_item<1> it) { out[it.get_global_id()] += sum(it); });
     });
   }).wait();
  for (const int sum : out)
    CHECK_EQ(sum, 300 * 299 / 2);
}

[[gnu::noinline]] void add_upper_half(group<1> g, int *values, std::size_t half) {
  g.parallel_for_work_item(range(half), [&](h_item<1> it) {
    values[it.get_local_id(0)] += values[it.get_local_id(0) + half];
  });
}

[[gnu::noinline]] void count_call(int &calls) { ++calls; }

// Work-items in loops, conditions and called functions, with effects between them.
void control_flow(queue &q) {
  constexpr int groups = 4, count = 128;
  shared_array<int> out(q, groups * 4), tickets(q, 1);
  q.submit([&](handler &h) {
     h.parallel_for_work_group(
         range(groups), range(48), [out = out.data(), tickets = tickets.data()](group<1> g) {
           const atomic_ref<int, memory_order::relaxed, memory_scope::device> next(*tickets);
           const int ticket = next++;
           int *const own = out + (ticket * 4);
           if (ticket == 3)
             return;
           int values[count], calls = 0, wanted = -1, hits = 0;
           for (int i = 0; i < count; ++i)
             values[i] = i * ticket;
           g.parallel_for_work_item([&](h_item<1> it) {
             if (it.get_local_id(0) == 41)
               wanted = values[41];
             if (it.get_local_id(0) % 2 == 0)
               return;
             ++atomic_ref<int, memory_order::relaxed, memory_scope::work_group>(hits);
           });
           for (std::size_t half = count / 2; half != 0; half /= 2) {
             add_upper_half(g, values, half);
             count_call(calls);
             if (ticket == 2 && half == 2)
               break;
           }
           if (wanted != 0)
             g.parallel_for_work_item(range(1), [=](h_item<1>) { own[0] += wanted; });
           own[1] += values[0];
           own[2] += calls;
           own[3] += hits;
         });
   }).wait();
  CHECK_EQ(tickets[0], groups);
  const std::vector<int> expected{0, 0, 7, 24, 41, 8128, 7, 24, 82, 8064, 6, 24, 0, 0, 0, 0};
  CHECK(std::equal(expected.begin(), expected.end(), out.begin()));
}

struct counted {
  ~counted() {
    if (total)
      atomic_ref<int, memory_order::relaxed, memory_scope::device>(*total) += values[1];
  }
  int values[3] = {1, 2, 3};
  int *total = nullptr;
};

struct mixed {
  explicit mixed(group<2> g) : own(g) {}
  int shared[6] = {};
  private_memory<counted, 2> own;
};

void private_objects(queue &q) {
  shared_array<int> out(q, 6), total(q, 1);
  q.submit([&](handler &h) {
     h.parallel_for_work_group(
         range(1, 1), range(2, 3), [out = out.data(), total = total.data()](group<2> g) {
           mixed both(g);
           private_memory<int, 2> first(g), second(g), *from = &first, *to = &second;
           // Each physical work-item runs two of these, in turn.
           g.parallel_for_work_item(range(4, 3), [&](h_item<2> it) {
             const std::size_t own = it.get_physical_local().get_linear_id();
             both.own(it).values[own % 3] += 10;
             both.own(it).total = total;
             both.shared[own] += 1;
             first(it) = static_cast<int>(own);
           });
           for (int round = 0; round < both.shared[5] + 1; ++round, std::swap(from, to))
             g.parallel_for_work_item([&](h_item<2> it) { (*to)(it) = 2 * (*from)(it); });
           g.parallel_for_work_item([&](h_item<2> it) {
             const std::size_t own = it.get_local().get_linear_id();
             out[own] = second(it) + both.own(it).values[own % 3];
           });
         });
   }).wait();
  for (int i = 0; i < 6; ++i)
    CHECK_EQ(out[i], (8 * i) + 21 + (i % 3));
  CHECK_EQ(total[0], (6 * 2) + (2 * 20));
}

// A captured table, a copy at work-group scope, and a stream at both scopes.
void captures(queue &q) {
  constexpr int size = 40;
  shared_array<int> in(q, size, 5), out(q, size);
  const int table[4] = {2, 3, 5, 7};
  q.submit([&](handler &h) {
     const local_accessor<int> tile(size, h);
     const stream os(4096, 256, h);
     h.parallel_for_work_group(
         range(1), range(size), [=, in = in.data(), out = out.data()](group<1> g) {
           using global = raw_global_ptr<int>;
           g.wait_for(g.async_work_group_copy(tile.get_multi_ptr<access::decorated::no>(),
                                              global(in), size));
           os << "group " << 2 * tile[size - 1] << " starts" << endl;
           g.parallel_for_work_item([&](h_item<1> it) {
             const std::size_t i = it.get_local_id(0);
             out[i] = tile[i] * table[i % 4];
             if (i < 2)
               os << hex << 255 - i << ' ' << dec << 255 - i << endl;
           });
         });
   }).wait();
  for (int i = 0; i < size; ++i)
    CHECK_EQ(out[i], 5 * table[i % 4]);
}

void attributes(queue &q) {
  CHECK_THROWS(errc::kernel_not_supported, q.submit([](handler &h) {
    h.parallel_for_work_group(range(1), range(9001),
                              [](group<1>) [[sycl::reqd_sub_group_size(9001)]] {});
  }));
  shared_array<int> runs(q, 1);
  const auto kernel = [runs = runs.data()](group<1>) [[sycl::reqd_work_group_size(8)]] { ++*runs; };
  const auto launch = [&](auto... size) {
    q.submit([&](handler &h) { h.parallel_for_work_group(range(1), size..., kernel); }).wait();
  };
  launch();
  launch(range(8));
  CHECK_THROWS(errc::nd_range, launch(range(9)));
  CHECK_EQ(runs[0], 2);
}

void invalid_sizes(queue &q) {
  for (const range<2> size :
       {range(0, 0), range(0, 4), range(129, 64), range(std::size_t{1} << 63, 2)})
    CHECK_THROWS(errc::nd_range, q.submit([&](handler &h) {
      h.parallel_for_work_group(range(1, 1), size, [](group<2>) {});
    }));
}

int main() {
  queue q;
  scopes(q);
  logical_ranges(q);
  size_left_to_the_implementation(q);
  one_physical_work_item(q);
  control_flow(q);
  private_objects(q);
  captures(q);
  attributes(q);
  invalid_sizes(q);
}
