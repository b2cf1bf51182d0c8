// The CPU runs queued kernels block by block, streams large outputs and combines atomic updates. No
// result shows it, whatever overlaps. All of it runs on the CPU.
// ENV: OLSYCL_NUM_THREADS=2
#include "check.hpp"
#include "latch.hpp"
#include "shared_array.hpp"

#include <algorithm>
#include <numeric>
#include <random>
#include <thread>

using namespace sycl;

namespace {

const property_list in_order = {property::queue::in_order()};

template <class T> using counter = atomic_ref<T, memory_order::relaxed, memory_scope::device>;

// Each array is larger than the second-level caches of the two threads.
constexpr int width = 1000, count = 1200 * width, pitch = count + 2 * width;

// One of several element-wise kernels, as its effect on element `i`.
struct step {
  unsigned form;
  std::size_t to, from;

  void operator()(unsigned *memory, int i) const { memory[to + i] = 3 * memory[from + i] + form; }

  event submit(queue &q, unsigned *memory, const event &after) const {
    unsigned *const out = memory + to, add = form;
    const unsigned *const in = memory + from;
    if (form == 0)
      return q.parallel_for(count, after, [=](id<1> i) { out[i] = 3 * in[i] + add; });
    if (form == 1)
      return q.parallel_for(range<2>(count / width, width), after, [=](item<2> it) {
        out[it.get_linear_id()] = 3 * in[it.get_linear_id()] + add;
      });
    if (form == 2)
      return q.parallel_for(nd_range<2>({count / width, width}, {4, 8}), after, [=](nd_item<2> it) {
        const int i = it.get_global_id(0) * width + it.get_global_id(1);
        out[i] = 3 * in[i] + add;
      });
    const std::size_t size = form == 3 ? 256 : 96;
    return q.parallel_for(nd_range<1>((count / size + 1) * size, size), after, [=](nd_item<1> it) {
      const int i = it.get_group(0) * it.get_local_range(0) + it.get_local_id(0);
      if (i < count)
        out[i] = 3 * in[i] + add;
    });
  }
};

// The arrays of successive kernels are the same, apart, or shifted against each other.
void random_series(const property_list &properties) {
  queue q(cpu_selector_v, properties);
  shared_array<unsigned> memory(q, 3UL * pitch);
  std::iota(memory.begin(), memory.end(), 0);
  std::vector<unsigned> expected(memory.begin(), memory.end());
  // NOLINTNEXTLINE(bugprone-random-generator-seed): a failure must come again.
  std::mt19937 random(properties.has_property<property::queue::in_order>());
  const auto shift = [&] { return random() % 6 ? 0 : random() % 2 ? 1 : width; };
  for (int round = 0; round < 12; ++round) {
    latch start;
    event last = start.block(q);
    for (int length = 0; length < 7; ++length) {
      const std::size_t to = random() % 3, from = random() % 3;
      step next{static_cast<unsigned>(random() % 5), to * pitch + shift(), from * pitch + shift()};
      if (to == from)
        next.from = next.to;
      last = next.submit(q, memory.data(), last);
      for (int i = 0; i < count; ++i)
        next(expected.data(), i);
    }
    start.open();
    last.wait();
    CHECK(std::equal(memory.begin(), memory.end(), expected.begin()));
  }
}

void a_trap_in_a_series_is_its_own_kernels() {
  queue q(cpu_selector_v, in_order);
  shared_array<unsigned> memory(q, 2UL * count);
  unsigned *const a = memory.data(), *const b = a + count;
  latch start;
  start.block(q);
  const event first = q.parallel_for(count, [=](id<1> i) { a[i] = i; });
  const event second = q.parallel_for(count, [=](id<1> i) {
    if (a[i] == count / 2)
      __builtin_trap();
  });
  const event third = q.parallel_for(count, [=](id<1> i) { b[i] = a[i] + 1; });
  start.open();
  while (!is_complete(third))
    std::this_thread::yield();
  first.wait();
  CHECK_THROWS(errc::kernel, second.wait());
  third.wait();
  for (int i = 0; i < count; ++i)
    CHECK_EQ(b[i], i + 1);
}

// These exceed the caches of most machines, and neither start nor end at a cache line.
void large_outputs_are_whole() {
  queue q(cpu_selector_v, in_order);
  constexpr std::size_t size = 12'000'003;
  shared_array<unsigned> memory(q, 2 * size + 6, 9);
  unsigned *const a = memory.data() + 1, *const b = a + size + 2;
  const auto holds = [&](const unsigned *array, auto wanted) {
    for (std::size_t i = 0; i < size; ++i)
      if (array[i] != wanted(i))
        return false;
    return array[-1] == 9 && array[size] == 9;
  };
  struct triple {
    unsigned values[3];
  };
  q.fill(static_cast<void *>(a), triple{{0, 1, 2}}, size / 3).wait();
  q.parallel_for(size, [=](id<1> i) { b[i] = a[i] + i; }).wait();
  CHECK(holds(b, [](std::size_t i) { return i % 3 + i; }));
  q.copy(b, a, size);
  q.memset(b, 1, size * sizeof *b).wait();
  CHECK(holds(a, [](std::size_t i) { return i % 3 + i; }));
  CHECK(holds(b, [](std::size_t) { return 0x01010101U; }));
}

void sums_round_as_in_some_order() {
  queue q(cpu_selector_v, in_order);
  // From here on, adding 1 changes nothing.
  constexpr float limit = 1 << 24;
  shared_array<float> memory(q, 8, limit - 1000);
  float *const sums = memory.data();
  q.parallel_for(count, [=](id<1> i) {
     counter<float>(sums[0]) += 1;
     counter<float>(sums[1 + i % 7]) += 1;
   }).wait();
  CHECK(std::all_of(memory.begin(), memory.end(), [](float sum) { return sum == limit; }));
}

void work_items_see_their_own_updates() {
  queue q(cpu_selector_v, in_order);
  shared_array<int> updated(q, count), other(q, count), seen(q, count);
  for (const int *read : {other.data(), updated.data(), other.data()}) {
    int *const to = updated.data(), *const out = seen.data();
    q.fill(to, 0, count);
    q.parallel_for(count / 8, [=](id<1> i) {
       for (int k = 0; k < 5 + out[count - 1]; ++k)
         counter<int>(to[i * i % 2 + 2 * i])++;
       out[i] = read[i * i % 2 + 2 * i];
     }).wait();
    CHECK_EQ(std::count(seen.begin(), seen.end(), 5), read == to ? count / 8 : 0);
  }
}

// With the most bins, they compete for places in a thread's table.
void histograms_lose_nothing() {
  for (const unsigned bins : {1U, 300U, 1U << 20, 300U}) {
    queue first(cpu_selector_v), second(cpu_selector_v);
    shared_array<long> counts(first, bins);
    shared_array<double> weights(first, bins);
    long *const whole = counts.data();
    double *const real = weights.data();
    const auto bin = [=](unsigned i) { return i * 2654435761U / 64 % bins; };
    for (queue *q : {&first, &second})
      q->parallel_for(nd_range<1>(4096, 64), [=](nd_item<1> it) {
        for (int i = it.get_global_id(0); i < count; i += it.get_global_range(0)) {
          counter<long>(whole[bin(i)]) -= i;
          const counter<double> weight(real[bin(i)]);
          double old = weight.load();
          while (!weight.compare_exchange_weak(old, old + i)) {
          }
        }
      });
    std::vector<long> expected(bins);
    for (int i = 0; i < count; ++i)
      expected[bin(i)] += 2L * i;
    first.wait();
    second.wait();
    for (unsigned i = 0; i < bins; ++i)
      CHECK(counts[i] == -expected[i] && weights[i] == expected[i]);
  }
}

} // namespace

int main() {
  if (device::get_devices(info::device_type::cpu).empty())
    return check::skip("there is no CPU device"), 0;
  random_series(in_order);
  random_series({});
  a_trap_in_a_series_is_its_own_kernels();
  large_outputs_are_whole();
  sums_round_as_in_some_order();
  work_items_see_their_own_updates();
  histograms_lose_nothing();
}
