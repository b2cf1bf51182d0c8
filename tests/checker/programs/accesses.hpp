// Accesses to memory that the kernel may not reach.
#pragma once

#include "case.hpp"

#include <cassert>
#include <vector>

CASE(past_end) {
  // error: kernel `past_end`, work-item (63), reads `in[64]`, but `in` has 64 elements
  const Shared<> a(q), b(q);
  q.parallel_for<past_end>(N, [in = a.data, out = b.data](id<1> i) {
     out[i] = in[i + 1]; // HERE
   }).wait();
}

CASE(before_start) {
  // error: kernel `before_start`, work-item (0), writes `out[-1]`, which is before its start
  const Shared<double> a(q);
  q.parallel_for<before_start>(N, [out = a.data](int i) { out[i - 1] = 1; }).wait(); // HERE
}

CASE(in_neighbour) {
  // error: kernel `in_neighbour` writes `first[*]`, but `first` has 64 elements
  const Shared<> a(q), b(q);
  const std::ptrdiff_t distance = b.data - a.data;
  try {
    q.single_task<in_neighbour>([=, first = a.data] { first[distance] = 7; }).wait(); // HERE
  } catch (const sycl::exception &) {
    assert(b.data[0] == 0);
    throw;
  }
}

CASE(from_middle) {
  // error: kernel `from_middle`, work-item (60), reads `part[60]`, but its allocation has only the
  // elements from `part[-4]` to `part[59]`
  const Shared<> a(q), b(q);
  q.parallel_for<from_middle>(N, [part = a.data + 4, out = b.data](id<1> i) {
     out[i] = part[i]; // HERE
   }).wait();
}

CASE(in_member) {
  // error: kernel `in_member`, work-item (7, 7), writes `view.rows[1][64]`, but `view.rows[1]` has
  // 64 elements
  const Shared<> a(q), b(q);
  const struct {
    int width;
    int *rows[2];
  } view{8, {a.data, b.data}};
  q.parallel_for<in_member>(sycl::range(8, 8), [=](id<2> i) {
     view.rows[1][i[0] * view.width + i[1] + 1] = 1; // HERE
   }).wait();
}

CASE(chosen_pointer) {
  // error: kernel `chosen_pointer`, work-item (33), writes `small[33]`, but `small` has 32 elements
  const Shared<> a(q), b(q, 32);
  q.parallel_for<chosen_pointer>(N, [large = a.data, small = b.data](int i) {
     (i % 2 != 0 ? small : large)[i] = 1; // HERE
   }).wait();
}

CASE(loaded_pointer) {
  // error: kernel `loaded_pointer` writes byte 256 of an allocation, but the allocation has 256
  // bytes
  const Shared<> a(q);
  const Shared<int *> table(q, 1);
  table.data[0] = a.data;
  q.single_task<loaded_pointer>([rows = table.data] { rows[0][N] = 1; }).wait(); // HERE
}

CASE(atomic_past_end) {
  // error: kernel `atomic_past_end`, work-item (16), writes `bins[16]`, but `bins` has 16 elements
  const Shared<> a(q, 16);
  q.parallel_for<atomic_past_end>(N, [bins = a.data](int i) {
     Atomic<int>(bins[i]).fetch_add(1); // HERE
   }).wait();
}

CASE(copy_past_end) {
  // error: kernel `copy_past_end` writes `to[16]`, but `to` has 16 elements
  const Shared<> a(q), b(q, 16);
  q.single_task<copy_past_end>([from = a.data, to = b.data] {
     __builtin_memcpy(to, from, N * sizeof(int)); // HERE
   }).wait();
}

CASE(endless_search) {
  // error: kernel `endless_search` reads `keys[64]`, but `keys` has 64 elements
  const Shared<> a(q);
  q.single_task<endless_search>([keys = a.data] {
     std::size_t i = 0;
     while (keys[i] != 5) // HERE
       ++i;
     keys[0] = 100 / keys[i + 1];
   }).wait();
}

