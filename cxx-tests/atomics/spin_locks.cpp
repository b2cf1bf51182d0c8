// A lock that work-items wait for works beside whatever would make them run in step.
// UNCHECKED: races
#include <sycl/sycl.hpp>

#include "check.hpp"
#include "shared_array.hpp"

using atomic = sycl::atomic_ref<int, sycl::memory_order::acq_rel, sycl::memory_scope::device>;

constexpr int count = 256;

struct exchange_lock {
  static void take(int *words) {
    while (atomic(words[0]).exchange(1) != 0) {
    }
  }
  static void release(int *words) { atomic(words[0]).store(0); }
};

struct swap_lock : exchange_lock {
  static void take(int *words) {
    for (int expected = 0; !atomic(words[0]).compare_exchange_strong(expected, 1);)
      expected = 0;
  }
};

struct ticket_lock {
  static void take(int *words) {
    for (const int ticket = atomic(words[1])++; atomic(words[0]).load() != ticket;) {
    }
  }
  static void release(int *words) { ++atomic(words[0]); }
};

struct called_lock : exchange_lock {
  [[gnu::noinline]] static void take(int *words) { exchange_lock::take(words); }
};

template <class Lock> void check_lock(sycl::queue &q) {
  shared_array<int> memory(q, 4);
  int *const words = memory.data();
  const auto count_one = [=] {
    Lock::take(words);
    ++words[2];
    Lock::release(words);
  };
  q.parallel_for(sycl::range<1>(count), sycl::reduction(words + 3, sycl::plus<int>()),
                 [=](sycl::id<1>, auto &sum) {
                   count_one();
                   sum += 1;
                 })
      .wait();
  q.parallel_for(sycl::nd_range<1>(count, 64), [=](sycl::nd_item<1> it) {
     count_one();
     const int lanes = sycl::reduce_over_group(it.get_sub_group(), 1, sycl::plus<int>());
     if (it.get_sub_group().leader())
       atomic(words[3]) += lanes;
   }).wait();
  CHECK_EQ(words[2], 2 * count);
  CHECK_EQ(words[3], 2 * count);
}

// Each work-item waits for the next one of its group, which on the CPU has not started yet.
void consumers_before_producers(sycl::queue &q, bool in_local_memory) {
  constexpr int size = 48;
  shared_array<int> flags(q, size);
  q.submit([&](sycl::handler &h) {
     const sycl::local_accessor<int> local(size, h);
     h.parallel_for(sycl::nd_range<1>(size, size), [=, out = flags.data()](sycl::nd_item<1> it) {
       int *const words = in_local_memory ? &local[0] : out;
       const int i = it.get_local_id(0);
       int seen = 0;
       words[i] = 0;
       sycl::group_barrier(it.get_group());
       while (i + 1 < size && (seen = atomic(words[i + 1]).load()) == 0) {
       }
       atomic(words[i]).store(seen + 1);
       sycl::group_barrier(it.get_group());
       out[i] = words[i];
     });
   }).wait();
  CHECK_EQ(flags[0], size);
}

// Only the first work-item waits for the last; then all do, with plain loads and a fence.
void flags_of_other_forms(sycl::queue &q) {
  shared_array<int> flags(q, 2);
  q.parallel_for(sycl::nd_range<1>(64, 64), [words = flags.data()](sycl::nd_item<1> it) {
     if (it.get_local_id(0) == 63)
       atomic(words[0]).store(1);
     if (it.get_local_id(0) == 0)
       words[1] = [&] {
         while (atomic(words[0]).load() == 0) {
         }
         return 2;
       }();
   }).wait();
  CHECK_EQ(flags[1], 2);
  q.parallel_for(sycl::nd_range<1>(64, 64), [words = flags.data()](sycl::nd_item<1> it) {
     if (it.get_local_id(0) == 63)
       words[1] = 0;
     while (words[1] != 0)
       sycl::atomic_fence(sycl::memory_order::seq_cst, sycl::memory_scope::work_group);
   }).wait();
  CHECK_EQ(flags[1], 0);
}

int main() {
  sycl::queue q;
  // A wavefront's work-items always run in step.
  if (q.get_backend() == sycl::backend::ext_oneapi_hip)
    return check::skip("AMD's GPUs cannot run a lock within a wavefront"), 0;
  check_lock<exchange_lock>(q);
  check_lock<swap_lock>(q);
  check_lock<ticket_lock>(q);
  check_lock<called_lock>(q);
  consumers_before_producers(q, false);
  consumers_before_producers(q, true);
  flags_of_other_forms(q);
}
