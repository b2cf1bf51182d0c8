// A kernel with reductions, in one launch. Each work-item folds into results of its own, each
// work-group stores the fold of those, and the group that finishes last folds the groups' results
// in their order. So the order of operations depends only on the launch's shape.
#pragma once

#include <sycl/atomic_ref.hpp>
#include <sycl/detail/reduction_results.hpp>
#include <sycl/detail/reduction_work.hpp>

namespace sycl {
inline namespace _V1 {
namespace detail {

// Whether the calling work-group is the launch's last to get here. That one sees what every group's
// leader stored beforehand.
template <class Group>
bool is_last_to_arrive(Group workers, unsigned *counter, std::size_t groups) {
  bool last = false;
  if (workers.leader()) {
    const atomic_ref<unsigned, memory_order::acq_rel, memory_scope::device> arrived(*counter);
    last = arrived.fetch_add(1) == groups - 1;
    if (last)
      arrived.store(0, memory_order::relaxed);
  }
  if (!this_item::on_cpu()) {
    bool *const flag = this_item::static_local<bool>();
    if (workers.leader())
      *flag = last;
    this_item::sync_work_group();
    return *flag;
  }
  group_barrier(workers);
  return detail::broadcast(workers, last, 0);
}

template <class Kernel, class Work, class Indices, class... Variables> struct reduction_kernel;

// Both the kernel object and its caller.
template <class Kernel, class Work, std::size_t... I, class... Variables>
struct reduction_kernel<Kernel, Work, std::index_sequence<I...>, Variables...> {
  static constexpr bool with_handler =
      takes_kernel_handler<Kernel, typename Work::argument, typename Variables::reducer_type...>;

  struct all_states : reduction_state<I, Variables>... {};

  template <std::size_t Index, class Variable>
  using results_of = item_results<Index, Variable, Work::spare_local_bytes / sizeof...(I)>;

  static void call(const reduction_kernel &self) {
    const auto items = internals::make<nd_item<Work::launch_dimensions>>().get_group();
    self.run(items, results_of<I, Variables>(self.states, items)...);
  }

  void run(group<Work::launch_dimensions> items, results_of<I, Variables> &&...results) const {
    work.for_each([&](typename Work::argument work_item) {
      detail::run_kernel(kernel, work_item, results.make_reducer()...);
    });
    (results.store_group_results(items), ...);
    const std::size_t groups = items.get_group_linear_range();
    detail::share_loop(items, [&](auto workers) {
      if (is_last_to_arrive(workers, counter, groups))
        (results.finish(workers, groups), ...);
    });
  }

  // Lays the groups' results out in the command's scratch memory.
  void allocate(command_group &command, std::size_t groups) {
    constexpr std::size_t align = 256;
    static_assert(((alignof(typename Variables::partial) <= align) && ...),
                  "a reduction's type is aligned to at most 256 bytes");
    std::size_t offsets[sizeof...(I) + 1] = {};
    ((offsets[I + 1] =
          offsets[I] +
          (groups * Variables::extent * sizeof(typename Variables::partial) / align + 1) * align),
     ...);
    auto *const memory = static_cast<char *>(command.scratch(offsets[sizeof...(I)]));
    ((static_cast<reduction_state<I, Variables> &>(states).group_results =
          reinterpret_cast<typename Variables::partial *>(memory + offsets[I])),
     ...);
    counter = command.counter();
  }

  __OLSYCL_USER_KERNEL Kernel kernel;
  all_states states;
  Work work;
  unsigned *counter;
};

template <class Name, class Kernel, class... Variables>
struct __OLSYCL_PER_FILE reduction_launcher {
  template <class Work>
  using object =
      reduction_kernel<Kernel, Work, std::index_sequence_for<Variables...>, Variables...>;

  template <int Dimensions>
  static void launch(command_group &command, const range<Dimensions> &extent, const Kernel &kernel,
                     const Variables &...variables) {
    object<range_work<Dimensions>> whole{kernel, {{variables, nullptr}...}, {extent}, nullptr};
    const olsycl_geometry geometry = whole.work.geometry(command, entry(whole));
    run(command, whole, geometry);
  }

  template <int Dimensions>
  static void launch(command_group &command, const nd_range<Dimensions> &space,
                     const Kernel &kernel, const Variables &...variables) {
    olsycl_geometry geometry = nd_geometry(space);
    const bool empty = geometry.count[0] == 0 || geometry.count[1] == 0 || geometry.count[2] == 0;
    object<nd_range_work<Dimensions>> whole{
        kernel, {{variables, nullptr}...}, {space.get_offset(), empty}, nullptr};
    if (empty)
      geometry = any_one_group<Dimensions>(command, entry(whole));
    run(command, whole, geometry);
  }

private:
  template <class Object> static olsycl_kernel *entry(const Object &whole) {
    return find_kernel<Name, Object>(whole);
  }

  // An empty nd_range's local size is ignored, and so may be one that the kernel cannot have.
  template <int Dimensions>
  static olsycl_geometry any_one_group(command_group &command, olsycl_kernel *kernel) {
    const olsycl_geometry least = group_geometry<1>(1, 1);
    olsycl_geometry usual = least;
    command.choose_group_size(kernel, Dimensions, usual);
    const std::uint64_t *const size = usual.group_size;
    return size[0] * size[1] * size[2] <= command.group_limit(kernel) ? usual : least;
  }

  template <class Object>
  static void run(command_group &command, Object &whole, const olsycl_geometry &geometry) {
    unsigned groups = 1;
    for (const std::uint64_t count : geometry.count)
      if (__builtin_mul_overflow(groups, count, &groups))
        throw_error(errc::nd_range, "parallel_for: a kernel with reductions has fewer than 2^32 "
                                    "work-groups; make them larger");
    whole.allocate(command, groups);
    command.launch(entry(whole), &whole, geometry);
  }
};

} // namespace detail
} // namespace _V1
} // namespace sycl
