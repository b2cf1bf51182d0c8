// sycl_khr_free_function_commands: commands as free functions of a queue or a handler.
#pragma once

#include <sycl/detail/features.hpp>
#include <sycl/queue.hpp>

namespace sycl {
inline namespace _V1 {
namespace detail {

// Queues and handlers have the same members for most commands.
inline handler &commands_of(handler &group) { return group; }
inline queue commands_of(const queue &q) { return q; }

template <class Target>
using if_takes_commands = decltype(detail::commands_of(std::declval<Target &>()), 0);

} // namespace detail

namespace khr {

template <class Function> event submit_tracked(queue q, Function &&function) {
  return q.submit<Function &>(function);
}
template <class Function> void submit(queue q, Function &&function) {
  q.submit<Function &>(function);
}

template <class Target, class Kernel, detail::if_takes_commands<Target> = 0>
__OLSYCL_PER_FILE void launch_task(Target &&to, const Kernel &function) {
  detail::commands_of(to).single_task(function);
}

// One overload for each rank, so that a number or a braced list converts.
#define __OLSYCL_LAUNCH(D, name, grouped_name, template_parameters, parameters, arguments)         \
  template <class Target, class Kernel,                                                            \
            __OLSYCL_UNPACK template_parameters detail::if_takes_commands<Target> = 0>             \
  __OLSYCL_PER_FILE void name(Target &&to, range<D> items, __OLSYCL_UNPACK parameters) {           \
    detail::commands_of(to).parallel_for(items, __OLSYCL_UNPACK arguments);                        \
  }                                                                                                \
  template <class Target, class Kernel,                                                            \
            __OLSYCL_UNPACK template_parameters detail::if_takes_commands<Target> = 0>             \
  __OLSYCL_PER_FILE void grouped_name(Target &&to, range<D> items, range<D> group_size,            \
                                      __OLSYCL_UNPACK parameters) {                                \
    detail::commands_of(to).parallel_for(nd_range<D>(items, group_size),                           \
                                         __OLSYCL_UNPACK arguments);                               \
  }
#define __OLSYCL_LAUNCHES(D)                                                                       \
  __OLSYCL_LAUNCH(D, launch, launch_grouped, (), (const Kernel &function), (function))             \
  __OLSYCL_LAUNCH(D, launch_reduce, launch_grouped_reduce, (class... Reductions, ),                \
                  (const Kernel &function, const Reductions &...reductions),                       \
                  (reductions..., function))
__OLSYCL_LAUNCHES(1)
__OLSYCL_LAUNCHES(2)
__OLSYCL_LAUNCHES(3)
#undef __OLSYCL_LAUNCHES
#undef __OLSYCL_LAUNCH

#define __OLSYCL_COMMAND(name)                                                                     \
  template <class Target, class... Args, detail::if_takes_commands<Target> = 0>                    \
  void name(Target &&to, Args &&...args) {                                                         \
    detail::commands_of(to).name(args...);                                                         \
  }
__OLSYCL_COMMAND(memcpy)
__OLSYCL_COMMAND(copy)
__OLSYCL_COMMAND(memset)
__OLSYCL_COMMAND(fill)
__OLSYCL_COMMAND(update_host)
__OLSYCL_COMMAND(prefetch)
__OLSYCL_COMMAND(mem_advise)
#undef __OLSYCL_COMMAND

inline void command_barrier(handler &group) { group.ext_oneapi_barrier(); }
inline void command_barrier(queue q) { q.ext_oneapi_submit_barrier(); }
inline void event_barrier(handler &group, const std::vector<event> &events) {
  group.ext_oneapi_barrier(events);
}
inline void event_barrier(queue q, const std::vector<event> &events) {
  q.ext_oneapi_submit_barrier(events);
}

} // namespace khr
} // namespace _V1
} // namespace sycl
