// Correct programs that resemble faulty ones. The checker must say nothing of them.
#pragma once

#include "case.hpp"

#include <cassert>
#include <vector>

CASE(ordered_by_waits) {
  const auto body = TILE_KERNEL {
    const std::size_t i = it.get_local_id(0);
    tile[i] = 1;
    sycl::group_barrier(it.get_sub_group());
    const int pair = tile[i] + tile[i ^ 1];
    // More barriers than a stamp can count.
    for (int round = 0; round < (it.get_group(0) == 0 ? 33000 : 2); ++round) {
      it.barrier();
      tile[i] = pair;
      it.barrier();
      out[it.get_global_id(0)] = tile[N - 1 - i];
    }
    const int sum = sycl::reduce_over_group(it.get_group(), tile[0], sycl::plus<>());
    assert(sum == 2 * N);
  };
  with_tile<ordered_by_waits>(q, body, 8);
}

CASE(ordered_by_atomics) {
  const auto body = TILE_KERNEL {
    using sycl::memory_order;
    const Atomic<int> lock(out[0]), arrived(out[2]);
    while (lock.exchange(1, memory_order::acquire) != 0) {
    }
    out[1] += 1;
    lock.store(0, memory_order::release);
    // The last group sees what the others stored before their fences.
    if (it.get_local_id(0) == 5)
      out[N + it.get_group(0)] = 1;
    it.barrier();
    if (it.get_group().leader()) {
      sycl::atomic_fence(memory_order::acq_rel, sycl::memory_scope::device);
      tile[0] = arrived.fetch_add(1);
    }
    it.barrier();
    if (tile[0] == 7)
      assert(out[N + it.get_local_id(0) % 8] == 1 && out[1] == 8 * N);
  };
  with_tile<ordered_by_atomics>(q, body, 8);
}

CASE(total_used_by_its_writer) {
  with_tile<total_used_by_its_writer>(
      q, TILE_KERNEL {
        const std::size_t i = it.get_local_id(0);
        tile[i] = 1;
        for (std::size_t half = it.get_local_range(0) / 2; half > 0; half /= 2) {
          it.barrier();
          if (i < half)
            tile[i] += tile[i + half];
        }
        const int total = tile[0];
        if (i == 0)
          *out = total;
      });
}

CASE(no_init_after_a_kernel) {
  sycl::buffer<int> buffer(N);
  for (const bool is_first : {true, false})
    q.submit([&](sycl::handler &h) {
      const sycl::accessor values(buffer, h, sycl::no_init);
      h.parallel_for(N, [=](id<1> i) { values[i] = is_first ? 1 : values[i] * 2; });
    });
}

CASE(benign_sharing) {
  const Shared<> a(q);
  const Shared<char> b(q, 4096);
  q.parallel_for(4096, [data = a.data, bytes = b.data](int i) {
     data[0] = 1;
     bytes[i] = static_cast<char>(i);
     int seen = data[1];
     while (!Atomic<int>(data[1]).compare_exchange_weak(seen, seen + 1)) {
     }
   }).wait();
  assert(a.data[1] == 4096);
}

CASE(unwritten_but_unused) {
  struct Padded {
    char tag;
    unsigned flag : 3, spare : 9;
    int value;
    float unused;
  };
  auto *const first = sycl::malloc_device<Padded>(2 * N, q), *const second = first + N;
  const Shared<> a(q);
  q.parallel_for(N, [=](int i) {
     first[i].tag = 1;
     first[i].flag = 2;
     first[i].value = i;
   }).wait();
  q.copy(first, second, N).wait();
  q.parallel_for(N, [=, out = a.data](int i) {
     const Padded both[2] = {first[i], second[i]};
     const Padded one = both[i % 2];
     const float ignored = one.unused * 2;
     second[i] = one;
     out[i] = one.tag + one.flag + (one.value >= 0 ? one.value : static_cast<int>(ignored));
   }).wait();
  assert(a.data[4] == 7);
  sycl::free(first, q);
}

inline int depth_sum(const int *above, int depth) {
  const int own[2] = {above[1] + 1, above[0]};
  return depth == 0 ? own[0] : depth_sum(own, depth - 1) + own[depth % 2];
}

