// The members of handler that launch a kernel.
#pragma once

#include <sycl/detail/command_group.hpp>
#include <sycl/detail/kernel_callers.hpp>
#include <sycl/detail/launch_geometry.hpp>

#include <utility>

namespace sycl {
inline namespace _V1 {
namespace detail {

// reduction.hpp defines these two, for the arguments that sycl::reduction returns.
template <class Target, class Combiner, int Dimensions, std::size_t Extent>
struct reduction_variable;
template <class Name, class Kernel, class... Variables> struct __OLSYCL_PER_FILE reduction_launcher;

template <class T> inline constexpr bool is_reduction = false;
template <class Target, class Combiner, int Dimensions, std::size_t Extent>
inline constexpr bool is_reduction<reduction_variable<Target, Combiner, Dimensions, Extent>> = true;

// Any number of reductions and one kernel function.
template <class... Rest>
using if_kernel_function = std::enable_if_t<
    (0 + ... + int{!is_reduction<Rest>}) == 1 && !(std::is_same_v<Rest, kernel> || ...), int>;

// See `offset_switch`. Each `Kernel` asks anew, because the first answer would be remembered.
template <class Kernel, int Dimensions, class = void> inline constexpr bool may_have_offset = false;
template <class Kernel, int Dimensions>
inline constexpr bool may_have_offset<
    Kernel, Dimensions,
    std::void_t<decltype(offsets_are_used(offset_switch<Dimensions + 0 * sizeof(Kernel)>{}))>> =
    true;

template <class Name> class offset_twin;

// Gives the kernel among a launch's arguments the launch's properties.
template <class Values, class Argument> decltype(auto) attach(const Argument &argument) {
  if constexpr (is_reduction<Argument> || std::is_same_v<Values, sorted_values<>>)
    return argument;
  else
    return kernel_with_properties<Argument, property_set<Values>>{argument};
}

class kernel_commands : public command_group {
public:
  using command_group::command_group;

  template <class Name = unnamed_kernel, class Kernel, if_kernel_function<Kernel> = 0>
  __OLSYCL_PER_FILE void single_task(const Kernel &kernelFunc) {
    run<Name, task_caller<Kernel>>(kernelFunc, range_geometry(range<1>(1)));
  }

  // One overload for each rank, so that a number or a braced list converts.
#define __OLSYCL_RANGE_OVERLOADS(D)                                                                \
  template <class Name = unnamed_kernel, class... Rest, if_kernel_function<Rest...> = 0>           \
  __OLSYCL_PER_FILE void parallel_for(range<D> numWorkItems, const Rest &...rest) {                \
    run_over<Name>(numWorkItems, rest...);                                                         \
  }                                                                                                \
  template <class Name = unnamed_kernel, class Values, class... Rest,                              \
            if_kernel_function<Rest...> = 0>                                                       \
  __OLSYCL_PER_FILE void parallel_for(range<D> numWorkItems, property_set<Values>,                 \
                                      const Rest &...rest) {                                       \
    parallel_for<Name>(numWorkItems, detail::attach<Values>(rest)...);                             \
  }                                                                                                \
  template <class Name = unnamed_kernel, class Kernel, if_kernel_function<Kernel> = 0>             \
  __OLSYCL_PER_FILE void parallel_for(range<D> numWorkItems, id<D> workItemOffset,                 \
                                      const Kernel &kernelFunc) {                                  \
    run<Name, range_caller<Kernel, D>>(kernel_with<Kernel, id<(D)>>{kernelFunc, workItemOffset},   \
                                       range_geometry(numWorkItems));                              \
  }

  __OLSYCL_RANGE_OVERLOADS(1)
  __OLSYCL_RANGE_OVERLOADS(2)
  __OLSYCL_RANGE_OVERLOADS(3)

#undef __OLSYCL_RANGE_OVERLOADS

  // For a call that names the rank.
  template <class Name, int Dimensions, class... Rest, if_kernel_function<Rest...> = 0>
  __OLSYCL_PER_FILE void parallel_for(not_deduced<range<Dimensions>> numWorkItems,
                                      const Rest &...rest) {
    run_over<Name>(numWorkItems, rest...);
  }

  template <class Name = unnamed_kernel, int Dimensions, class... Rest,
            if_kernel_function<Rest...> = 0>
  __OLSYCL_PER_FILE void parallel_for(nd_range<Dimensions> executionRange, const Rest &...rest) {
    if constexpr ((has_properties<Rest> || ...))
      (detail::check_group_size(rest, executionRange.get_local_range()), ...);
    run_over<Name>(executionRange, rest...);
  }

  template <class Name = unnamed_kernel, class Kernel, int Dimensions>
  __OLSYCL_PER_FILE void parallel_for_work_group(range<Dimensions> numWorkGroups,
                                                 const Kernel &kernelFunc) {
    olsycl_kernel *const kernel =
        find_kernel<Name, hierarchical_caller<Kernel, Dimensions>>(kernelFunc);
    olsycl_geometry geometry = range_geometry(numWorkGroups);
    choose_group_size(kernel, Dimensions, geometry);
    launch(kernel, __builtin_addressof(kernelFunc), geometry);
  }

  template <class Name = unnamed_kernel, class Kernel, int Dimensions>
  __OLSYCL_PER_FILE void parallel_for_work_group(range<Dimensions> numWorkGroups,
                                                 range<Dimensions> workGroupSize,
                                                 const Kernel &kernelFunc) {
    // The runtime would take this for a range, and checks every other size itself.
    if (workGroupSize == range<Dimensions>())
      throw_error(errc::nd_range, "parallel_for_work_group: a work-group cannot be empty");
    run<Name, hierarchical_caller<Kernel, Dimensions>>(
        kernel_with<Kernel, range<Dimensions>>{kernelFunc, workGroupSize},
        group_geometry(numWorkGroups, workGroupSize));
  }

  // The same launches with kernel properties.

  template <class Name = unnamed_kernel, class Values, class Kernel, if_kernel_function<Kernel> = 0>
  __OLSYCL_PER_FILE void single_task(property_set<Values>, const Kernel &kernelFunc) {
    single_task<Name>(detail::attach<Values>(kernelFunc));
  }

  template <class Name = unnamed_kernel, int Dimensions, class Values, class... Rest,
            if_kernel_function<Rest...> = 0>
  __OLSYCL_PER_FILE void parallel_for(nd_range<Dimensions> executionRange, property_set<Values>,
                                      const Rest &...rest) {
    parallel_for<Name>(executionRange, detail::attach<Values>(rest)...);
  }

  template <class Name = unnamed_kernel, class Kernel, int Dimensions, class Values>
  __OLSYCL_PER_FILE void parallel_for_work_group(range<Dimensions> numWorkGroups,
                                                 property_set<Values>, const Kernel &kernelFunc) {
    parallel_for_work_group<Name>(numWorkGroups, detail::attach<Values>(kernelFunc));
  }

  template <class Name = unnamed_kernel, class Kernel, int Dimensions, class Values>
  __OLSYCL_PER_FILE void parallel_for_work_group(range<Dimensions> numWorkGroups,
                                                 range<Dimensions> workGroupSize,
                                                 property_set<Values>, const Kernel &kernelFunc) {
    parallel_for_work_group<Name>(numWorkGroups, workGroupSize, detail::attach<Values>(kernelFunc));
  }

private:
  template <class Name, class Caller, class Object>
  __OLSYCL_PER_FILE void run(const Object &object, const olsycl_geometry &geometry) {
    launch(find_kernel<Name, Caller>(object), __builtin_addressof(object), geometry);
  }

  template <class Name, int Dimensions, class Kernel>
  __OLSYCL_PER_FILE void run_over(const range<Dimensions> &items, const Kernel &function) {
    run<Name, range_caller<Kernel, Dimensions>>(function, range_geometry(items));
  }

  template <class Name, int Dimensions, class Kernel>
  __OLSYCL_PER_FILE void run_over(const nd_range<Dimensions> &space, const Kernel &function) {
    using caller = nd_range_caller<Kernel, Dimensions>;
    const olsycl_geometry geometry = nd_geometry(space);
    if (space.get_offset() != id<Dimensions>()) {
      if constexpr (may_have_offset<Kernel, Dimensions>) {
        using twin =
            std::conditional_t<std::is_same_v<Name, unnamed_kernel>, Name, offset_twin<Name>>;
        return run<twin, caller>(kernel_with<Kernel, id<Dimensions>>{function, space.get_offset()},
                                 geometry);
      }
      set_offset(space.get_offset());
    }
    run<Name, caller>(function, geometry);
  }

  template <class Name, class Space, class First, class Second, class... Rest>
  __OLSYCL_PER_FILE void run_over(const Space &space, const First &first, const Second &second,
                                  const Rest &...rest) {
    run_reductions<Name>(space, std::make_index_sequence<1 + sizeof...(Rest)>(), first, second,
                         rest...);
  }

  // Moves the kernel, which is last, ahead of the reductions.
  template <class Name, class Space, std::size_t... I, class... Args>
  __OLSYCL_PER_FILE void run_reductions(const Space &space, std::index_sequence<I...>,
                                        const Args &...args) {
    using Kernel = __type_pack_element<sizeof...(I), Args...>;
    static_assert(!is_reduction<Kernel>, "the kernel comes after the reductions");
    const void *const places[] = {__builtin_addressof(args)...};
    reduction_launcher<Name, Kernel, __type_pack_element<I, Args...>...>::launch(
        *this, space, *static_cast<const Kernel *>(places[sizeof...(I)]),
        *static_cast<const __type_pack_element<I, Args...> *>(places[I])...);
  }
};

} // namespace detail
} // namespace _V1
} // namespace sycl
