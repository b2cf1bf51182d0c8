// Barriers, the query for an empty queue, 2D copies and fills, commands as free functions, and the
// properties that are hints.
#include "latch.hpp"

#include "check.hpp"

#include <thread>

namespace oneapi = sycl::ext::oneapi;
namespace intel = sycl::ext::intel;

namespace {

void a_barrier_divides_an_out_of_order_queue(bool is_held) {
  sycl::queue q;
  constexpr int count = 6;
  int *const values = sycl::malloc_device<int>(2 * count, q);
  latch early;
  const sycl::event blocked = is_held ? early.block(q) : sycl::event();
  q.memset(values, 0, 2 * count * sizeof(int), blocked);
  const sycl::event first = q.ext_oneapi_submit_barrier();
  for (int round = 0; round < 4; ++round) {
    int *const from = values + round % 2 * count, *const to = values + (round + 1) % 2 * count;
    for (int i = 0; i < count; ++i)
      q.single_task([=] { to[i] = from[(i + 1) % count] + from[(i + 2) % count] + 1; });
    q.submit([](sycl::handler &h) { h.ext_oneapi_barrier(); });
  }
  int result[count] = {}, seen = 0;
  q.copy(values, result, count);
  q.ext_oneapi_submit_barrier();
  q.submit([&](sycl::handler &h) { h.host_task([&] { seen = result[count - 1]; }); });
  const sycl::event last = q.ext_oneapi_submit_barrier();
  if (is_held)
    CHECK(!is_complete(first) && !is_complete(last) && !q.ext_oneapi_empty());
  early.open();
  last.wait();
  CHECK(q.ext_oneapi_empty());
  CHECK(seen == 15 && std::count(result, result + count, 15) == count);
  sycl::free(values, q);
}

void a_partial_barrier_waits_only_for_its_events() {
  sycl::queue q, other;
  latch unrelated, awaited;
  unrelated.block(q);
  q.ext_oneapi_submit_barrier({}).wait();
  q.ext_oneapi_submit_barrier({awaited.block(other)});
  const sycl::event later = q.single_task([] {});
  CHECK(!is_complete(later));
  awaited.open();
  later.wait();

  // A full barrier still covers what the partial ones did not.
  const sycl::event full = q.ext_oneapi_submit_barrier();
  CHECK(!is_complete(full) && !q.khr_empty());
  unrelated.open();
  while (!q.ext_oneapi_empty())
    std::this_thread::yield();
  CHECK(is_complete(full));
}

void barriers_have_times() {
  sycl::queue q({sycl::property::queue::in_order(), sycl::property::queue::enable_profiling()});
  const sycl::event before = q.ext_oneapi_submit_barrier(), kernel = q.single_task([] {}),
                    after = q.ext_oneapi_submit_barrier();
  const auto end = [](const sycl::event &e) {
    return e.get_profiling_info<sycl::info::event_profiling::command_end>();
  };
  CHECK(end(before) <= end(kernel) && end(kernel) <= end(after));
}

void rows_are_copied_and_filled(sycl::usm::alloc kind) {
  sycl::queue q(sycl::property::queue::in_order{});
  constexpr int pitch = 11, height = 7, size = pitch * height;
  long *const grid = sycl::malloc<long>(size, q, kind);
  std::vector<long> packed(3 * height), expected(size, 0), found(size);
  std::iota(packed.begin(), packed.end(), 1);
  q.memset(grid, 0, size * sizeof(long));
  q.ext_oneapi_copy2d(packed.data(), 3, grid + 1, pitch, 3, height);
  // The two ends interleave, and the last row ends with the allocation.
  q.ext_oneapi_memcpy2d(grid + 9, pitch * 8, grid + 2, pitch * 8, 16, height);
  q.ext_oneapi_fill2d(grid + 4, pitch, 0x123456789L, 2, height);
  const sycl::event set = q.ext_oneapi_memset2d(grid + 7, pitch * 8, 0x1ff, 8, height - 2);
  q.ext_oneapi_memset2d(grid, pitch, 1, 0, height);
  q.ext_oneapi_memset2d(grid, pitch, 1, 1, 0);
  q.ext_oneapi_copy2d(grid, pitch, found.data(), pitch, pitch, height, {set}).wait();
  for (int row = 0; row < height; ++row) {
    long *const at = &expected[row * pitch];
    std::iota(at + 1, at + 4, 3 * row + 1);
    std::copy(at + 2, at + 4, at + 9);
    at[4] = at[5] = 0x123456789L;
    at[7] = row < height - 2 ? -1 : 0;
  }
  CHECK(found == expected);

  const auto invalid = sycl::errc::invalid;
  CHECK_THROWS(invalid, q.ext_oneapi_copy2d(packed.data(), 2, grid, pitch, 3, 2));
  CHECK_THROWS(invalid, q.ext_oneapi_memset2d(grid, 4, 0, 5, 2));
  CHECK_THROWS(invalid, q.ext_oneapi_fill2d(grid, pitch, 0L, 1, height + 1));
  CHECK_THROWS(invalid, q.ext_oneapi_memset2d(grid, SIZE_MAX / 2, 0, 1, 4));
  sycl::free(grid, q);
}

void commands_are_free_functions_too() {
  namespace ex = oneapi::experimental;
  sycl::queue q;
  int *const values = sycl::malloc_shared<int>(9, q), *const total = values + 8;
  ex::fill(q, values, 1, 9);
  ex::barrier(q);
  ex::parallel_for(q, sycl::range(8), [=](sycl::id<1> i) { values[i] += static_cast<int>(i); });
  ex::submit(q, [](sycl::handler &h) { ex::barrier(h); });
  const sycl::event summed = ex::submit_with_event(q, ex::properties{}, [&](sycl::handler &h) {
    ex::nd_launch<class summing>(
        h, ex::launch_config(sycl::nd_range<1>(8, 4)),
        [=](sycl::nd_item<1> at, auto &sum) { sum += values[at.get_global_id(0)]; },
        sycl::reduction(total, sycl::plus<>()));
  });
  ex::partial_barrier(q, {summed});
  ex::single_task(q, [=] { *total *= 2; });
  ex::barrier(q);
  int result = 0;
  ex::copy(q, total, &result, 1);
  q.wait();
  CHECK_EQ(result, 2 * (1 + 36));
  sycl::free(values, q);
}

void hints_are_kept_and_checked() {
  namespace hint = oneapi::property::queue;
  using intel::property::queue::compute_index, intel::property::queue::immediate_command_list,
      intel::property::queue::no_immediate_command_list;
  sycl::queue q({hint::discard_events(), hint::priority_high(), no_immediate_command_list(),
                 compute_index(0)});
  CHECK(q.has_property<hint::priority_high>() && !q.has_property<hint::priority_low>());
  CHECK_EQ(q.get_property<compute_index>().get_index(), 0);
  static_assert(sycl::is_property_of_v<hint::discard_events, sycl::queue>);
  int *const value = sycl::malloc_shared<int>(1, q, oneapi::property::usm::device_read_only());
  q.fill(value, 7, 1).wait();
  CHECK_EQ(*value, 7);
  sycl::free(value, q);

  const sycl::property_list wrong[] = {
      {hint::discard_events(), sycl::property::queue::enable_profiling()},
      {hint::priority_low(), hint::priority_normal()},
      {immediate_command_list(), no_immediate_command_list()},
      {compute_index(1)}};
  for (const sycl::property_list &each : wrong)
    CHECK_THROWS(sycl::errc::invalid, sycl::queue{each});
}

} // namespace

int main() {
  a_barrier_divides_an_out_of_order_queue(false);
  a_barrier_divides_an_out_of_order_queue(true);
  a_partial_barrier_waits_only_for_its_events();
  barriers_have_times();
  rows_are_copied_and_filled(sycl::usm::alloc::device);
  rows_are_copied_and_filled(sycl::usm::alloc::host);
  commands_are_free_functions_too();
  hints_are_kept_and_checked();
}
