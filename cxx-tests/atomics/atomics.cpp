// atomic_ref and SYCL 1.2.1's atomic: what each operation returns, and that none loses an update.
// NOLINTBEGIN(bugprone-inc-dec-in-conditions): the results of `++` and `--` are under test.
#include "check.hpp"
#include "shared_array.hpp"

#include <algorithm>
#include <climits>

using namespace sycl;

template <class T> using device_ref = atomic_ref<T, memory_order::acq_rel, memory_scope::device>;

static_assert(device_ref<int>::default_read_order == memory_order::acquire &&
              device_ref<int>::default_write_order == memory_order::release &&
              device_ref<double>::required_alignment == 8);

template <class T> bool returns_the_right_values(T &object) {
  const device_ref<T> ref(object);
  bool ok = (ref = 12) == 12 && ref == 12 && ref.exchange(20) == 12 && ref.fetch_add(5) == 20 &&
            ref.fetch_sub(3, memory_order::seq_cst, memory_scope::system) == 25 &&
            (ref += 2) == 24 && (ref -= 4) == 20 && ref.fetch_min(30) == 20 &&
            ref.fetch_min(10) == 20 && ref.fetch_max(14) == 10 && ref.load() == 14;
  T expected = 0;
  ok = ok && !ref.compare_exchange_strong(expected, 1) && expected == 14 &&
       ref.compare_exchange_strong(expected, 6, memory_order::release, memory_order::relaxed);
  if constexpr (std::is_integral_v<T>)
    ok = ok && ref++ == 6 && ++ref == 8 && ref-- == 8 && --ref == 6 && ref.fetch_or(9) == 6 &&
         ref.fetch_and(12) == 15 && ref.fetch_xor(5) == 12 && (ref |= 2) == 11 && (ref &= 6) == 2 &&
         (ref ^= 3) == 1;
  // The comparison is signed only if the type is.
  ref.store(1);
  ref.fetch_max(static_cast<T>(-1));
  return ok && ref == (std::is_signed_v<T> ? 1 : static_cast<T>(-1));
}

struct objects {
  int i;
  unsigned u;
  long l;
  unsigned long long ull;
  float f;
  double d;
  double *pointer;
  double row[8];
  int passed;
};

bool pointers_move_by_elements(objects &o) {
  const device_ref<double *> ref(o.pointer);
  double *const row = o.row;
  double *expected = row + 2;
  return (ref = row) == row && ref.fetch_add(5) == row && ref.fetch_sub(2) == row + 5 &&
         ++ref == row + 4 && ref-- == row + 4 && (ref -= 1) == row + 2 &&
         ref.compare_exchange_strong(expected, row + 7) && ref.exchange(nullptr) == row + 7;
}

void single_operations(queue &q) {
  shared_array<objects> all(q, 1);
  q.single_task([o = all.data()] {
     o->passed = returns_the_right_values(o->i) + returns_the_right_values(o->u) +
                 returns_the_right_values(o->l) + returns_the_right_values(o->ull) +
                 returns_the_right_values(o->f) + returns_the_right_values(o->d) +
                 pointers_move_by_elements(*o);
     const device_ref<int> wrapping(o->i);
     wrapping = INT_MAX;
     o->passed += ++wrapping == INT_MIN && (wrapping -= INT_MIN) == 0;
   }).wait();
  CHECK_EQ(all[0].passed, 8);
}

void contention(queue &q) {
  constexpr int n = 100003;
  shared_array<objects> all(q, 1);
  shared_array<int> tickets(q, n);
  q.parallel_for(n, [o = all.data(), taken = tickets.data()](int i) {
     taken[device_ref<int>(o->i)++] += 1;
     device_ref<float>(o->f).fetch_sub(1);
     device_ref<double>(o->d).fetch_max(i);
     const device_ref<long> sum(o->l);
     for (long old = sum; !sum.compare_exchange_weak(old, old + i);) {
     }
   }).wait();
  CHECK_EQ(std::count(tickets.begin(), tickets.end(), 1), n);
  CHECK_EQ(all[0].f, -n);
  CHECK_EQ(all[0].d, n - 1);
  CHECK_EQ(all[0].l, long{n} * (n - 1) / 2);
}

// Groups count in work-group memory and publish with fences; the last to finish adds up.
void publication(queue &q) {
  constexpr int groups = 200, size = 48;
  shared_array<int> counts(q, groups + 2);
  q.submit([&](handler &h) {
     local_accessor<int> count(1, h);
     h.parallel_for(nd_range<1>(groups * size, size), [=, out = counts.data()](nd_item<1> it) {
       const atomic_ref<int, memory_order::relaxed, memory_scope::work_group,
                        access::address_space::local_space>
           local(count[0]);
       if (it.get_group().leader())
         local = 0;
       it.barrier();
       local += 2;
       it.barrier();
       if (!it.get_group().leader())
         return;
       out[it.get_group(0)] = local;
       atomic_fence(memory_order::release, memory_scope::device);
       if (device_ref<int>(out[groups]).fetch_add(1, memory_order::relaxed) != groups - 1)
         return;
       atomic_fence(memory_order::acquire, memory_scope::device);
       for (int g = 0; g < groups; ++g)
         out[groups + 1] += out[g];
     });
   }).wait();
  CHECK_EQ(counts[groups + 1], 2 * groups * size);
}

void legacy_atomics(queue &q) {
  std::vector<int> values{0, 0, 1000, 0, 0, 4};
  {
    buffer<int> all(values);
    q.submit([&](handler &h) {
      auto cells = all.get_access<access::mode::atomic>(h);
      h.parallel_for(31, [=](int i) {
        cells[0].fetch_add(i);
        atomic_fetch_or(cells[1], 1 << i);
        atomic_fetch_min(cells[2], 50 - i);
        int expected = 0;
        if (atomic_compare_exchange_strong(cells[3], expected, 9))
          atomic_store(cells[4], atomic_load(cells[4]) + cells[5].exchange(8));
      });
    });
  }
  CHECK(values == std::vector{465, INT_MAX, 20, 9, 4, 8});
}

int main() {
  queue q;
  single_operations(q);
  contention(q);
  publication(q);
  legacy_atomics(q);
}
// NOLINTEND(bugprone-inc-dec-in-conditions)
