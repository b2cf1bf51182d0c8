// Small rules of the specification that no other test has a place for.
#include "check.hpp"

#include <sycl/sycl.hpp>

using namespace sycl;

template <aspect Needed> SYCL_EXTERNAL [[sycl::device_has(Needed)]] int external(int x);
template <> SYCL_EXTERNAL int external<aspect::fp64>(int x) { return x + 1; }
SYCL_EXTERNAL [[sycl::device_has(aspect::fp64)]] [[nodiscard]] int doubled(int x) { return 2 * x; }

class too_wide;

namespace {

static_assert(!std::is_move_constructible_v<specialization_id<int>> &&
              !std::is_move_assignable_v<specialization_id<int>>);
static_assert(std::is_same_v<decltype(accessor<int, 1, access_mode::read, target::constant_buffer>()
                                          .get_pointer()),
                             constant_ptr<int>>);
static_assert(std::is_assignable_v<const host_accessor<int, 0> &, int> &&
              !std::is_assignable_v<const accessor<int, 0, access_mode::read> &, int> &&
              !std::is_assignable_v<const local_accessor<const int, 0> &, int>);
static_assert((~vec<bool, 2>(true, false))[0] && (~int2(1, -1))[0] == -2);

struct setting {
  int count;
  float scale;
};
constexpr specialization_id<setting> by_members{2, 0.5};
constexpr specialization_id<std::array<short, 2>> by_elements{3, 4};
static_assert(!std::is_constructible_v<specialization_id<int>, setting>);

void aggregate_constants_take_members(queue &q) {
  q.submit([](handler &h) {
    CHECK_EQ(h.get_specialization_constant<by_members>().scale, 0.5);
    CHECK_EQ(h.get_specialization_constant<by_elements>()[1], 4);
  });
}

void default_events_differ() {
  const event a;
  const event b;
  const std::vector copies{a};
  CHECK(a != b && a == copies[0] && std::hash<event>()(a) != std::hash<event>()(b));
  a.wait();
}

void unsupported_sizes_fail_at_the_launch(queue &q) {
  CHECK_THROWS(errc::kernel_not_supported,
               q.parallel_for<too_wide>(
                   nd_range<1>(1, 1), [](nd_item<1>) [[sycl::reqd_work_group_size(SIZE_MAX)]] {}));
  CHECK(!is_compatible<too_wide>(q.get_device()));
  CHECK_THROWS(errc::kernel_not_supported, q.submit([](handler &h) {
    h.parallel_for_work_group(range(1), range(50003),
                              [](group<1>) [[sycl::reqd_sub_group_size(50003)]] {});
  }));
}

void a_kernel_may_name_a_host_tasks_accessor(queue &q, bool on_host) {
  int value = 0;
  buffer data{&value, {1}};
  q.submit([&](handler &h) {
    const accessor out(data, h, write_only_host_task);
    const auto work = [=] { out[0] = doubled(external<aspect::fp64>(2)); };
    if (on_host)
      h.host_task(work);
    else
      h.single_task(work);
  });
  CHECK_EQ(host_accessor(data)[0], 6);
}

void uncaptured_local_accessors_take_no_room(queue &q) {
  const std::size_t limit = q.get_device().get_info<info::device::local_mem_size>();
  buffer<int> sum(1);
  q.submit([&](handler &h) {
    const accessor out(sum, h, write_only);
    const local_accessor<char> unused(limit, h);
    const local_accessor<int> empty(0, h);
    const local_accessor<int> first(2, h);
    const local_accessor<char> also_unused(limit, h);
    const local_accessor<int> second(2, h);
    h.parallel_for(nd_range<1>(2, 2), [=](nd_item<1> it) {
      first[it.get_local_id()] = 1;
      second[it.get_local_id()] = 10;
      it.barrier();
      out[0] = first[0] + first[1] + second[0] + second[1] + static_cast<int>(empty.size());
    });
  });
  CHECK_EQ(host_accessor(sum)[0], 22);
}

} // namespace

int main() {
  queue q;
  default_events_differ();
  unsupported_sizes_fail_at_the_launch(q);
  a_kernel_may_name_a_host_tasks_accessor(q, true);
  a_kernel_may_name_a_host_tasks_accessor(q, false);
  uncaptured_local_accessors_take_no_room(q);
  aggregate_constants_take_members(q);
}
