// Property lists, and the kernel properties that a launch or a functor carries.
#include <sycl/sycl.hpp>

#include "check.hpp"
#include "shared_array.hpp"

using namespace sycl;
using namespace sycl::ext::oneapi::experimental;

namespace {

struct budget : sycl::detail::runtime_property {
  constexpr explicit budget(int bytes) : bytes(bytes) {}
  int bytes;
};

constexpr properties mixed{sub_group_size<8>, budget(5), work_group_size<2, 4>};
static_assert(
    std::is_same_v<decltype(mixed), const decltype(properties(budget(1), work_group_size<2, 4>,
                                                              sub_group_size<8>))>);
static_assert(std::is_same_v<decltype(properties{}), empty_properties_t>);
static_assert(mixed.has_property<budget>() && !mixed.has_property<device_has_key>());
static_assert(mixed.get_property<budget>().bytes == 5);
static_assert(decltype(mixed)::get_property<work_group_size_key>()[1] == 4);
static_assert(mixed.get_property<sub_group_size_key>().value == 8);
static_assert(sub_group_size<8> == sub_group_size<8> && sub_group_size<8> != sub_group_size<4>);
static_assert(device_has<aspect::fp16, aspect::fp64>.value[1] == aspect::fp64);
static_assert(is_property_list_v<empty_properties_t> && !is_property_list_v<property_list>);

SYCL_EXT_ONEAPI_FUNCTION_PROPERTY((device_has<aspect::fp16, aspect::fp64>))
int halve(int x) { return static_cast<int>(x * 0.5); }

struct wants_groups_of_32 {
  void operator()(nd_item<1> it) const { out[it.get_global_id(0)] = 7; }
  auto get(properties_tag) const { return properties{work_group_size<32>}; }
  int *out;
};

} // namespace

int main() {
  queue q;
  shared_array<int> results(q, 64);
  int *const out = results.data();

  const auto width = [=](nd_item<1> it) {
    out[it.get_global_id(0)] = static_cast<int>(it.get_sub_group().get_max_local_range()[0]);
  };
  const std::vector<std::size_t> sizes =
      q.get_device().get_info<sycl::info::device::sub_group_sizes>();
  if (std::count(sizes.begin(), sizes.end(), 8) != 0) {
    q.parallel_for(nd_range<1>(64, 64), properties{sub_group_size<8>}, width).wait();
    CHECK_EQ(out[63], 8);
  }
  CHECK_THROWS(errc::kernel_not_supported,
               q.parallel_for(nd_range<1>(64, 64), properties{sub_group_size<128>}, width));
  CHECK_THROWS(errc::kernel_not_supported,
               q.single_task(properties{device_has<aspect::accelerator>}, [] {}));
  q.single_task(event(), properties{device_has<aspect::fp64>}, [=] { *out = halve(-2); }).wait();
  CHECK_EQ(*out, -1);

  q.parallel_for(nd_range<1>(64, 32), wants_groups_of_32{out}).wait();
  CHECK_EQ(out[63], 7);
  CHECK_THROWS(errc::nd_range, q.parallel_for(nd_range<1>(64, 16), wants_groups_of_32{out}));
  CHECK_THROWS(errc::nd_range,
               q.parallel_for(nd_range<1>(64, 16), properties{work_group_size_hint<16>},
                              wants_groups_of_32{out}));
  CHECK_THROWS(errc::nd_range, q.parallel_for(nd_range<1>(64, 32),
                                              properties{max_linear_work_group_size<16>}, width));
  CHECK_THROWS(errc::nd_range,
               q.parallel_for(nd_range<2>({4, 4}, {4, 1}), properties{max_work_group_size<2, 4>},
                              [](nd_item<2>) {}));

  q.parallel_for(range<2>(8, 8), properties{work_group_size<4, 4>},
                 [=](item<2> it, kernel_handler) { out[it.get_linear_id()] = 3; })
      .wait();
  CHECK_EQ(out[63], 3);
  q.parallel_for(nd_range<1>(64, 16), properties{work_group_size<16>, max_work_group_size<16>},
                 reduction(out, plus<>()), [](auto, auto &sum) { sum += 2; })
      .wait();
  CHECK_EQ(*out, 3 + 128);
  q.submit([&](handler &h) {
     h.parallel_for_work_group(range<1>(2), range<1>(4), properties{device_has<aspect::fp64>},
                               [=](group<1> g) { out[g[0]] = 9; });
   }).wait();
  CHECK_EQ(out[1], 9);
}