CASE(unusual_pointers) {
  const Shared<> a(q);
  const Shared<int *> ends(q, 1);
  ends.data[0] = a.data + N;
  const int unused = 0;
  q.parallel_for(N, [one_based = a.data - 1, end = ends.data, host = &unused](int i) {
     const int start[2] = {i, host != nullptr};
     one_based[i + 1] = depth_sum(start, 3);
     const char *const words[2] = {"even", "odd"};
     (*end)[i - N] += words[i % 2][i % 3];
   }).wait();
}

CASE(maths_with_pointers) {
  float *const sums = sycl::malloc_device<float>(2 * N, q);
  q.parallel_for(N, [=](int i) {
     const float x = i + 1.0F;
     const float sine = sycl::sincos(x, sycl::global_ptr<float>(sums + i));
     sums[N + i] = sine * sine + sums[i] * sums[i] + sycl::native::exp(-x) * sycl::rsqrt(x);
     assert(sums[N + i] > 0.99F && sums[N + i] < 1.4F);
   }).wait();
  sycl::free(sums, q);
}

CASE(ordered_commands) {
  int *const data = sycl::malloc_device<int>(2 * N, q);
  const auto add = [&](queue &on, const std::vector<sycl::event> &after, int first = 0) {
    return on.parallel_for(N, after, [=](int i) { data[first + i] += 1; });
  };
  queue other(sycl::property::queue::in_order{});
  const sycl::event filled = q.fill(data, 0, 2 * N);
  const sycl::event low = add(q, {filled}), high = add(q, {filled}, N);
  const sycl::event joined = q.submit([&](sycl::handler &h) { h.depends_on({low, high}); });
  add(other, {joined});
  const sycl::event task = q.submit([&](sycl::handler &h) {
    h.depends_on(add(other, {}, N));
    h.host_task([] {});
  });
  add(q, {task});
  q.ext_oneapi_submit_barrier();
  const sycl::event polled = add(q, {});
  while (polled.get_info<sycl::info::event::command_execution_status>() !=
         sycl::info::event_command_status::complete) {
  }
  int result = 0;
  sycl::event copied = other.copy(data, &result, 1, add(q, {}));
  sycl::free(data, q);
  copied.wait();
  assert(result == 5);
}

CASE(buffer_written_elsewhere) {
  sycl::buffer<int> by_host(N), by_fill(N), sums(1);
  sycl::host_accessor(by_host, sycl::no_init)[0] = 2;
  q.submit([&](sycl::handler &h) { h.fill(sycl::accessor(by_fill, h, sycl::no_init), 3); });
  q.submit([&](sycl::handler &h) {
    const sycl::accessor x(by_host, h);
    const sycl::accessor y(by_fill, h, sycl::read_only);
    const sycl::accessor z(by_fill, h, sycl::write_only, sycl::no_init);
    const sycl::property::reduction::initialize_to_identity fresh;
    h.parallel_for(sycl::range(N), sycl::reduction(sums, h, sycl::plus<>(), fresh),
                   [=](id<1> i, auto &sum) { sum += z[i] = x[0] * y[i]; });
  });
  assert(sycl::host_accessor(sums)[0] == 6 * N);
}

CASE(reset_before_atomics) {
  const auto body = TILE_KERNEL {
    const std::size_t i = it.get_local_id(0), group = it.get_group(0);
    for (int round = 0; round < 2; ++round) {
      if (i == 7)
        tile[0] = out[1 + group] = 0;
      it.barrier();
      Atomic<int>(tile[0]) += 1;
      Atomic<int>(out[1 + group]) += Atomic<int>(tile[0]).load() > 0 ? 1 : 0;
      it.barrier();
      assert(tile[0] == N && out[1 + group] == N);
      it.barrier();
    }
    // A release publishes the reset to the other groups.
    const Atomic<int> is_ready(out[N]);
    if (group == 0 && i == 0) {
      *out = 0;
      Atomic<int>(*out) += 1;
      is_ready.store(1, sycl::memory_order::release);
    }
    if (is_ready.load(sycl::memory_order::acquire) == 1)
      Atomic<int>(*out) += 1;
  };
  with_tile<reset_before_atomics>(q, body, 8);
}
