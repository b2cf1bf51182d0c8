// A library that leaves work pending, built once for each AMOUNT.
#include <sycl/sycl.hpp>

#ifndef AMOUNT
#define AMOUNT 1
#endif

extern "C" void add(sycl::queue &q, int *total) {
  const sycl::event task = q.submit([=](sycl::handler &h) { h.host_task([=] { *total *= 10; }); });
  q.single_task<class addition>(task, [=] { *total += AMOUNT; });
}
