// What programs written for DPC++ take for granted, and the small extensions.
// FLAGS: -O2
// FLAGS: -O0 -g -std=c++20
// UNCHECKED: barriers
#include <CL/sycl.hpp>
#include <sycl/half_type.hpp>

#include "check.hpp"
#include "shared_array.hpp"

using namespace cl;
namespace oneapi = sycl::ext::oneapi;

static_assert(__SYCL_UNNAMED_LAMBDA__ && sizeof(sycl::queue) == 2 * sizeof(void *));
static_assert(sycl::known_identity_v<oneapi::multiplies<>, int> == 1);

namespace own {
template <class To, class From> To bit_cast(const From &from) { return sycl::bit_cast<To>(from); }
unsigned short bits(sycl::half value) { return bit_cast<unsigned short>(value); }
} // namespace own

namespace {

std::string name_of(sycl::aspect which) {
  switch (which) {
#define __SYCL_ASPECT(name, number)                                                                \
  case sycl::aspect::name:                                                                         \
    return #name;
#include <sycl/info/aspects.def>
#include <sycl/info/aspects_deprecated.def>
#undef __SYCL_ASPECT
  }
  return "";
}

void queries_answer(const sycl::queue &q) {
  namespace of = sycl::info::device;
  const sycl::device d = q.get_device();
  const std::string version = d.get_info<of::version>();
  CHECK(version.rfind("gfx", 0) == 0 || (std::stoi(version) < 20 && version.find('.') <= 2));
  CHECK_EQ(d.get_info<of::reference_count>(), 1);
  CHECK(d.get_info<of::usm_shared_allocations>());
  const unsigned owners = q.get_info<sycl::info::queue::reference_count>();
  CHECK_EQ(sycl::queue(q).get_info<sycl::info::queue::reference_count>(), owners + 1);
  CHECK_EQ(name_of(sycl::aspect::fp64), "fp64");
}

void the_largest_work_group_runs(sycl::queue &q) {
  const int size =
      static_cast<int>(q.get_device().get_info<sycl::info::device::max_work_group_size>());
  shared_array<int> results(q, size + 1);
  int *const out = results.data();
  q.submit([&](sycl::handler &h) {
     const sycl::local_accessor<int> tile(size, h);
     h.parallel_for(sycl::nd_range<1>(size, size), [=](sycl::nd_item<1> it) {
       const int i = static_cast<int>(it.get_local_id(0));
       tile[i] = i;
       sycl::group_barrier(it.get_group());
       out[i] = tile[size - 1 - i];
       if (i % 3 == 0)
         return;
       const int stayed = sycl::reduce_over_group(it.get_group(), 1, oneapi::plus<>());
       if (i == 1)
         out[size] = stayed;
     });
   }).wait();
  for (int i = 0; i != size; ++i)
    CHECK_EQ(out[i], size - 1 - i);
  CHECK_EQ(out[size], size - (size + 2) / 3);
}

void work_items_find_themselves(sycl::queue &q) {
  namespace here = oneapi::this_work_item;
  namespace old = oneapi::experimental;
  shared_array<int> results(q, 6 * 20);
  const sycl::ext::intel::device_ptr<int> out = results.data();
  q.parallel_for(sycl::nd_range<2>({6, 20}, {3, 20}), [=](sycl::nd_item<2> it) {
     const sycl::global_ptr<int> global = out;
     global[static_cast<int>(it.get_global_linear_id())] =
         here::get_nd_item<2>().get_global_id() == it.get_global_id() &&
         here::get_work_group<2>().get_group_id() == it.get_group().get_group_id() &&
         here::get_sub_group() == it.get_sub_group() &&
         old::this_sub_group().get_local_id() == it.get_sub_group().get_local_id() &&
         old::this_id<2>() == it.get_global_id();
   }).wait();
  // Over a range, each work-item is a group of its own.
  q.parallel_for(sycl::range<2>(6, 20), [=](sycl::item<2> it) {
     out[static_cast<int>(old::this_item<2>().get_linear_id())] +=
         old::this_id<2>() == it.get_id() &&
         here::get_work_group<2>().get_group_id() == it.get_id() &&
         oneapi::group_ballot(here::get_sub_group()).count() == 1;
   }).wait();
  for (int i = 0; i != 6 * 20; ++i)
    CHECK_EQ(out[i], 2);
}

void masks_hold_ballots(sycl::queue &q) {
  shared_array<int> results(q, 64);
  int *const failed = results.data();
  q.parallel_for(sycl::nd_range<1>(64, 64), [=](sycl::nd_item<1> it) {
     const sycl::sub_group lanes = it.get_sub_group();
     const unsigned width = lanes.get_max_local_range()[0];
     const oneapi::sub_group_mask even =
         oneapi::group_ballot(lanes, lanes.get_local_id()[0] % 2 == 0);
     oneapi::sub_group_mask edited = even;
     edited.reset_low();
     edited[width - 1] = true;
     oneapi::sub_group_mask built(sycl::marray<unsigned char, 8>(0x55));
     sycl::marray<short, 4> parts;
     even.extract_bits(parts);
     const bool same = built == even && oneapi::sub_group_mask(parts) == even;
     built.insert_bits(static_cast<signed char>(-1), 1);
     const bool checks[] = {same,
                            even.size() == width && even.count() == (width + 1) / 2,
                            oneapi::group_ballot(lanes).all() && (even & ~even).none(),
                            (even | even << 1).all() && (even >> 64).none(),
                            even.find_low() == 0 &&
                                (even ^ sycl::ext::oneapi::sub_group_mask(even)).find_high() ==
                                    width,
                            edited.find_high() == width - 1 && edited.test(0) == (width == 1),
                            (~built).find_low() == sycl::min(9U, width)};
     int bits = 0;
     for (const bool holds : checks)
       bits = bits * 2 + !holds;
     failed[it.get_global_id(0)] = bits;
   }).wait();
  for (int i = 0; i != 64; ++i)
    CHECK_EQ(failed[i], 0);
}

void sub_groups_move_blocks(sycl::queue &q) {
  constexpr int items = 64;
  int *const from = sycl::malloc_shared<int>(5 * items, q), *const to = from + 2 * items;
  std::iota(from, to, 0);
  q.parallel_for(sycl::nd_range<1>(items, items), [=](sycl::nd_item<1> it) {
     const sycl::sub_group lanes = it.get_sub_group();
     const int width = static_cast<int>(lanes.get_max_local_range()[0]);
     const int first = width * static_cast<int>(lanes.get_group_linear_id());
     const sycl::int2 pair = lanes.load<2>(sycl::global_ptr<const int>(from + 2 * first));
     lanes.store(sycl::global_ptr<int>(to + 2 * first), pair);
     lanes.store(to + 2 * items + first, lanes.load(from + first) + pair[1] - pair[0] - width);
   }).wait();
  CHECK(std::equal(from, to, to) && std::equal(from, from + items, to + 2 * items));
  sycl::free(from, q);
}

void bytes_multiply(sycl::queue &q) {
  shared_array<int> results(q, 4);
  int *const out = results.data();
  const int word = static_cast<int>(0xff0302fe);
  q.single_task([=] {
     out[0] = oneapi::dot_acc(word, word, 100);
     out[1] = oneapi::dot_acc(word, static_cast<unsigned>(word), 0);
     out[2] = oneapi::dot_acc(static_cast<unsigned>(word), 0x01010101U, 0);
     out[3] = oneapi::dot_acc(sycl::vec<std::int8_t, 4>(-1, 2, 3, 4),
                              sycl::vec<std::uint8_t, 4>(200), 1);
   }).wait();
  CHECK_EQ(out[0], 100 + 4 + 4 + 9 + 1);
  CHECK_EQ(out[1], -2 * 254 + 4 + 9 - 255);
  CHECK_EQ(out[2], 254 + 2 + 3 + 255);
  CHECK_EQ(out[3], 1601);
}

} // namespace

int main() {
  sycl::queue q;
  CHECK_EQ(own::bits(1), 0x3c00);
  queries_answer(q);
  the_largest_work_group_runs(q);
  work_items_find_themselves(q);
  masks_hold_ballots(q);
  sub_groups_move_blocks(q);
  bytes_multiply(q);
}
