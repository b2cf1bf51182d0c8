// Barriers and collectives that only part of a group reaches.
#pragma once

#include "case.hpp"

CASE(early_return) {
  // error: kernel `early_return`, work-item (0), waits at a barrier or collective of its
  // work-group, but work-item (50) has returned
  q.parallel_for<early_return>(one_group, [](nd_item<1> it) {
     if (it.get_local_id(0) >= 50)
       return;
     sycl::group_barrier(it.get_group()); // HERE
   }).wait();
}

CASE(two_barriers) {
  // error: kernel `two_barriers`, work-item (0), waits at a barrier or collective of its
  // work-group, but work-item (8) waits at another
  with_tile<two_barriers>(
      q, TILE_KERNEL {
        const std::size_t i = it.get_local_id(0);
        if (i < 8) {
          it.barrier(); // HERE
          tile[i] = 1;
        } else {
          out[i] = 1;
          it.barrier();
        }
      });
}

CASE(uneven_loop) {
  // error: kernel `uneven_loop`, work-item (0), waits at * of its work-group, but work-item (36)
  // has returned
  q.parallel_for<uneven_loop>(one_group, [](nd_item<1> it) {
     for (std::size_t i = it.get_local_id(0); i < 100; i += N)
       it.barrier(); // HERE
   }).wait();
}

CASE(partial_broadcast) {
  // error: kernel `partial_broadcast`, work-item (0), waits at * of its work-group, but work-item
  // (32) has returned
  const Shared<> a(q);
  q.parallel_for<partial_broadcast>(one_group, [out = a.data](nd_item<1> it) {
     if (const std::size_t i = it.get_local_id(0); i < 32)
       out[i] = sycl::group_broadcast(it.get_group(), out[i]); // HERE
   }).wait();
}

CASE(partial_shuffle) {
  // error: kernel `partial_shuffle`, work-item (0), waits at * of its sub-group, but work-item (5)
  // waits at another
  const Shared<> a(q);
  q.parallel_for<partial_shuffle>(one_group, [out = a.data](nd_item<1> it) {
     if (const std::size_t i = it.get_local_id(0); i < 5)
       out[i] = sycl::shift_group_left(it.get_sub_group(), out[i], 1); // HERE
     it.barrier();
   }).wait();
}

CASE(partial_reduce) {
  // error: kernel `partial_reduce`, work-item (0), waits at * of its work-group, but work-item (50)
  // has returned
  const Shared<> a(q);
  q.parallel_for<partial_reduce>(one_group, [out = a.data](nd_item<1> it) {
     if (const std::size_t i = it.get_local_id(0); i < 50)
       out[i] = sycl::reduce_over_group(it.get_group(), out[i], sycl::plus<>()); // HERE
   }).wait();
}
