// parallel_for over a range runs every index once, however the launch and the kernel are spelled.
#include "check.hpp"
#include "shared_array.hpp"

#include <algorithm>

using namespace sycl;

template <class T> using counter = atomic_ref<T, memory_order::relaxed, memory_scope::device>;

template <int D> void check_each_index_runs_once(queue &q, range<D> extent) {
  // The last element is a guard.
  shared_array<int> runs(q, extent.size() + 1);
  q.parallel_for(extent, [=, runs = runs.data()](item<D> it) {
     std::size_t linear = 0;
     for (int d = 0; d < D; ++d)
       linear = linear * it.get_range(d) + it[d];
     const bool consistent = linear == it.get_linear_id() && it.get_range() == extent &&
                             it.get_offset() == id<D>() && id<D>(it) == it.get_id();
     counter<int>{runs[linear]} += consistent ? 1 : 2;
   }).wait();
  CHECK_EQ(std::count(runs.begin(), runs.end() - 1, 1), extent.size());
  CHECK_EQ(runs.back(), 0);
}

void awkward_shapes(queue &q) {
  for (const std::size_t n : {0, 1, 2, 97, 65537, 1000003})
    check_each_index_runs_once(q, range(n));
  for (const range<2> shape : {range(0, 5), range(5, 0), range(13, 17), range(300007, 1),
                               range(1, 300007), range(70001, 3)})
    check_each_index_runs_once(q, shape);
  // More than the 65535 blocks of 64 threads that a GPU has along z, so that threads loop.
  const range beyond_a_grid(4200000, 1, 1);
  for (const range<3> shape :
       {range(3, 0, 3), range(7, 11, 13), range(70001, 1, 2), range(2, 70001, 1), beyond_a_grid})
    check_each_index_runs_once(q, shape);
}

void past_two_to_the_31(queue &q) {
  constexpr std::size_t start = std::size_t{1} << 31;
  shared_array<std::size_t> sum(q, 1);
  q.parallel_for(start + 11, [sum = sum.data()](std::size_t i) {
     if (i >= start - 1)
       counter<std::size_t>{ *sum} += i;
   }).wait();
  CHECK_EQ(sum[0], 12 * start + 54);
}

struct own_index {
  own_index(item<2> it) : linear(it.get_linear_id()) {}
  std::size_t linear;
};

struct add_one {
  template <class Item> void operator()(Item it) const { out[it.get_linear_id()] += 1; }
  int *out;
};

void spellings(queue &q) {
  shared_array<int> values(q, 6);
  int *const out = values.data();
  const auto submit = [&](auto launch) { q.submit(launch).wait(); };
  submit([&](handler &h) { h.parallel_for<class Number>(6, [=](int i) { out[i] = i; }); });
  submit([&](handler &h) { h.parallel_for({6}, [=](id<1> i) { out[i] *= 5; }); });
  submit([&](handler &h) { h.parallel_for<class Rank, 1>(range(6), [=](int i) { out[i] *= 2; }); });
  submit([&](handler &h) { h.parallel_for({2, 3}, [=](own_index i) { out[i.linear] += 1; }); });
  submit([&](handler &h) { h.parallel_for({1, 2, 3}, add_one{out}); });
  submit([&](handler &h) {
    h.parallel_for(range(6), [=](item<1, false> it, kernel_handler) { out[it] += 1; });
  });
  submit([&](handler &h) {
    h.parallel_for(range(6), [=](auto it) {
      static_assert(std::is_same_v<decltype(it), item<1>>);
      out[it] += 1;
    });
  });
  submit([&](handler &h) { h.single_task([=] { out[5] += 100; }); });
  CHECK(std::vector<int>(values.begin(), values.end()) == std::vector{4, 14, 24, 34, 44, 154});
}

void offsets(queue &q) {
  shared_array<std::size_t> seen(q, 6);
  q.submit([&](handler &h) {
     h.parallel_for(range(2, 3), {10, 20}, [seen = seen.data()](item<2> it) {
       seen[it.get_linear_id()] = it.get_offset() == id(10, 20) ? it[0] * 100 + it[1] : 0;
     });
   }).wait();
  for (std::size_t i = 0; i < 6; ++i)
    CHECK_EQ(seen[i], (10 + i / 3) * 100 + 20 + i % 3);
}

int main() {
  queue q;
  awkward_shapes(q);
#ifdef __OPTIMIZE__
  if (check::is_simulated())
    check::skip("billions of work-items, which take minutes to simulate");
  else
    past_two_to_the_31(q);
#else
  check::skip("billions of work-items, which take minutes unoptimised");
#endif
  spellings(q);
  offsets(q);
}