CASE(accessor_past_end) {
  // error: kernel `accessor_past_end`, work-item (64), writes `values[64]`, but `values` has 64
  // elements
  std::vector<float> host(2 * N);
  sycl::buffer<float> buffer(host.data(), N);
  q.submit([&](sycl::handler &h) {
     const sycl::accessor values(buffer, h);
     h.parallel_for<accessor_past_end>(N + 1, [=](id<1> i) { values[i] = 1; }); // HERE
   }).wait();
}

CASE(accessor_range) {
  // error: kernel `accessor_range`, work-item (8), writes `part[8]`, but `part` has 8 elements
  sycl::buffer<int> buffer(N);
  q.submit([&](sycl::handler &h) {
     const sycl::accessor part(buffer, h, sycl::range(8), id(16));
     h.parallel_for<accessor_range>(9, [=](id<1> i) { part[i] = 1; }); // HERE
   }).wait();
}

CASE(accessor_box) {
  // error: kernel `accessor_box`, work-item (0, 3), writes `box[0][3]`, but `box` has 2 x 3
  // elements
  sycl::buffer<int, 2> buffer({8, 8});
  q.submit([&](sycl::handler &h) {
     const sycl::accessor box(buffer, h, sycl::range(2, 3), id(1, 1));
     h.parallel_for<accessor_box>(sycl::range(2, 4), [=](id<2> i) { box[i] = 1; }); // HERE
   }).wait();
}

CASE(read_only) {
  // error: kernel `read_only`, work-item (0), writes `input[0]`, but `input` is read-only
  std::vector<int> host(N);
  sycl::buffer buffer(host);
  q.submit([&](sycl::handler &h) {
     const sycl::accessor input(buffer, h, sycl::read_only);
     h.parallel_for<read_only>(N, [=](id<1> i) { const_cast<int &>(input[i]) = 1; }); // HERE
   }).wait();
}

CASE(local_past_end) {
  // error: kernel `local_past_end`, work-item (63), reads `tile[64]`, but `tile` has 64 elements
  const Shared<> a(q);
  q.submit([&](sycl::handler &h) {
     const sycl::local_accessor<int> tile(N, h), next(N, h);
     h.parallel_for<local_past_end>(one_group, [=, out = a.data](nd_item<1> it) {
       const std::size_t i = it.get_local_id(0);
       tile[i] = next[i] = 1;
       it.barrier();
       out[i] = tile[i + 1]; // HERE
     });
   }).wait();
}

CASE(local_rows) {
  // error: kernel `local_rows`, work-item (3, 0), writes `tile[4][0]`, but `tile` has 4 x 8
  // elements
  q.submit([&](sycl::handler &h) {
     const sycl::local_accessor<float, 2> tile({4, 8}, h);
     h.parallel_for<local_rows>(sycl::nd_range<2>({4, 8}, {4, 8}), [=](nd_item<2> it) {
       tile[it.get_local_id(0) + 1][it.get_local_id(1)] = 1; // HERE
     });
   }).wait();
}

CASE(group_variable) {
  // error: kernel `group_variable`, work-item (16), writes byte 64 of a work-group variable, but
  // the work-group variable has 64 bytes
  q.parallel_for<group_variable>(one_group, [](nd_item<1> it) {
     auto &array = *sycl::ext::oneapi::group_local_memory_for_overwrite<int[16]>(it.get_group());
     array[it.get_local_id(0)] = 1; // HERE
   }).wait();
}

CASE(private_index) {
  // error: kernel `private_index`, work-item (4), writes *[4]*, but * has 4 elements
  // with -g: writes `window[4]`, but `window` has 4 elements
  const Shared<> a(q);
  q.parallel_for<private_index>(5, [out = a.data](int i) {
     int window[4] = {};
     window[i] = 1; // HERE
     out[i] = window[0];
   }).wait();
}

