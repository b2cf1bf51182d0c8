// Values from memory that nothing has written.
#pragma once

#include "case.hpp"

#include <vector>

CASE(fresh_device) {
  // error: kernel `fresh_device`, work-item (0), reads `fresh[0]`, which was never written, and the
  // value is used
  const Shared<float> a(q);
  q.parallel_for<fresh_device>(N, [fresh = sycl::malloc_device<float>(N, q), out = a.data](int i) {
     out[i] = sycl::sqrt(fresh[i]); // HERE
   }).wait();
}

CASE(short_copy) {
  // error: kernel `short_copy`, work-item (16), reads `in[16]`, which was never written, *
  const Shared<> a(q);
  int *const in = sycl::malloc_device<int>(N, q);
  q.memcpy(in, a.data, N).wait();
  q.parallel_for<short_copy>(N, [=, out = a.data](int i) { out[i] = in[i] + 1; }).wait(); // HERE
}

CASE(as_condition) {
  // error: kernel `as_condition`, work-item (0), reads `flags[0]`, which was never written, *
  const Shared<> a(q);
  q.parallel_for<as_condition>(N, [flags = sycl::malloc_device<bool>(N, q), out = a.data](int i) {
     if (flags[i]) // HERE
       out[i] = 1;
   }).wait();
}

CASE(as_index) {
  // error: kernel `as_index`, work-item (0), reads `map[0]`, which was never written, *
  const Shared<> a(q), b(q);
  const int *const map = sycl::malloc_device<int>(N, q);
  q.parallel_for<as_index>(N, [=, in = a.data, out = b.data](int i) {
     out[i] = in[map[i]]; // HERE
   }).wait();
}

CASE(counter_not_zeroed) {
  // error: kernel `counter_not_zeroed`, work-item (0), reads `count[0]`, which was never written, *
  q.parallel_for<counter_not_zeroed>(N, [count = sycl::malloc_device<int>(1, q)](id<1>) {
     Atomic<int>(*count).fetch_add(1); // HERE
   }).wait();
}

CASE(copy_of_unwritten) {
  // error: kernel `copy_of_unwritten`, work-item (0), reads `second[0]`, which is a copy of memory
  // that was never written, *
  int *const first = sycl::malloc_device<int>(N, q), *const second = sycl::malloc_device<int>(N, q);
  q.parallel_for(N, [=](id<1> i) { second[i] = first[i]; }).wait();
  q.parallel_for<copy_of_unwritten>(N, [=](id<1> i) { second[i] *= 3; }).wait(); // HERE
}

CASE(half_a_tile) {
  // error: kernel `half_a_tile`, work-item (32), reads `tile[32]`, which was never written, *
  with_tile<half_a_tile>(
      q, TILE_KERNEL {
        const std::size_t i = it.get_local_id(0);
        if (i < N / 2)
          tile[i] = 1;
        it.barrier();
        out[i] = tile[i] + 1; // HERE
      });
}

CASE(left_by_last_group) {
  // error: kernel `left_by_last_group`, work-item (64), reads `tile[0]`, which was never written, *
  const auto body = TILE_KERNEL {
    const std::size_t i = it.get_local_id(0);
    if (it.get_group(0) == 0)
      tile[i] = 0;
    out[it.get_global_id(0)] = tile[i] + 1; // HERE
  };
  with_tile<left_by_last_group>(q, body, 2);
}

CASE(through_local) {
  // error: kernel `through_local`, work-item (0), reads `tile[63]`, which comes from a part of
  // `body.fresh` that was never written, *
  const int *const fresh = sycl::malloc_device<int>(N, q);
  with_tile<through_local>(q, [=](nd_item<1> it, const sycl::local_accessor<int> &tile, int *out) {
    const std::size_t i = it.get_local_id(0);
    tile[i] = fresh[i] * 2;
    it.barrier();
    out[i] = tile[N - 1 - i]; // HERE
  });
}

CASE(through_collective) {
  // error: kernel `through_collective`, work-item (63), reads `tile[63]`, which was never written,
  // *
  with_tile<through_collective>(
      q, TILE_KERNEL {
        const std::size_t i = it.get_local_id(0);
        if (i != N - 1)
          tile[i] = 1;
        out[i] = sycl::reduce_over_group(it.get_sub_group(), tile[i], sycl::plus<>()); // HERE
      });
}

CASE(returned_in_struct) {
  // error: kernel `returned_in_struct`, work-item (0), reads `points[0]`, which was never written,
  // *
  const Shared<float> a(q);
  const sycl::float2 *const points = sycl::malloc_device<sycl::float2>(N, q);
  q.parallel_for<returned_in_struct>(N, [=, out = a.data](int i) {
     out[i] = sycl::length(points[i] * 2.0F);
   }).wait();
}

CASE(no_init) {
  // error: kernel `no_init`, work-item (0), reads `sums[0]`, which was never written, *
  std::vector<int> host(N);
  sycl::buffer buffer(host);
  q.submit([&](sycl::handler &h) {
     const sycl::accessor sums(buffer, h, sycl::no_init);
     h.parallel_for<no_init>(N, [=](id<1> i) { sums[i] += 1; }); // HERE
   }).wait();
}

CASE(buffer_half_written) {
  // error: kernel `buffer_half_written`, work-item (32), reads `values[32]`, which was never
  // written, *
  sycl::buffer<int> buffer(N);
  q.submit([&](sycl::handler &h) {
    const sycl::accessor values(buffer, h, sycl::write_only);
    h.parallel_for(N / 2, [=](id<1> i) { values[i] = 1; });
  });
  q.submit([&](sycl::handler &h) {
     const sycl::accessor values(buffer, h);
     h.parallel_for<buffer_half_written>(N, [=](id<1> i) { values[i] += 1; }); // HERE
   }).wait();
}

CASE(reduction_into_fresh) {
  // error: kernel `reduction_into_fresh`, work-item (*), reads a reduction's variable, which was
  // never written; set it first, or pass initialize_to_identity
  const auto sum = sycl::reduction(sycl::malloc_device<int>(1, q), sycl::plus<>());
  q.parallel_for<reduction_into_fresh>(N, sum, [](id<1>, auto &total) { total += 1; }).wait();
}

CASE(second_reduction_into_buffer) {
  // error: kernel `second_reduction_into_buffer`, work-item (*), reads a reduction's variable, *
  const Shared<> a(q);
  sycl::buffer<int> buffer(1);
  q.submit([&](sycl::handler &h) {
     h.parallel_for<second_reduction_into_buffer>(N, sycl::reduction(a.data, sycl::plus<>()),
                                                  sycl::reduction(buffer, h, sycl::plus<>()),
                                                  [](id<1>, auto &, auto &total) { total += 1; });
   }).wait();
}
