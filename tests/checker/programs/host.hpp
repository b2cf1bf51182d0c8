// The host's mistakes.
#pragma once

#include "case.hpp"

#include <thread>
#include <vector>

CASE(host_reads_device) {
  // no exception
  // error: the host touches byte 12 of a device allocation of 256 bytes (`out` in kernel
  // `host_reads_device`); *
  int *const out = sycl::malloc_device<int>(N, q);
  q.parallel_for<host_reads_device>(N, [=](int i) { out[i] = i; }).wait();
  if (out[3] != 3)
    std::abort();
}

CASE(host_fills_device) {
  // error: the host touches byte 0 of a device allocation of 256 bytes; *
  // no exception
  int *const values = sycl::malloc_device<int>(N, q);
  *static_cast<volatile int *>(values) = 1;
  q.single_task([=] { values[0] += 1; }).wait();
}

CASE(copy_after_free) {
  // error: a copy reads a device allocation of 256 bytes, which was freed
  std::vector<int> host(N);
  int *const stale = sycl::malloc_device<int>(N, q);
  sycl::free(stale, q);
  q.copy(stale, host.data(), N).wait();
}

CASE(copy_then_kernel) {
  // error: kernel `copy_then_kernel`, work-item (0), writes `data[0]`, which a copy writes, and no
  // dependency orders the two commands
  const std::vector<int> host(N);
  int *const data = sycl::malloc_device<int>(N, q);
  q.copy(host.data(), data, N);
  q.parallel_for<copy_then_kernel>(N, [=](id<1> i) { data[i] += 1; }).wait(); // HERE
}

CASE(kernel_then_copy) {
  // error: a copy reads a device allocation of 256 bytes (`data` in kernel `kernel_then_copy`), of
  // which kernel `kernel_then_copy` writes byte 0, *
  std::vector<int> host(N);
  int *const data = sycl::malloc_device<int>(N, q);
  q.parallel_for<kernel_then_copy>(N, [=](id<1> i) { data[i] = 1; });
  q.copy(data, host.data(), N).wait();
}

CASE(one_of_two_events) {
  // error: kernel `one_of_two_events`, work-item (0), reads `x[0]`, which a fill writes, *
  const Shared<> a(q), b(q);
  q.fill(a.data, 1, N);
  const sycl::event second = q.fill(b.data, 2, N);
  q.parallel_for<one_of_two_events>(N, second, [x = a.data, y = b.data](id<1> i) {
     y[i] += x[i]; // HERE
   }).wait();
}

CASE(overwrites_input) {
  // error: a fill writes a shared allocation of 256 bytes (`in` in kernel `overwrites_input`), of
  // which kernel `overwrites_input` reads byte 0, *
  const Shared<> a(q), b(q);
  q.parallel_for<overwrites_input>(N, [in = a.data, out = b.data](id<1> i) { out[i] = in[i]; });
  q.fill(a.data, 1, N);
  q.wait();
}

CASE(waits_for_another) {
  // error: a fill writes a shared allocation of 256 bytes, of which an earlier fill writes byte 0,
  // *
  const Shared<> a(q), b(q);
  q.fill(a.data, 1, N);
  q.fill(b.data, 2, N).wait();
  q.fill(a.data, 3, N).wait();
}

CASE(two_queues) {
  // error: kernel `two_queues`, work-item (0), writes `data[0]`, which another launch of kernel
  // `two_queues` writes, *
  const Shared<> a(q);
  queue first(sycl::property::queue::in_order{}), second(sycl::property::queue::in_order{});
  for (queue *each : {&first, &second}) {
    each->parallel_for<two_queues>(N, [data = a.data](id<1> i) { data[i] = 1; }); // HERE
    // Time is no dependency.
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  first.wait();
  second.wait();
}

CASE(never_freed) {
  // warning: a device allocation of 256 bytes (`kept` in kernel `never_freed`) was never freed
  // warning: a host allocation of 3 bytes was never freed (12 times)
  int *const kept = sycl::malloc_device<int>(N, q);
  for (int round = 0; round < 12; ++round)
    static_cast<void>(sycl::malloc_host(3, q));
  q.parallel_for<never_freed>(N, [=](id<1> i) { kept[i] = 1; }).wait();
}
