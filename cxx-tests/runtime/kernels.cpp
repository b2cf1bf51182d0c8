// Bundles, specialization constants, the other descriptor kinds, and launches that are refused.
#include "check.hpp"
#include "latch.hpp"
#include "shared_array.hpp"

using namespace sycl;
namespace experimental = sycl::ext::oneapi::experimental;

class reads_constants;
class needs_emulation;
class has_fixed_groups;
class never_launched;
class ignores_constant;

namespace {

struct window {
  char low;
  double high;
};
constexpr specialization_id<int> gain(3);
constexpr specialization_id<window> limits(window{1, 20.0});
constexpr specialization_id<int> unread;

template <class Function> std::string refusal(errc expected, Function function) {
  try {
    function();
  } catch (const exception &thrown) {
    CHECK(thrown.code() == expected);
    return thrown.what();
  }
  return "";
}

bool mentions(const std::string &text, const char *part) { return text.find(part) != text.npos; }

void read_constants(handler &h, int *out) {
  h.single_task<reads_constants>([=](kernel_handler constants) {
    const window w = constants.get_specialization_constant<limits>();
    *out = constants.get_specialization_constant<gain>() * 100 + static_cast<int>(w.high) + w.low;
  });
}

// Whether the optimiser removes the read must not matter.
void a_constant_that_is_read_and_ignored_counts(queue &q) {
  shared_array<std::size_t> out(q, 1);
  q.parallel_for<ignores_constant>(nd_range<1>(1, 1), [to = out.data()](nd_item<1> it,
                                                                        kernel_handler constants) {
     constants.get_specialization_constant<gain>();
     *to = it.get_global_range(0);
   }).wait();
  CHECK_EQ(out[0], 1);
  CHECK(get_kernel_bundle<ignores_constant, bundle_state::input>(q.get_context())
            .has_specialization_constant<gain>());
}

void each_submit_has_its_own_constants(queue &q) {
  shared_array<int> out(q, 4);
  latch start;
  q.submit([&](handler &h) {
    h.depends_on(start.block(q));
    h.set_specialization_constant<gain>(9);
    read_constants(h, &out[0]);
  });
  q.submit([&](handler &h) { read_constants(h, &out[1]); });
  q.submit([&](handler &h) {
    CHECK_EQ(h.get_specialization_constant<gain>(), 3);
    h.set_specialization_constant<gain>(4);
    h.set_specialization_constant<unread>(1);
    read_constants(h, &out[2]);
    h.set_specialization_constant<gain>(5);
    CHECK_EQ(h.get_specialization_constant<gain>(), 5);
  });
  q.submit([&](handler &h) {
    h.set_specialization_constant<limits>({2, 40.0});
    read_constants(h, &out[3]);
  });
  start.open();
  q.wait();
  CHECK(std::vector<int>(out.begin(), out.end()) == std::vector({921, 321, 521, 342}));
}

void bundles_carry_constants_through_each_state(queue &q) {
  const context c = q.get_context();
  auto input = get_kernel_bundle<reads_constants, bundle_state::input>(c);
  CHECK(input.contains_specialization_constants() && input.has_specialization_constant<gain>());
  CHECK(!input.has_specialization_constant<unread>());
  input.set_specialization_constant<gain>(7);
  const auto linked = link({compile(input), compile(input, {q.get_device()})});
  CHECK(linked == build(input, {q.get_device()}) && build(input) == link(compile(input)));
  CHECK_EQ(linked.get_specialization_constant<gain>(), 7);
  CHECK_EQ(linked.get_specialization_constant<limits>().low, 1);

  shared_array<int> out(q, 1);
  q.submit([&](handler &h) {
     h.use_kernel_bundle(linked);
     CHECK_THROWS(errc::invalid, h.set_specialization_constant<gain>(1));
     CHECK_THROWS(errc::invalid, h.get_specialization_constant<gain>());
     read_constants(h, out.data());
   }).wait();
  CHECK_EQ(out[0], 721);

  CHECK_THROWS(errc::invalid, q.submit([&](handler &h) {
    h.set_specialization_constant<gain>(1);
    h.use_kernel_bundle(linked);
  }));
  CHECK_THROWS(errc::invalid,
               queue(context(), device()).submit([&](handler &h) { h.use_kernel_bundle(linked); }));
  CHECK_THROWS(errc::kernel_not_supported, q.submit([&](handler &h) {
    h.use_kernel_bundle(get_kernel_bundle<has_fixed_groups, bundle_state::executable>(c));
    read_constants(h, out.data());
  }));
}

void bundles_hold_the_kernels_that_can_run(queue &q) {
  const context c = q.get_context();
  const device d = q.get_device();
  const kernel_id fixed = get_kernel_id<has_fixed_groups>(),
                  images = get_kernel_id<needs_emulation>();
  CHECK_EQ(std::string(fixed.get_name()), "has_fixed_groups");
  CHECK(fixed != images && fixed == get_kernel_id<has_fixed_groups>());
  CHECK(is_compatible<has_fixed_groups>(d) && !is_compatible({fixed, images}, d));
  CHECK_THROWS(errc::invalid, get_kernel_id<never_launched>());

  const auto all = get_kernel_bundle<bundle_state::input>(c);
  CHECK_EQ(all.get_kernel_ids().size() + 1, get_kernel_ids().size());
  CHECK(all.has_kernel(fixed, d) && !all.has_kernel<needs_emulation>() && all.get_context() == c);
  CHECK(has_kernel_bundle<bundle_state::object>(c));
  CHECK(!has_kernel_bundle<needs_emulation, bundle_state::executable>(c));
  CHECK_THROWS(errc::invalid, get_kernel_bundle<bundle_state::input>(c, {d}, {images}));
  CHECK_THROWS(errc::invalid, get_kernel_bundle<bundle_state::input>(c, std::vector<device>()));

  const auto one = get_kernel_bundle<bundle_state::executable>(
      c,
      [&](const device_image<bundle_state::executable> &image) { return image.has_kernel(fixed); });
  const auto two =
      join(std::vector{one, one, get_kernel_bundle<reads_constants, bundle_state::executable>(c)});
  CHECK(one.end() - one.begin() == 1 && two.end() - two.begin() == 2 && one != two);
  CHECK(join<bundle_state::object>({}).empty());
  static_assert(std::is_same_v<decltype(get_kernel_ids), std::vector<kernel_id>()>);
  CHECK_THROWS(errc::invalid, one.get_kernel<reads_constants>());

  namespace of = info::kernel_device_specific;
  const kernel k = two.get_kernel(fixed);
  CHECK(k.get_kernel_bundle() == two && k.get_context() == c && k == one.get_kernel(fixed));
  CHECK(k.get_info<of::compile_work_group_size>(d) == range(1, 2, 4));
  CHECK(k.get_info<of::work_group_size>(d) == 8 && k.get_info<of::max_sub_group_size>(d) >= 1);
  CHECK(k.get_info<of::preferred_work_group_size_multiple>(d) <= 8);
  CHECK(mentions(k.get_info<info::kernel::attributes>(), "reqd_work_group_size(1,2,4)"));
  CHECK_THROWS(errc::invalid, k.get_info<info::kernel::num_args>());
  CHECK_THROWS(errc::invalid, k.get_info<of::global_work_size>(d));
}

void samplers_and_work_group_memory_arrive(queue &q) {
  shared_array<int> results(q, 4);
  int *const out = results.data();
  const sampler modes(coordinate_normalization_mode::unnormalized, addressing_mode::clamp,
                      filtering_mode::linear);
  q.submit([&](handler &h) {
     const experimental::work_group_memory<char> one(h);
     const experimental::work_group_memory<double[2][2]> grid(h);
     const experimental::work_group_memory<int[]> row(4, h);
     h.parallel_for(nd_range<1>(4, 4), [=](nd_item<1> at) {
       const int i = static_cast<int>(at.get_local_id(0));
       if (i == 0)
         one = modes.get_addressing_mode() == addressing_mode::clamp &&
               modes.get_filtering_mode() == filtering_mode::linear &&
               modes.get_coordinate_normalization_mode() ==
                   coordinate_normalization_mode::unnormalized;
       grid[i / 2][i % 2] = i * 10;
       row[i] = i * 100;
       group_barrier(at.get_group());
       out[i] = one + static_cast<int>(grid[1][1]) + row.get_multi_ptr()[3 - i];
     });
   }).wait();
  CHECK(results[0] == 331 && results[3] == 31);
}

// A launch that is held back is refused by its submit too.
void bad_launches_name_their_cause(queue &q, const event &after) {
  const auto launch_fixed = [&](range<2> group, std::size_t local_floats) {
    q.submit([&](handler &h) {
      h.depends_on(after);
      const local_accessor<float> tile(local_floats, h);
      h.parallel_for<has_fixed_groups>(nd_range<2>({4, 4}, group),
                                       [=](nd_item<2>)
                                           [[sycl::reqd_work_group_size(2, 4)]] { tile[0] = 0; });
    });
  };
  CHECK(mentions(refusal(errc::nd_range, [&] { launch_fixed({4, 2}, 1); }), "has_fixed_groups"));
  CHECK(mentions(refusal(errc::memory_allocation, [&] { launch_fixed({2, 4}, 1 << 28); }),
                 "work-group memory"));
  CHECK_THROWS(errc::memory_allocation, launch_fixed({2, 4}, SIZE_MAX / 4 + 2));
  launch_fixed({2, 4}, 1);
}

void bad_kernels_name_their_cause(queue &q) {
  CHECK(mentions(refusal(errc::kernel_not_supported,
                         [&] {
                           q.single_task<needs_emulation>(
                               []() [[sycl::device_has(aspect::emulated)]] {});
                         }),
                 "aspect::emulated"));
  CHECK_THROWS(errc::kernel_argument, q.submit([&](handler &h) {
    const local_accessor<int> shared(1, h);
    h.parallel_for(1, [=](id<1>) { shared[0] = 0; });
  }));
}

} // namespace

int main() {
  queue q;
  each_submit_has_its_own_constants(q);
  a_constant_that_is_read_and_ignored_counts(q);
  bundles_carry_constants_through_each_state(q);
  bundles_hold_the_kernels_that_can_run(q);
  samplers_and_work_group_memory_arrive(q);
  bad_kernels_name_their_cause(q);
  bad_launches_name_their_cause(q, event());
  latch start;
  bad_launches_name_their_cause(q, start.block(q));
  start.open();
  q.wait();
}
