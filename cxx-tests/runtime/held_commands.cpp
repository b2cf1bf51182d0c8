// Commands that wait for the host: their memory, their threads and their cost.
#include "check.hpp"
#include "latch.hpp"

#include <atomic>
#include <set>
#include <thread>

using namespace sycl;

namespace {

template <class Task> event on_host(queue &q, Task task) {
  return q.submit([&](handler &h) { h.host_task(task); });
}

void freed_memory_outlasts_them(queue &q) {
  namespace graphs = ext::oneapi::experimental;
  // Large enough to be unmapped when it is freed.
  constexpr std::size_t count = 9 << 20;
  queue other(q.get_device(), property::queue::in_order());
  int *const filled = malloc_device<int>(count, q), *const replayed = malloc_device<int>(count, q);
  int *const seen = malloc_host<int>(2, q);
  graphs::command_graph graph(other);
  graph.begin_recording(other);
  other.single_task([=] { replayed[count - 1] = 5; });
  other.copy(replayed + count - 1, seen + 1, 1);
  graph.end_recording();

  latch first, second;
  q.copy(filled + count - 1, seen, 1, q.fill(filled + count - 1, 4, 1, first.block(q)));
  second.block(other);
  other.ext_oneapi_graph(graph.finalize());
  free(filled, q);
  free(replayed, q);
  CHECK_THROWS(errc::invalid, free(filled, q));
  CHECK(get_pointer_type(filled, q.get_context()) == usm::alloc::unknown);
  second.open();
  other.wait_and_throw();
  first.open();
  q.wait_and_throw();
  CHECK(seen[0] == 4 && seen[1] == 5);
  free(seen, q);
}

void nest(queue &q, int depth, std::atomic<int> &leaves) {
  if (depth == 0)
    ++leaves;
  else
    on_host(q, [&q, depth, &leaves] { nest(q, depth - 1, leaves); }).wait();
}

void tasks_wait_for_tasks(queue &q) {
  std::atomic<int> count = 0;
  latch start;
  for (int i = 0; i < 300; ++i)
    start.block(q);
  on_host(q, [&] { start.open(); });
  q.wait();

  for (int i = 0; i < 70; ++i)
    on_host(q, [&] {
      for (++count; count < 70;)
        std::this_thread::yield();
    });
  q.wait();
  nest(q, 100, count);
  CHECK_EQ(count.load(), 71);
}

void short_tasks_share_threads(queue &q) {
  std::mutex mutex;
  std::set<std::thread::id> threads;
  std::atomic<int> leaves = 0;
  for (int i = 0; i < 5000; ++i)
    on_host(q, [&] {
      nest(q, 1, leaves);
      const std::lock_guard hold(mutex);
      threads.insert(std::this_thread::get_id());
    });
  q.wait();
  CHECK(leaves == 5000 && threads.size() < 1000);
}

// Enough of them that lists of dependencies are indexed and joined.
void parts_and_their_whole_take_turns(queue &q) {
  constexpr std::size_t count = 3000;
  // Each element is as large as the alignment of sub-buffers.
  std::vector<long16> values(count, long16(0));
  std::vector<int> seen(count);
  {
    buffer whole(values);
    const host_accessor held(whole);
    for (std::size_t i = 0; i < count; ++i) {
      buffer<long16> part(whole, i, 1);
      q.submit([&](handler &h) { h.fill(accessor(part, h), long16(1)); });
      q.submit([&](handler &h) {
        h.host_task([&seen, i, all = accessor(whole, h, read_only_host_task)] {
          seen[i] = all[i / 2][0] + all[i][0] + (i + 1 < count ? 4 * all[i + 1][0] : 0);
        });
      });
    }
  }
  CHECK(seen == std::vector<int>(count, 2));
}

} // namespace

int main() {
  queue q;
  freed_memory_outlasts_them(q);
  tasks_wait_for_tasks(q);
  short_tasks_share_threads(q);
  parts_and_their_whole_take_turns(q);
}
