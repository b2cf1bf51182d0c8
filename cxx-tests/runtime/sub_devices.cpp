// Sub-devices of the CPU.
#include "check.hpp"

#include <sycl/sycl.hpp>

#include <sched.h>

using namespace sycl;

class squares;

namespace {

using how = info::partition_property;
using domain = info::partition_affinity_domain;

unsigned units(const device &d) { return d.get_info<info::device::max_compute_units>(); }

void runs_commands(const device &part) {
  constexpr std::size_t count = 1 << 18;
  queue q(part, property::queue::in_order());
  CHECK(q.get_device() == part);
  auto *const values = malloc_shared<std::size_t>(count, q);
  CHECK(get_pointer_device(values, q.get_context()) == part);
  CHECK(has_kernel_bundle<squares, bundle_state::executable>(q.get_context(), {part}));
  const auto for_parent = get_kernel_bundle<squares, bundle_state::input>(q.get_context());
  CHECK_THROWS(errc::invalid, build(for_parent, {part}));
  buffer<std::size_t> copied(count);
  q.fill(values, std::size_t{1}, count);
  q.parallel_for<squares>(count, [=](id<1> i) { values[i] += i * i; });
  q.copy(values, accessor(copied, write_only));
  const host_accessor result(copied);
  for (std::size_t i = 0; i != count; ++i)
    CHECK_EQ(result[i], i * i + 1);
  q.wait();
  free(values, q);
}

void counts_are_kept(const device &whole) {
  const unsigned all = units(whole);
  const std::vector singles = whole.create_sub_devices<how::partition_equally>(1);
  CHECK(singles.size() == all && singles[0] != singles[1] && units(singles[1]) == 1);
  CHECK(singles[1].get_info<info::device::parent_device>() == whole);
  CHECK(singles[1].get_info<info::device::partition_properties>().empty());
  CHECK_THROWS(errc::feature_not_supported,
               singles[1].create_sub_devices<how::partition_equally>(1));
  CHECK_THROWS(errc::invalid, queue(context(singles[0]), singles[1]));
  runs_commands(singles[1]);

  const std::vector uneven = whole.create_sub_devices<how::partition_by_counts>({1, 0, all - 1});
  CHECK(uneven.size() == 2 && units(uneven[1]) == all - 1);
  CHECK(uneven[1].get_info<info::device::partition_type_property>() == how::partition_by_counts);
  runs_commands(uneven[1]);
  const device nested = whole.create_sub_devices<how::partition_equally>(all)[0];
  runs_commands(nested);
  runs_commands(nested.create_sub_devices<how::partition_equally>(1).back());

  CHECK_THROWS(errc::invalid, whole.create_sub_devices<how::partition_equally>(0));
  CHECK_THROWS(errc::invalid, whole.create_sub_devices<how::partition_equally>(all + 1));
  CHECK_THROWS(errc::invalid, whole.create_sub_devices<how::partition_by_counts>({2, SIZE_MAX}));
}

void domains_cover_the_device(const device &whole) {
  const std::vector domains = whole.get_info<info::device::partition_affinity_domains>();
  for (const domain each : domains) {
    unsigned covered = 0;
    for (const device &part : whole.create_sub_devices<how::partition_by_affinity_domain>(each)) {
      CHECK(part.get_info<info::device::partition_type_affinity_domain>() ==
            (each == domain::next_partitionable ? domains[0] : each));
      CHECK(units(part) < units(whole));
      covered += units(part);
    }
    CHECK_EQ(covered, units(whole));
  }
  CHECK_THROWS(errc::feature_not_supported,
               whole.create_sub_devices<how::partition_by_affinity_domain>(domain::not_applicable));
}

} // namespace

int main() {
  const device whole;
  if (!whole.is_cpu() || units(whole) == 1) {
    CHECK_EQ(whole.get_info<info::device::partition_max_sub_devices>(), 0);
    CHECK_THROWS(errc::feature_not_supported, whole.create_sub_devices<how::partition_equally>(1));
    return 0;
  }
  cpu_set_t before;
  cpu_set_t after;
  CHECK_EQ(sched_getaffinity(0, sizeof before, &before), 0);
  counts_are_kept(whole);
  domains_cover_the_device(whole);
  // This thread has run some of those commands itself.
  CHECK(sched_getaffinity(0, sizeof after, &after) == 0 && CPU_EQUAL(&before, &after));
}
