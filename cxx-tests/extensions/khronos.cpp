// The Khronos extensions for groups, commands and queries.
#include "check.hpp"

#include <sycl/sycl.hpp>

using namespace sycl;

namespace {

void groups_have_one_interface(queue &q, int *count) {
  *count = 0;
  const auto count_agreement = [](nd_item<2> it, auto &total) {
    const khr::work_group whole = khr::this_group<2>();
    const khr::sub_group part = khr::this_sub_group();
    const khr::member_item member = get_member_item(whole);
    const sub_group same = part;
    total += whole.id() == it.get_group().get_group_id() && whole.range() == range(2, 3) &&
             whole.linear_id() == it.get_group_linear_id() && whole.size() == 10 &&
             member.id() == it.get_local_id() && member.range() == range(2, 5) &&
             leader_of(whole) == (it.get_local_linear_id() == 0) && leader_of(member) &&
             same == it.get_sub_group() && part.size() == same.get_local_linear_range() &&
             khr::get_member_item<khr::work_group<2>>(whole) == member &&
             get_member_item(part).linear_id() == same.get_local_linear_id() &&
             leader_of(part) == same.leader() && part.size() <= part.max_size();
#ifdef __cpp_lib_mdspan
    total += whole.extent(1) != 5 || part.extent(0) != part.size() || member.extent(1) != 1;
#endif
  };
  khr::launch_grouped_reduce(q, {4, 15}, {2, 5}, count_agreement, reduction(count, plus<>()));
  q.wait();
  CHECK_EQ(*count, 60);
}

void commands_are_free_functions(const queue &q, int *values) {
  khr::fill(q, values, 3, 4);
  khr::command_barrier(q);
  const event scaled = khr::submit_tracked(q, [&](handler &h) {
    khr::launch(h, 4, [=](id<1> i) { values[i] *= static_cast<int>(i); });
  });
  khr::event_barrier(q, {scaled});
  buffer<int> copied(4);
  khr::copy(q, values, accessor(copied, write_only));
  khr::submit(q, [&](handler &h) {
    const accessor all(copied, h);
    khr::launch_task(h, [=] { all[0] = all[2] + all[3]; });
  });
  q.khr_flush();
  while (!q.khr_empty()) {
  }
  CHECK_EQ(host_accessor(copied)[0], 15);
}

} // namespace

int main() {
  queue q;
  int *const values = malloc_shared<int>(4, q);
  groups_have_one_interface(q, values);
  commands_are_free_functions(q, values);
  free(values, q);

  const device d = q.get_device();
  const range<3> most = d.get_info<khr::info::device::max_work_group_range<3>>();
  CHECK_EQ(d.get_info<khr::info::device::max_work_group_range<1>>()[0], most[2]);
  CHECK(most[0] >= 65535 && d.get_info<khr::info::device::max_work_group_range_size>() >= 65535);
}
