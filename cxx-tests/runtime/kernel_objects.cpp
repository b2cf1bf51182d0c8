// Launching a sycl::kernel, offsets from another file, the statuses of a command, and SYCL 1.2.1's
// classes of exception.
// SOURCES: parts/offsets.cpp
#include "check.hpp"

#include <CL/sycl.hpp>

#include <atomic>

using namespace sycl;

inline constexpr specialization_id<int> bonus(0);

nd_range<1> row_from(std::size_t start);
nd_range<3> box_from(id<3> start);

class shifted;

struct reverse {
  accessor<int> values;
  local_accessor<int> tile;
  char factor;

  void operator()(nd_item<1> it, kernel_handler constants) const {
    const std::size_t i = it.get_local_id(0);
    tile[3 - i] = values[i];
    it.barrier();
    values[i] = tile[i] * factor + constants.get_specialization_constant<bonus>();
  }
};

namespace {

template <class Class, class Action> bool throws(Action action) {
  try {
    action();
  } catch (const Class &) {
    return true;
  }
  return false;
}

void arguments_are_members(queue &q, bool also_as_functor) {
  std::vector values{1, 2, 3, 4};
  buffer data(values);
  const nd_range<1> space(4, 4);
  if (also_as_functor)
    q.submit([&](handler &h) { h.parallel_for<reverse>(space, reverse{{data, h}, {4, h}, 1}); });

  auto source = get_kernel_bundle<reverse, bundle_state::input>(q.get_context());
  source.set_specialization_constant<bonus>(5);
  const kernel compiled = build(source).get_kernel<reverse>();
  const auto launch = [&](auto shape, auto... last) {
    q.submit([&](handler &h) {
      h.set_args(accessor(data), local_accessor<int>(4, h), last...);
      h.parallel_for(shape, compiled);
    });
  };
  launch(space, char{10});
  CHECK_EQ(host_accessor(data)[0], also_as_functor ? 15 : 45);

  CHECK_THROWS(errc::kernel_argument, launch(space));
  CHECK_THROWS(errc::kernel_argument, launch(space, 10));
  CHECK_THROWS(errc::kernel_argument, launch(space, char{10}, 1));
  const auto launch_with = [&](auto make_first) {
    q.submit([&](handler &h) {
      h.set_args(make_first(h), local_accessor<int>(4, h), char{1});
      h.parallel_for(space, compiled);
    });
  };
  CHECK_THROWS(errc::kernel_argument,
               launch_with([](handler &h) { return local_accessor<int>(4, h); }));
  CHECK_THROWS(errc::kernel_argument,
               launch_with([&](handler &h) { return accessor(data, h, read_only); }));
  CHECK_THROWS(errc::invalid, launch(range(4), char{10}));
  CHECK_THROWS(errc::invalid, launch(range(2, 2), char{10}));
  CHECK_THROWS(errc::invalid, q.submit([&](handler &h) { h.single_task(compiled); }));

  CHECK(throws<invalid_parameter_error>([&] { launch(space); }));
  CHECK(throws<cl::sycl::nd_range_error>([&] { launch(nd_range<1>(4, 3)); }));
  CHECK(throws<device_error>([&] { launch(range(4), char{10}); }));
  CHECK(throws<std::exception>([] { throw cl::sycl::runtime_error("a program's own"); }));
  CHECK_EQ(cl::sycl::runtime_error("with a code of OpenCL's", -30).get_cl_code(), 0);
}

struct add {
  int *to;
  int amount;

  void operator()() const { *to += amount; }
};

struct add_each {
  int *to;

  void operator()(id<1> i) const { to[i] += 10; }
};

struct add_sum {
  struct {
    accessor<int> values;
    int extra;
  } terms;
  int *to;

