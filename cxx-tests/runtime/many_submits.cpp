// Long runs without a wait, and many threads at once.
// UNCHECKED: all
#include "check.hpp"
#include "latch.hpp"
#include "shared_array.hpp"

#include <malloc.h>
#include <thread>

using namespace sycl;

namespace {
thread_local long allocations = 0;
}

#if !__has_feature(address_sanitizer)
// Counts the runtime's allocations too, since the dynamic linker gives it this definition.
extern "C" void *__libc_malloc(std::size_t);
extern "C" void *malloc(std::size_t bytes) noexcept {
  ++allocations;
  return __libc_malloc(bytes);
}
#endif

namespace {

const int many = check::is_simulated() ? 10'000 : 1'000'000;

std::size_t heap_bytes() { return mallinfo2().uordblks + mallinfo2().hblkhd; }

event increment(queue &q, int *counter, const event &after = {}) {
  return q.single_task(after, [=] { ++*counter; });
}

void add_buffers(queue &q, buffer<int> &a, buffer<int> &b, buffer<int> &sum) {
  q.submit([&](handler &h) {
    const accessor x(a, h, read_only), y(b, h, read_only);
    const accessor z(sum, h);
    h.single_task([=] { z[0] += x[0] + y[0]; });
  });
}

// A queue's own memory is bounded, and is allocated while it first fills.
template <class Submit> void stays_flat(int count, Submit submit) {
  submit();
  const std::size_t bytes_before = heap_bytes();
  const long allocations_before = allocations;
  for (int i = 1; i < count; ++i)
    submit();
  // The simulated driver allocates for each launch.
  if (check::is_simulated())
    return;
  CHECK(allocations - allocations_before < 100);
  CHECK(heap_bytes() < bytes_before + (16 << 20));
}

void submits_allocate_nothing(queue &q) {
  shared_array<int> counter(q, 1);
  event last;
  stays_flat(many, [&] { last = increment(q, counter.data(), last); });
  last.wait();
  CHECK_EQ(counter[0], many);

  const int one = 1;
  int total = 0;
  {
    buffer a(&one, range(1)), b(&one, range(1)), sum(&total, range(1));
    stays_flat(many / 10, [&] { add_buffers(q, a, b, sum); });
  }
  CHECK_EQ(total, many / 5);
}

void a_long_held_chain_is_released(queue &q) {
  shared_array<int> counter(q, 1);
  latch start;
  event last = start.block(q);
  for (int i = 0; i < many / 10; ++i)
    last = increment(q, counter.data(), last);
  start.open();
  last.wait();
  CHECK_EQ(counter[0], many / 10);
}

// Each step adds 2 to a sum, in a kernel, a host task or a host accessor.
void threads_share_queues_and_buffers(queue &shared) {
  constexpr int threads = 4, steps = 600;
  const int one = 1;
  std::array<int, 2> totals{};
  {
    buffer a(&one, range(1)), b(&one, range(1));
    buffer<int> sums[] = {{&totals[0], 1}, {&totals[1], 1}};
    const auto work = [&](int thread) {
      queue own(property::queue::in_order{});
      for (int step = 0; step < steps; ++step) {
        queue &q = step % 2 ? shared : own;
        buffer<int> &sum = sums[(step / 3 + thread) % 2];
        if (step % 13 == 0)
          host_accessor{sum}[0] += 2;
        else if (step % 7 == 0)
          q.submit([&](handler &h) {
            h.host_task([z = accessor(sum, h, read_write_host_task)] { z[0] += 2; });
          });
        else
          add_buffers(q, thread % 2 ? a : b, thread % 2 ? b : a, sum);
      }
    };
    std::vector<std::thread> workers(threads);
    for (int thread = 0; thread < threads; ++thread)
      workers[thread] = std::thread(work, thread);
    for (std::thread &worker : workers)
      worker.join();
  }
  CHECK_EQ(totals[0] + totals[1], 2 * threads * steps);
}

} // namespace

int main() {
  queue q;
  submits_allocate_nothing(q);
  a_long_held_chain_is_released(q);
  threads_share_queues_and_buffers(q);
}