inline int sum_through(const int *values, int last) {
  int sum = 0;
  for (int k = 0; k <= last; ++k)
    sum += values[k];
  return sum;
}

CASE(private_unrolled) {
  // error: kernel `private_unrolled` reads *[4]*, but * has 4 elements
  const Shared<> a(q);
  q.single_task<private_unrolled>([out = a.data] {
     int window[4];
     for (int k = 0; k < 4; ++k)
       window[k] = out[k];
     out[0] = sum_through(window, 4);
   }).wait();
}

CASE(captured_array) {
  // error: kernel `captured_array`, work-item (5), reads `weights[5]`, but `weights` has 5 elements
  const Shared<> a(q);
  const int weights[5] = {1, 2, 3, 4, 5};
  q.parallel_for<captured_array>(6, [=, out = a.data](int i) { out[i] = weights[i]; }) // HERE
      .wait();
}

inline constexpr int primes[4] = {2, 3, 5, 7};

CASE(constant_table) {
  // error: kernel `constant_table`, work-item (4), reads `primes[4]`, but `primes` has 4 elements
  const Shared<> a(q);
  q.parallel_for<constant_table>(5, [out = a.data](int i) { out[i] = primes[i]; }).wait(); // HERE
}

CASE(after_free) {
  // error: kernel `after_free`, work-item (0), writes `stale[0]`, but `stale` points to memory that
  // was freed
  int *const stale = sycl::malloc_device<int>(N, q);
  sycl::free(stale, q);
  const Shared<> reuses(q);
  q.parallel_for<after_free>(N, [=](id<1> i) { stale[i] = 1; }).wait(); // HERE
}

CASE(misaligned) {
  // error: kernel `misaligned` reads `in[1]` as a type that is aligned to 16 bytes, but its address
  // is a multiple of only 4
  const Shared<float> a(q);
  const Shared<sycl::float4> b(q);
  q.single_task<misaligned>([in = a.data, out = b.data] {
     *out = *reinterpret_cast<const sycl::float4 *>(in + 1); // HERE
   }).wait();
}

CASE(host_pointer) {
  // error: kernel `host_pointer`, work-item (0), writes `plain[0]`, but `plain` points to plain
  // host memory; *
  std::vector<int> host(N);
  q.parallel_for<host_pointer>(N, [plain = host.data()](id<1> i) { plain[i] = 1; }).wait(); // HERE
}

CASE(nested_host_pointer) {
  // error: kernel `nested_host_pointer` writes address *, which is in no allocation; *
  std::vector<int> host(N);
  const Shared<int *> table(q, 1);
  table.data[0] = host.data();
  q.single_task<nested_host_pointer>([rows = table.data] { rows[0][3] = 1; }).wait(); // HERE
}

CASE(null_pointer) {
  // error: kernel `null_pointer`, work-item (0), writes `out[0]`, but `out` is null
  q.parallel_for<null_pointer>(N, [out = static_cast<int *>(nullptr)](id<1> i) {
     out[i] = 1; // HERE
   }).wait();
}

CASE(reported_once) {
  // error: kernel `reported_once`, work-item (64), writes `out[64]`, but `out` has 64 elements
  const Shared<> a(q);
  const auto launch = [&] {
    q.parallel_for<reported_once>(2 * N, [out = a.data](id<1> i) { out[i] = 1; }).wait(); // HERE
  };
  try {
    launch();
  } catch (const sycl::exception &) {
    launch();
  }
}

struct captured_this;

struct Scaler {
  void launch(queue &q, int *out) const {
    q.parallel_for<captured_this>(N, [out, this](id<1> i) { out[i] = factor; }).wait();
  }

  int factor = 3;
};

CASE(member_of_host_object) {
  // error: kernel `captured_this`, work-item (0), reads a member through `this`, which points to
  // plain host memory; capture `*this`, or copy the member to a local variable
  const Shared<> a(q);
  Scaler().launch(q, a.data);
}
