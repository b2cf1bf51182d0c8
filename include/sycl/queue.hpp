// Queues, and the shortcuts that submit one command each.
#pragma once

#include <sycl/context.hpp>
#include <sycl/handler.hpp>

namespace sycl {
inline namespace _V1 {
namespace detail {

template <class T>
using unless_events = std::enable_if_t<!std::is_convertible_v<T, event_list>, int>;

// Tested before the next argument is tried as a selector: that compiles a generic lambda's body
// for a device, which is an error if the lambda is an async_handler.
template <class T>
using if_context = std::enable_if_t<std::is_convertible_v<const T &, context>, int>;

// For the same reason, a selector is never tried as an async_handler.
template <class T>
using if_handler = std::enable_if_t<
    std::conjunction_v<std::negation<std::is_invocable_r<int, T &, const device &>>,
                       std::is_convertible<const T &, async_handler>>,
    int>;

template <class... T> using if_any_accessor = std::enable_if_t<(is_accessor<T> || ...), int>;

// An object file with kernels finishes pending work as it is unloaded. This does the same for one
// that has only host tasks. It is a template so that only files which submit have it.
#ifdef __SYCL_DEVICE_ONLY__
template <bool> void finish_before_unloading() {}
#else
template <bool>
[[gnu::used, gnu::destructor(101)]] __SYCL_DLL_LOCAL void finish_before_unloading() {
  static olsycl_image no_kernels;
  olsycl_unregister_image(&no_kernels);
}
#endif

} // namespace detail

// Submits a command group that makes this one call, after the events `after`.
#define __OLSYCL_SUBMIT(after, ...)                                                                \
  detail::submission command(impl_.get(), after);                                                  \
  command.group.__VA_ARGS__;                                                                       \
  return command.finish()

#define __OLSYCL_PARALLEL_FOR(Shape, ...)                                                          \
  template <class... Name, __VA_ARGS__ class First, class... Rest,                                 \
            detail::unless_events<First> = 0>                                                      \
  __OLSYCL_PER_FILE event parallel_for(Shape shape, First &&first, Rest &&...rest) {               \
    __OLSYCL_SUBMIT({}, template parallel_for<Name...>(shape, std::forward<First>(first),          \
                                                       std::forward<Rest>(rest)...));              \
  }                                                                                                \
  template <class... Name, __VA_ARGS__ class... Rest>                                              \
  __OLSYCL_PER_FILE event parallel_for(Shape shape, detail::event_list after, Rest &&...rest) {    \
    __OLSYCL_SUBMIT(after, template parallel_for<Name...>(shape, std::forward<Rest>(rest)...));    \
  }

class queue {
public:
  queue() : queue(device()) {}
  explicit queue(const property_list &properties) : queue(device(), properties) {}
  template <class Handler = async_handler, detail::if_handler<Handler> = 0>
  explicit queue(const Handler &on_error, const property_list &properties = {})
      : queue(device(), on_error, properties) {}

  explicit queue(const device &where, const property_list &properties = {})
      : queue(nullptr, where, nullptr, properties) {}
  explicit queue(const device &where, const async_handler &on_error,
                 const property_list &properties = {})
      : queue(nullptr, where, detail::reporter_for(on_error).get(), properties) {}

  explicit queue(const context &owner, const device &where, const property_list &properties = {})
      : queue(detail::internals::of(owner).get(), where, nullptr, properties) {}
  explicit queue(const context &owner, const device &where, const async_handler &on_error,
                 const property_list &properties = {})
      : queue(detail::internals::of(owner).get(), where, detail::reporter_for(on_error).get(),
              properties) {}

  template <class Selector, detail::if_selector<Selector> = 0>
  explicit queue(const Selector &selector, const property_list &properties = {})
      : queue(device(selector), properties) {}
  template <class Selector, detail::if_selector<Selector> = 0>
  explicit queue(const Selector &selector, const async_handler &on_error,
                 const property_list &properties = {})
      : queue(device(selector), on_error, properties) {}

  template <class Context, class Selector, detail::if_context<Context> = 0,
            detail::if_selector<Selector> = 0>
  explicit queue(const Context &owner, const Selector &selector,
                 const property_list &properties = {})
      : queue(owner, device(selector), properties) {}
  template <class Context, class Selector, detail::if_context<Context> = 0,
            detail::if_selector<Selector> = 0>
  explicit queue(const Context &owner, const Selector &selector, const async_handler &on_error,
                 const property_list &properties = {})
      : queue(owner, device(selector), on_error, properties) {}

  backend get_backend() const noexcept { return get_device().get_backend(); }
  device get_device() const { return detail::internals::make<device>(describe().device); }
  context get_context() const {
    return detail::internals::make<context>(detail::shared::retain(describe().context));
  }
  bool is_in_order() const { return has_property<property::queue::in_order>(); }
  bool is_host() const { return false; }

  template <class Param> typename Param::return_type get_info() const {
    return Param::query(this, *this);
  }
  __OLSYCL_NO_BACKEND_INFO
  __OLSYCL_PROPERTY_INTERFACE(detail::internals::make<property_list>(describe().properties))

  template <class Function> event submit(Function function) {
    static_cast<void>(&detail::finish_before_unloading<sizeof(Function) != 0>);
    detail::submission command(impl_.get());
    function(command.group);
    return command.finish();
  }

  // Falling back on the second queue is optional, and is never done.
  template <class Function> event submit(Function function, const queue &) {
    return submit(std::move(function));
  }

  void wait() { detail::check(olsycl_queue_wait(impl_.get())); }

  bool khr_empty() const {
    int answer = 0;
    detail::check(olsycl_queue_is_empty(impl_.get(), &answer));
    return answer != 0;
  }
  bool ext_oneapi_empty() const { return khr_empty(); }

  // Commands start without being prodded.
  void khr_flush() const {}
  void ext_oneapi_prod() {}

  event ext_oneapi_submit_barrier() { __OLSYCL_SUBMIT({}, ext_oneapi_barrier()); }
  event ext_oneapi_submit_barrier(const std::vector<event> &events) {
    __OLSYCL_SUBMIT({}, ext_oneapi_barrier(events));
  }

  void throw_asynchronous() {
    detail::shared thrown;
    olsycl_queue_report(impl_.get(), thrown.out());
    detail::rethrow(thrown);
  }

  void wait_and_throw() {
    wait();
    throw_asynchronous();
  }

  template <class... Name, class Kernel>
  __OLSYCL_PER_FILE event single_task(const Kernel &function) {
    __OLSYCL_SUBMIT({}, template single_task<Name...>(function));
  }
  template <class... Name, class Kernel>
  __OLSYCL_PER_FILE event single_task(detail::event_list after, const Kernel &function) {
    __OLSYCL_SUBMIT(after, template single_task<Name...>(function));
  }

  template <class... Name, class Values, class Kernel>
  __OLSYCL_PER_FILE event single_task(detail::property_set<Values> properties,
                                      const Kernel &function) {
    __OLSYCL_SUBMIT({}, template single_task<Name...>(properties, function));
  }
  template <class... Name, class Values, class Kernel>
  __OLSYCL_PER_FILE event single_task(detail::event_list after,
                                      detail::property_set<Values> properties,
                                      const Kernel &function) {
    __OLSYCL_SUBMIT(after, template single_task<Name...>(properties, function));
  }

  __OLSYCL_PARALLEL_FOR(range<1>, )
  __OLSYCL_PARALLEL_FOR(range<2>, )
  __OLSYCL_PARALLEL_FOR(range<3>, )
  __OLSYCL_PARALLEL_FOR(nd_range<Dimensions>, int Dimensions, )

  event memcpy(void *to, const void *from, std::size_t bytes, detail::event_list after = {}) {
    __OLSYCL_SUBMIT(after, memcpy(to, from, bytes));
  }
  template <class T>
  event copy(const T *from, T *to, std::size_t count, detail::event_list after = {}) {
    __OLSYCL_SUBMIT(after, copy(from, to, count));
  }
  event memset(void *to, int value, std::size_t bytes, detail::event_list after = {}) {
    __OLSYCL_SUBMIT(after, memset(to, value, bytes));
  }
  template <class T>
  event fill(void *to, const T &pattern, std::size_t count, detail::event_list after = {}) {
    __OLSYCL_SUBMIT(after, fill(to, pattern, count));
  }
  event prefetch(const void *memory, std::size_t bytes, detail::event_list after = {}) {
    __OLSYCL_SUBMIT(after, prefetch(memory, bytes));
  }
  event mem_advise(const void *memory, std::size_t bytes, int advice,
                   detail::event_list after = {}) {
    __OLSYCL_SUBMIT(after, mem_advise(memory, bytes, advice));
  }

  event ext_oneapi_memcpy2d(void *to, std::size_t to_pitch, const void *from,
                            std::size_t from_pitch, std::size_t width, std::size_t height,
                            detail::event_list after = {}) {
    __OLSYCL_SUBMIT(after, ext_oneapi_memcpy2d(to, to_pitch, from, from_pitch, width, height));
  }
  template <class T>
  event ext_oneapi_copy2d(const T *from, std::size_t from_pitch, T *to, std::size_t to_pitch,
                          std::size_t width, std::size_t height, detail::event_list after = {}) {
    __OLSYCL_SUBMIT(after, ext_oneapi_copy2d(from, from_pitch, to, to_pitch, width, height));
  }
  event ext_oneapi_memset2d(void *to, std::size_t pitch, int value, std::size_t width,
                            std::size_t height, detail::event_list after = {}) {
    __OLSYCL_SUBMIT(after, ext_oneapi_memset2d(to, pitch, value, width, height));
  }
  template <class T>
  event ext_oneapi_fill2d(void *to, std::size_t pitch, const T &pattern, std::size_t width,
                          std::size_t height, detail::event_list after = {}) {
    __OLSYCL_SUBMIT(after, ext_oneapi_fill2d(to, pitch, pattern, width, height));
  }

  template <class T, class P>
  event memcpy(detail::device_global<T, P> &to, const void *from, std::size_t bytes = sizeof(T),
               std::size_t offset = 0, detail::event_list after = {}) {
    __OLSYCL_SUBMIT(after, memcpy(to, from, bytes, offset));
  }
  template <class T, class P>
  event memcpy(void *to, const detail::device_global<T, P> &from, std::size_t bytes = sizeof(T),
               std::size_t offset = 0, detail::event_list after = {}) {
    __OLSYCL_SUBMIT(after, memcpy(to, from, bytes, offset));
  }
  template <class T, class P>
  event copy(const detail::innermost_t<T> *from, detail::device_global<T, P> &to,
             std::size_t count = detail::innermost_count<T>, std::size_t first = 0,
             detail::event_list after = {}) {
    __OLSYCL_SUBMIT(after, copy(from, to, count, first));
  }
  template <class T, class P>
  event copy(const detail::device_global<T, P> &from, detail::innermost_t<T> *to,
             std::size_t count = detail::innermost_count<T>, std::size_t first = 0,
             detail::event_list after = {}) {
    __OLSYCL_SUBMIT(after, copy(from, to, count, first));
  }

  template <class From, class To, detail::if_any_accessor<From, To> = 0>
  event copy(From from, To to) {
    __OLSYCL_SUBMIT({}, copy(from, to));
  }
  template <class To, detail::if_any_accessor<To> = 0>
  event fill(To to, const typename To::value_type &pattern) {
    __OLSYCL_SUBMIT({}, fill(to, pattern));
  }
  template <class Stale> event update_host(Stale stale) { __OLSYCL_SUBMIT({}, update_host(stale)); }

  // graph.hpp defines these.
  inline event ext_oneapi_graph(const detail::executable_graph &graph,
                                detail::event_list after = {});
  inline ext::oneapi::experimental::queue_state ext_oneapi_get_state() const;
  inline detail::modifiable_graph ext_oneapi_get_graph() const;

  __OLSYCL_REFERENCE_SEMANTICS(queue, impl_.get())

  queue(detail::internals, detail::shared made) : impl_(std::move(made)) {}
  queue(olsycl_object *owner, const device &where, olsycl_callback *on_error,
        const property_list &properties) {
    detail::check(olsycl_queue_create(owner, detail::internals::of(where), on_error,
                                      detail::internals::of(properties).flags, impl_.out()));
  }

  olsycl_queue_info describe() const { return olsycl_queue_describe(impl_.get()); }

  detail::shared impl_;
  // oneDPL keeps two words in the place of a queue. Being empty, this is never read or written.
  struct alignas(void *) {
  } padding_ [[maybe_unused]];
};

#undef __OLSYCL_PARALLEL_FOR
#undef __OLSYCL_SUBMIT

} // namespace _V1
} // namespace sycl

template <> struct std::hash<sycl::queue> : sycl::detail::identity_hash {};