  void operator()() const { *to += terms.values[0] + terms.extra; }
};

struct do_nothing {
  void operator()() const {}
};

void a_member_may_have_several_descriptors(queue &q) {
  int first = 30;
  int *const sum = malloc_shared<int>(1, q);
  *sum = 0;
  buffer data(&first, 1);
  const auto run = [&](auto command_group) { q.submit(command_group).wait(); };
  run([&](handler &h) { h.single_task<add_sum>(add_sum{{{data, h}, 1}, sum}); });
  run([&](handler &h) { h.single_task<do_nothing>(do_nothing()); });
  const auto bundle = get_kernel_bundle<bundle_state::executable>(
      q.get_context(), {get_kernel_id<add_sum>(), get_kernel_id<do_nothing>()});
  run([&](handler &h) {
    h.set_args(decltype(add_sum::terms){{data, h}, 2}, sum);
    h.single_task(bundle.get_kernel<add_sum>());
  });
  run([&](handler &h) {
    h.set_args(accessor(data, h), 4, sum);
    h.single_task(bundle.get_kernel<add_sum>());
  });
  run([&](handler &h) {
    h.set_args();
    h.single_task(bundle.get_kernel<do_nothing>());
  });
  CHECK_EQ(*sum, 97);
  free(sum, q);
}

void free_functions_take_the_arguments(queue &q) {
  namespace enqueue = ext::oneapi::experimental;
  int *const sums = malloc_shared<int>(2, q);
  sums[0] = sums[1] = 0;
  q.single_task<add>(add{sums, 1}).wait();
  q.parallel_for<add_each>(1, add_each{sums}).wait();
  const auto bundle = get_kernel_bundle<bundle_state::executable>(
      q.get_context(), {get_kernel_id<add>(), get_kernel_id<add_each>()});
  enqueue::single_task(q, bundle.get_kernel<add>(), sums, 2);
  q.wait();
  q.submit(
      [&](handler &h) { enqueue::parallel_for(h, range(2), bundle.get_kernel<add_each>(), sums); });
  q.wait();
  CHECK(sums[0] == 23 && sums[1] == 10);
  free(sums, q);
}

void offsets_come_from_any_file(queue &q) {
  for (const id<3> start : {id(1, 20, 300), id(0, 0, 0), id(0, 5, 0)}) {
    buffer<std::size_t, 3> sums(range(2, 2, 8));
    q.submit([&](handler &h) {
      h.parallel_for(box_from(start), [all = accessor(sums, h), scale = 3U](nd_item<3> it) {
        const id<3> at = it.get_global_id();
        all[at - khr::this_nd_item<3>().get_offset()] =
            scale * at[0] + at[1] + at[2] + 1000 * it.get_group(2);
      });
    });
    CHECK_EQ(host_accessor(sums)[1][0][7], 3 * (start[0] + 1) + start[1] + start[2] + 1007);
  }

  // This kernel already has specialization constants.
  buffer<int> data(range(4));
  for (const bool is_by_name : {false, true}) {
    q.fill(accessor(data), 0);
    q.submit([&](handler &h) {
      const accessor values(data, h);
      const auto add = [=](nd_item<1> it, kernel_handler constants) {
        values[it.get_local_id()] =
            static_cast<int>(it.get_global_id(0)) + constants.get_specialization_constant<bonus>();
      };
      if (is_by_name) {
        auto source = get_kernel_bundle<shifted, bundle_state::input>(q.get_context());
        source.set_specialization_constant<bonus>(500);
        h.set_args(values);
        h.parallel_for(row_from(40), build(source).get_kernel<shifted>());
      } else {
        h.set_specialization_constant<bonus>(500);
        h.parallel_for<shifted>(row_from(40), add);
      }
    });
    CHECK_EQ(host_accessor(data)[3], 543);
  }
}

info::event_command_status status_of(const event &command) {
  return command.get_info<info::event::command_execution_status>();
}

void statuses_follow_the_command(queue &q) {
  using status = info::event_command_status;
  std::atomic<int> stage = 0;
  const event task = q.submit([&](handler &h) {
    h.host_task([&] {
      for (stage = 1; stage != 2;) {
      }
    });
  });
  int *const flag = malloc_host<int>(1, q);
  using shared_flag = atomic_ref<int, memory_order::seq_cst, memory_scope::system>;
  *flag = check::is_simulated() ? 1 : 0;
  const event spin = q.single_task(task, [=] {
    while (shared_flag(*flag) == 0) {
    }
  });
  while (stage != 1) {
  }
  CHECK(status_of(task) == status::running && status_of(spin) == status::submitted);
  stage = 2;
  while (status_of(spin) == status::submitted) {
  }
  // The simulator may run a kernel during its launch.
  CHECK(status_of(spin) == status::running || check::is_simulated());
  shared_flag{ *flag} = 1;
  spin.wait();
  CHECK(status_of(task) == status::complete && status_of(spin) == status::complete);
  free(flag, q);
}

} // namespace

int main() {
  queue q;
  arguments_are_members(q, false);
  arguments_are_members(q, true);
  a_member_may_have_several_descriptors(q);
  free_functions_take_the_arguments(q);
  if (std::getenv("RUN_BUNDLE"))
    check::skip("offsets from another file, which need the code generator that a bundle lacks");
  else
    offsets_come_from_any_file(q);
  statuses_follow_the_command(q);
}
