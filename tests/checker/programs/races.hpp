// Work-items that use the same memory in no set order.
#pragma once

#include "case.hpp"

#include <vector>

CASE(missing_barrier) {
  // error: kernel `missing_barrier`, work-item (1), reads `tile[0]`, which work-item (0) writes,
  // and no barrier or atomic orders the two
  with_tile<missing_barrier>(
      q, TILE_KERNEL {
        const std::size_t i = it.get_local_id(0);
        tile[i] = 1;
        out[i] = tile[i / 2]; // HERE
      });
}

CASE(missing_second_barrier) {
  // error: kernel `missing_second_barrier`, work-item (1), writes `tile[1]`, which work-item (0)
  // reads, *
  with_tile<missing_second_barrier>(
      q, TILE_KERNEL {
        const std::size_t i = it.get_local_id(0);
        tile[i] = 0;
        it.barrier();
        out[i] = i == N - 1 ? 0 : tile[i + 1];
        tile[i] = 0; // HERE
      });
}

CASE(lockstep) {
  // error: kernel `lockstep`, work-item (1), writes `tile[1]`, which work-item (0) reads, *; a
  // sub-group does not run in step
  with_tile<lockstep>(
      q, TILE_KERNEL {
        const std::size_t i = it.get_local_id(0);
        tile[i] = 1;
        it.barrier();
        volatile int *const sums = &tile[0];
        if (i < 16)
          for (std::size_t step = 16; step > 0; step /= 2)
            sums[i] = sums[i] + sums[i + step]; // HERE
        it.barrier();
        out[i] = tile[0];
      });
}

CASE(sub_group_barrier_only) {
  // error: kernel `sub_group_barrier_only`, work-item (32), reads `tile[0]`, which work-item (0)
  // writes, *
  with_tile<sub_group_barrier_only>(
      q, TILE_KERNEL {
        const std::size_t i = it.get_local_id(0);
        tile[i] = 1;
        sycl::group_barrier(it.get_sub_group());
        out[i] = tile[0]; // HERE
      });
}

CASE(fence_for_barrier) {
  // error: kernel `fence_for_barrier`, work-item (1), reads `tile[0]`, which work-item (0) writes,
  // *
  with_tile<fence_for_barrier>(
      q, TILE_KERNEL {
        const std::size_t i = it.get_local_id(0);
        tile[i] = 1;
        sycl::atomic_fence(sycl::memory_order::acq_rel, sycl::memory_scope::work_group);
        out[i] = tile[0]; // HERE
      });
}

CASE(later_group_only) {
  // error: kernel `later_group_only`, work-item (129), writes `tile[1]`, which work-item (128)
  // reads, *
  const auto body = TILE_KERNEL {
    const std::size_t i = it.get_local_id(0);
    tile[i] = 1;
    it.barrier();
    out[it.get_global_id(0)] = i == 0 ? tile[1] : 0;
    if (it.get_group(0) == 2)
      tile[i] = 2; // HERE
  };
  with_tile<later_group_only>(q, body, 3);
}

CASE(barrier_across_groups) {
  // error: kernel `barrier_across_groups`, work-item (64), reads `out[0]`, which work-item (0)
  // writes, *
  const auto body = TILE_KERNEL {
    out[it.get_global_id(0)] = 1;
    it.barrier();
    tile[it.get_local_id(0)] = out[0]; // HERE
  };
  with_tile<barrier_across_groups>(q, body, 2);
}

CASE(plain_counter) {
  // error: kernel `plain_counter`, work-item (1), reads `total[0]`, which work-item (0) writes, *
  const Shared<> a(q);
  q.parallel_for<plain_counter>(N, [total = a.data](id<1>) { *total += 1; }).wait(); // HERE
}

CASE(different_values) {
  // error: kernel `different_values`, work-item (1), writes `last[0]`, which work-item (0) writes,
  // *
  const Shared<> a(q);
  q.parallel_for<different_values>(N, [last = a.data](int i) { *last = i; }).wait(); // HERE
}

CASE(harmless_this_time) {
  // error: kernel `harmless_this_time`, work-item (1), writes `text[1]`, which work-item (0) reads,
  // *
  const Shared<char> a(q);
  q.parallel_for<harmless_this_time>(N - 1, [text = a.data](int i) {
     text[i] = text[i + 1]; // HERE
   }).wait();
}

