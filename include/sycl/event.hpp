// Events: the places of commands in their queues.
#pragma once

#include <sycl/detail/callback.hpp>
#include <sycl/device.hpp>

#include <initializer_list>

namespace sycl {
inline namespace _V1 {
namespace detail {

// Only a program that can ask for a wait list has this, and it is initialised as the program loads.
template <class Event>
inline const bool wants_dependencies = (olsycl_event_want_dependencies(), true);

} // namespace detail

class event {
public:
  event() : ticket_(olsycl_event_new_ticket()) {}

  backend get_backend() const noexcept {
    const olsycl_device *const where = olsycl_event_device(raw());
    return where ? static_cast<backend>(where->backend) : device().get_backend();
  }
  bool is_host() const { return false; }

  template <class Event = event> std::vector<Event> get_wait_list() const {
    static_cast<void>(&detail::wants_dependencies<Event>);
    std::vector<Event> found;
    const detail::callback collect([&found](void *argument) {
      const auto &lent = *static_cast<const olsycl_event *>(argument);
      const olsycl_event owned = {detail::shared::retain(lent.source).release(), lent.ticket};
      found.push_back(detail::internals::make<Event>(owned));
    });
    olsycl_event_dependencies(raw(), collect.get());
    return found;
  }

  void wait() const { detail::check(olsycl_event_wait(raw())); }

  void wait_and_throw() const {
    wait();
    detail::shared thrown;
    olsycl_event_report(raw(), thrown.out());
    detail::rethrow(thrown);
  }

  static void wait(const std::vector<event> &events) {
    for (const event &each : events)
      each.wait();
  }

  static void wait_and_throw(const std::vector<event> &events) {
    wait(events);
    for (const event &each : events)
      each.wait_and_throw();
  }

  template <class Param> typename Param::return_type get_info() const {
    return Param::query(this, raw());
  }
  __OLSYCL_NO_BACKEND_INFO

  template <class Param> typename Param::return_type get_profiling_info() const {
    std::uint64_t nanoseconds = 0;
    detail::check(olsycl_event_time(raw(), Param::moment, &nanoseconds));
    return nanoseconds;
  }

  friend bool operator==(const event &a, const event &b) {
    return a.source_.get() == b.source_.get() && a.ticket_ == b.ticket_;
  }
  friend bool operator!=(const event &a, const event &b) { return !(a == b); }

private:
  friend detail::internals;
  friend handler;

  event(detail::internals, olsycl_event owned) : source_(owned.source), ticket_(owned.ticket) {}
  olsycl_event raw() const { return {source_.get(), ticket_}; }
  std::size_t identity() const { return reinterpret_cast<std::size_t>(source_.get()) + ticket_; }

  detail::shared source_;
  std::uint64_t ticket_ = 0;
};

namespace detail {

// Borrows the events that one call is given, however they are written. It stands for the standard's
// overloads on an event and on a vector of them, so it takes whatever converts to either.
class event_list {
  template <class From, class To>
  using if_converts =
      std::enable_if_t<!std::is_same_v<std::decay_t<From>, To> && std::is_convertible_v<From, To>,
                       int>;

public:
  event_list() = default;
  event_list(const event &only) : begin_(&only), end_(begin_ + 1) {}
  event_list(const std::vector<event> &all) : begin_(all.data()), end_(begin_ + all.size()) {}
  event_list(const std::initializer_list<event> &all) : begin_(all.begin()), end_(all.end()) {}

  // A default argument lives until the end of the caller's statement, so it can hold the result.
  template <class T, if_converts<T, event> = 0>
  event_list(T &&only, event &&room = {})
      : event_list(room = static_cast<event>(std::forward<T>(only))) {}
  template <class T, if_converts<T, std::vector<event>> = 0>
  event_list(T &&all, std::vector<event> &&room = {}) : event_list(room = std::forward<T>(all)) {}
  template <class Iterator, if_converts<decltype(*std::declval<Iterator &>()), const event &> = 0>
  event_list(Iterator first, Iterator last, std::vector<event> &&room = {})
      : event_list(room = std::vector<event>(first, last)) {}

  const event *begin() const { return begin_; }
  const event *end() const { return end_; }

private:
  const event *begin_ = nullptr;
  const event *end_ = nullptr;
};

} // namespace detail
} // namespace _V1
} // namespace sycl

template <> struct std::hash<sycl::event> : sycl::detail::identity_hash {};
