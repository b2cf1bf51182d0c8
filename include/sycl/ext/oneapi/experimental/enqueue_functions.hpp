// sycl_ext_oneapi_enqueue_functions: commands as free functions of a queue or a handler.
#pragma once

#include <sycl/ext/oneapi/experimental/graph.hpp>
#include <sycl/ext/oneapi/properties/properties.hpp>

namespace sycl {
inline namespace _V1 {
namespace detail {

// `launch` gives the handler a sycl::kernel.
template <class Launch, class... Args>
void launch_with(handler &h, const Launch &launch, const Args &...args) {
  h.set_args(args...);
  launch(h);
}
template <class Launch, class... Args>
void launch_with(queue &q, const Launch &launch, const Args &...args) {
  q.submit([&](handler &h) { detail::launch_with(h, launch, args...); });
}

} // namespace detail

namespace ext::oneapi::experimental {

// olsycl has no property that affects a launch.
template <class Range, class Properties = empty_properties_t> class launch_config {
  static_assert(is_property_list_v<Properties>, "a launch_config takes a list of properties");

public:
  launch_config(Range space, Properties = {}) : impl_(space) {}

private:
  friend sycl::detail::internals;
  Range impl_;
};

template <class Function> event submit_with_event(queue q, Function &&function) {
  return q.submit<Function &>(function);
}
template <class Function, class Values>
event submit_with_event(queue q, properties<Values>, Function &&function) {
  return q.submit<Function &>(function);
}
template <class Function> void submit(queue q, Function &&function) {
  q.submit<Function &>(function);
}
template <class Function, class Values>
void submit(queue q, properties<Values>, Function &&function) {
  q.submit<Function &>(function);
}

// Queues and handlers have the same members for most commands.
#define __OLSYCL_LAUNCH(Target, name, Shape)                                                       \
  template <class... Name, int Dimensions, class Kernel, class... Reductions>                      \
  __OLSYCL_PER_FILE void name(Target to, Shape<Dimensions> space, const Kernel &function,          \
                              Reductions &&...reductions) {                                        \
    if constexpr (std::is_same_v<Kernel, kernel>)                                                  \
      sycl::detail::launch_with(                                                                   \
          to, [&](handler &h) { h.parallel_for(space, function); }, reductions...);                \
    else                                                                                           \
      to.parallel_for<Name...>(space, reductions..., function);                                    \
  }                                                                                                \
  template <class... Name, int Dimensions, class Properties, class Kernel, class... Reductions>    \
  __OLSYCL_PER_FILE void name(Target to, launch_config<Shape<Dimensions>, Properties> config,      \
                              const Kernel &function, Reductions &&...reductions) {                \
    name<Name...>(to, sycl::detail::internals::of(config), function, reductions...);               \
  }

#define __OLSYCL_COMMANDS(Target, barrier_member)                                                  \
  template <class... Name, class Kernel>                                                           \
  __OLSYCL_PER_FILE void single_task(Target to, const Kernel &function) {                          \
    to.single_task<Name...>(function);                                                             \
  }                                                                                                \
  template <class... Args> void single_task(Target to, const kernel &compiled, Args &&...args) {   \
    sycl::detail::launch_with(to, [&](auto &h) { h.single_task(compiled); }, args...);             \
  }                                                                                                \
  __OLSYCL_LAUNCH(Target, parallel_for, range)                                                     \
  __OLSYCL_LAUNCH(Target, nd_launch, nd_range)                                                     \
  template <class T> void copy(Target to, const T *from, T *into, std::size_t count) {             \
    to.copy(from, into, count);                                                                    \
  }                                                                                                \
  template <class T> void fill(Target to, T *into, const T &pattern, std::size_t count) {          \
    to.fill(into, pattern, count);                                                                 \
  }                                                                                                \
  inline void memcpy(Target to, void *into, const void *from, std::size_t bytes) {                 \
    to.memcpy(into, from, bytes);                                                                  \
  }                                                                                                \
  inline void memset(Target to, void *into, int value, std::size_t bytes) {                        \
    to.memset(into, value, bytes);                                                                 \
  }                                                                                                \
  inline void prefetch(Target to, void *memory, std::size_t bytes) { to.prefetch(memory, bytes); } \
  inline void mem_advise(Target to, void *memory, std::size_t bytes, int advice) {                 \
    to.mem_advise(memory, bytes, advice);                                                          \
  }                                                                                                \
  inline void barrier(Target to) { to.barrier_member(); }                                          \
  inline void partial_barrier(Target to, const std::vector<event> &events) {                       \
    to.barrier_member(events);                                                                     \
  }                                                                                                \
  inline void execute_graph(Target to, const sycl::detail::executable_graph &graph) {              \
    to.ext_oneapi_graph(graph);                                                                    \
  }

__OLSYCL_COMMANDS(queue, ext_oneapi_submit_barrier)
__OLSYCL_COMMANDS(handler &, ext_oneapi_barrier)

#undef __OLSYCL_COMMANDS
#undef __OLSYCL_LAUNCH

} // namespace ext::oneapi::experimental
} // namespace _V1
} // namespace sycl
