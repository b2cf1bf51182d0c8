// A SYCL 1.2.1 program compiles without a warning.
#include "check.hpp"
#include <CL/sycl.hpp>

namespace old = cl::sycl;
using mode = old::access::mode;
using target = old::access::target;

namespace {

struct any_device : old::device_selector {
  int operator()(const old::device &d) const override { return d.is_host() ? -1 : 1; }
};

} // namespace

int main() {
  old::queue q{old::default_selector{}};
  CHECK(any_device().select_device() == q.get_device() &&
        old::device(any_device()) == q.get_device());
  CHECK(q.get_device() == (q.get_device().is_cpu() ? old::device(old::cpu_selector())
                                                   : old::device(old::gpu_selector())));

  old::buffer<int, 1> in(old::range<1>(8)), out(8), count(1);
  CHECK(in.get_count() == 8 && in.get_size() == 32);
  {
    auto values = in.get_access<mode::discard_write>();
    std::iota(values.get_pointer(), values.get_pointer() + values.get_count(), 0);
    const old::accessor<int, 0, mode::write, target::host_buffer> zero(count);
    zero = 0;
  }

  using placeholder =
      old::accessor<int, 1, mode::atomic, target::global_buffer, old::access::placeholder::true_t>;
  const placeholder total(count);
  q.submit([&](old::handler &cgh) {
    cgh.require(total);
    auto from = in.get_access<mode::read, target::constant_buffer>(cgh);
    auto to = out.get_access<mode::discard_read_write>(cgh, old::range<1>(8), old::id<1>(0));
    const old::accessor<int, 1, mode::read_write, target::local> tile(old::range<1>(4), cgh);
    const old::accessor<int, 0, mode::atomic, target::local> arrivals(cgh);
    cgh.parallel_for<class reverse>(old::nd_range<1>(8, 4), [=](old::nd_item<1> item) {
      old::atomic<int, old::access::address_space::local_space> counter = arrivals;
      counter.store(0);
      const old::constant_ptr<const int> source = from.get_pointer();
      tile[item.get_local_id()] = source[item.get_global_id(0)];
      item.barrier(old::access::fence_space::local_space);
      counter.fetch_add(1);
      item.barrier();
      int *const raw = to.get_pointer();
      raw[item.get_global_id(0)] = tile.get_pointer()[3 - item.get_local_id(0)];
      total[0].fetch_add(counter.load());
    });
  });

  const auto tail = out.get_access<mode::read>(old::range<1>(2), old::id<1>(6));
  CHECK(tail[0] == 5 && tail[1] == 4);
  CHECK_EQ(count.get_access<mode::read>()[0], 32);
}