CASE(transpose_in_place) {
  // error: kernel `transpose_in_place`, work-item (1, 0), reads `matrix[0][1]`, which work-item (0,
  // 1) writes, *
  std::vector<int> host(N);
  sycl::buffer<int, 2> buffer(host.data(), {8, 8});
  q.submit([&](sycl::handler &h) {
     const sycl::accessor matrix(buffer, h);
     h.parallel_for<transpose_in_place>(sycl::range(8, 8), [=](id<2> i) {
       matrix[i] = matrix[i[1]][i[0]]; // HERE
     });
   }).wait();
}

CASE(atomic_and_plain) {
  // error: kernel `atomic_and_plain`, work-item (63), reads `count[0]`, which work-item (62)
  // atomically writes, *
  const Shared<> a(q);
  q.parallel_for<atomic_and_plain>(N, [count = a.data](int i) {
     if (i == N - 1)
       count[1] = count[0]; // HERE
     else
       Atomic<int>(count[0]).fetch_add(1);
   }).wait();
}

CASE(relaxed_flag) {
  // error: kernel `relaxed_flag`, work-item (1), reads `data[1]`, which work-item (0) writes, *
  const Shared<> a(q);
  q.parallel_for<relaxed_flag>(2, [data = a.data](int i) {
     const Atomic<int> flag(data[0]);
     if (i == 0) {
       data[1] = 5;
       flag.store(1);
     } else if (flag.load() == 1) {
       data[2] = data[1]; // HERE
     }
   }).wait();
}

CASE(write_after_release) {
  // error: kernel `write_after_release`, work-item (1), reads `data[1]`, which work-item (0)
  // writes, *
  const Shared<> a(q);
  q.parallel_for<write_after_release>(2, [data = a.data](int i) {
     const Atomic<int> flag(data[0]);
     if (i == 0) {
       flag.store(1, sycl::memory_order::release);
       data[1] = 5;
     } else if (flag.load(sycl::memory_order::acquire) == 1) {
       data[2] = data[1]; // HERE
     }
   }).wait();
}

CASE(hierarchical_sum) {
  // error: kernel `hierarchical_sum`, work-item (1), reads byte 0 of a work-group variable, which
  // work-item (0) writes, *
  const Shared<> a(q);
  q.submit([&](sycl::handler &h) {
     const auto body = [out = a.data](sycl::group<1> group) {
       int sum = 0;
       group.parallel_for_work_item([&](sycl::h_item<1>) { sum += 1; }); // HERE
       *out = sum;
     };
     h.parallel_for_work_group<hierarchical_sum>(sycl::range(1), sycl::range(N), body);
   }).wait();
}

CASE(reset_then_add) {
  // error: kernel `reset_then_add`, work-item (1), atomically writes `sum[0]`, which work-item (0)
  // writes, *
  const Shared<> a(q);
  q.parallel_for<reset_then_add>(N, [sum = a.data](int i) {
     if (i == 0)
       *sum = 0;
     Atomic<int>(*sum) += 1; // HERE
   }).wait();
}

CASE(reset_before_one_groups_barrier) {
  // error: kernel `reset_before_one_groups_barrier`, work-item (64), atomically reads `out[0]`,
  // which work-item (0) writes, *
  const auto body = TILE_KERNEL {
    if (it.get_global_id(0) == 0)
      *out = 0;
    it.barrier();
    const Atomic<int> sum(*out);
    if (it.get_group(0) == 0)
      sum += 1;
    tile[it.get_local_id(0)] = sum.load(); // HERE
  };
  with_tile<reset_before_one_groups_barrier>(q, body, 2);
}

CASE(read_then_add) {
  // error: kernel `read_then_add`, work-item (1), atomically writes `data[0]`, which work-item (0)
  // reads, *
  const Shared<> a(q);
  q.parallel_for<read_then_add>(N, [data = a.data](int i) {
     if (i == 0)
       data[1] = data[0];
     Atomic<int>(data[0]) += 1; // HERE
   }).wait();
}

CASE(plain_read_between_atomics) {
  // error: kernel `plain_read_between_atomics`, work-item (1), atomically writes `data[0]`, which
  // work-item (0) reads, *
  const Shared<> a(q);
  q.parallel_for<plain_read_between_atomics>(N, [data = a.data](int i) {
     const Atomic<int> count(data[0]);
     if (i == 0 && count.load() == 0)
       data[1] = *static_cast<volatile int *>(data); // LLVM would reuse the atomic's result.
     count += 1;                                     // HERE
   }).wait();
}
