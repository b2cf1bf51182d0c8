// Shortcuts, events, profiling, host tasks and asynchronous errors.
#include "check.hpp"
#include "latch.hpp"
#include "shared_array.hpp"

using namespace sycl;

namespace {

// Appends a digit to a number, so that the result shows the order of the commands.
struct append {
  int *number;
  int digit;
  void operator()() const { *number = *number * 10 + digit; }
};

struct add_one {
  int *values;
  void operator()(item<1> at) const { ++values[at]; }
};

void shortcuts_wait_for_their_events(queue &q) {
  shared_array<int> a(q, 8), b(q, 8);
  int *const values = a.data();
  latch start;
  event e = q.fill(values, 5, 8, start.block(q));
  e = q.parallel_for(8, e, add_one{values});
  e = q.parallel_for(range(8), {e, event()}, add_one{values});
  e = q.parallel_for<class grid>({2, 4}, std::vector{e},
                                 [=](item<2> at) { values[at.get_linear_id()] *= 2; });
  e = q.parallel_for(nd_range<1>(8, 4), {e}, [=](nd_item<1> at) { ++values[at.get_global_id(0)]; });
  e = q.single_task(e, append{values, 3});
  e = q.mem_advise(values, 32, 0, q.prefetch(values, 32, e));
  e = q.memset(values + 7, 0, sizeof(int), {e});
  e = q.copy(values, b.data(), 4, e);
  e = q.memcpy(b.data() + 4, values + 4, 4 * sizeof(int), e);
  CHECK(!is_complete(e) && a[0] == 0);
  CHECK_EQ(e.get_wait_list().size(), 1);
  start.open();
  e.wait();
  CHECK(is_complete(e) && e.get_backend() == q.get_backend());
  CHECK(std::vector<int>(b.begin(), b.end()) == std::vector({153, 15, 15, 15, 15, 15, 15, 0}));
}

// The first kernel runs until the host ends it, so none of these is held on the host.
void wait_lists_name_unfinished_events(const device &d) {
  queue lasting(d);
  int *const go = malloc_host<int>(1, lasting);
  using flag = atomic_ref<int, memory_order::relaxed, memory_scope::system>;
  const auto wait_for_host = [=] {
    while (flag(*go).load() == 0) {
    }
  };
  *go = 0;
  std::vector<event> chain;
  event joined;
  {
    queue q(lasting.get_context(), d);
    chain.push_back(q.single_task(wait_for_host));
    for (int i = 0; i < 40; ++i)
      chain.push_back(q.single_task(chain.back(), wait_for_host));
    joined = lasting.single_task({chain[3], event(), chain[30], chain[3]}, wait_for_host);
  }
  CHECK(chain[0].get_wait_list().empty());
  for (std::size_t i = 1; i < chain.size(); ++i)
    CHECK(chain[i].get_wait_list() == std::vector{chain[i - 1]});
  CHECK(joined.get_wait_list() == std::vector{chain[3], chain[30]});
  flag(*go).store(1);
  chain.back().wait();
  lasting.wait();
  CHECK(joined.get_wait_list().empty() && chain.back().get_wait_list().empty());
  free(go, lasting);
}

void wait_lists_follow_accessors(queue &q) {
  queue in_order(q.get_context(), q.get_device(), property::queue::in_order{});
  constexpr std::size_t part = 256;
  buffer<int> whole(2 * part), unrelated(1);
  buffer<int> low(whole, 0, part), high(whole, part, part);
  const auto use = [](queue &on, buffer<int> &numbers, auto mode, const event &after = {}) {
    return on.submit([&](handler &h) {
      h.depends_on(after);
      const accessor used(numbers, h, mode);
      h.host_task([=] { static_cast<void>(used); });
    });
  };
  latch start;
  const event gate = start.block(q);
  const event first = use(q, whole, read_write, gate);
  const event elsewhere = use(q, unrelated, read_write, gate);
  const event reader = use(in_order, whole, read_only);
  const event other_reader = use(q, high, read_only, first);
  const event low_writer = use(q, low, read_write);
  const event writer = use(q, whole, read_write, elsewhere);
  const event last = use(q, low, read_only);

  CHECK(first.get_wait_list() == std::vector{gate});
  CHECK(reader.get_wait_list() == std::vector{first});
  CHECK(other_reader.get_wait_list() == std::vector{first});
  CHECK(low_writer.get_wait_list() == std::vector{first, reader});
  CHECK(writer.get_wait_list() == std::vector{elsewhere, first, reader, other_reader, low_writer});
  CHECK(last.get_wait_list() == std::vector{writer});

  start.open();
  last.wait();
  CHECK(writer.get_wait_list().empty() && last.get_wait_list().empty());
}

// As a library's futures do, it makes a temporary of what it stands for.
template <class Events> struct stands_for {
  Events events;
  operator Events() const { return events; }
};

void what_converts_to_events_is_waited_for(queue &q) {
  using one = stands_for<event>;
  using several = stands_for<std::vector<event>>;
  shared_array<int> number(q, 1);
  int *const at = number.data();
  latch start;
  event e = q.single_task(one{start.block(q)}, append{at, 1});
  e = q.parallel_for(1, one{e}, add_one{at});
  e = q.parallel_for(1, several{{e}}, add_one{at});
  e = q.single_task({one{}, one{e}}, append{at, 4});
  const event array[] = {event(), e};
  e = q.single_task({std::begin(array), std::end(array)}, append{at, 5});
  e = q.submit([&](handler &h) {
    h.depends_on(one{e});
    h.single_task(append{at, 6});
  });
  int copy = 0;
  e = q.copy(at, &copy, 1, one{e});
  CHECK(!is_complete(e));
  start.open();
  e.wait();
  CHECK_EQ(copy, 3456);
}

void in_order_queues_order_host_tasks_too() {
  queue q(property::queue::in_order{});
  shared_array<int> number(q, 1);
  for (int digit = 1; digit <= 8; ++digit)
    q.submit([&](handler &h) {
      if (digit % 3 == 0)
        h.host_task(append{number.data(), digit});
      else
        h.single_task(append{number.data(), digit});
    });
  q.wait();
  CHECK_EQ(number[0], 12345678);
}

void events_order_queues(queue &q) {
  queue other;
  shared_array<int> number(q, 1);
  event last;
  for (int digit = 1; digit <= 6; ++digit)
    last = (digit % 2 ? q : other).single_task(last, append{number.data(), digit});
  // A command group with no action still follows its events.
  q.submit([&](handler &h) { h.depends_on(last); }).wait();
  CHECK_EQ(number[0], 123456);
  const event copy = last;
  CHECK(copy == last && last != event() && std::hash<event>()(copy) == std::hash<event>()(last));
  CHECK(is_complete(event()));
}

void a_blocked_host_task_holds_only_its_dependents(queue &q) {
  shared_array<int> number(q, 1);
  latch slow;
  const event held = q.single_task(slow.block(q), append{number.data(), 3});
  q.single_task(append{number.data(), 1}).wait();
  q.submit([&](handler &h) {
     h.host_task([&](interop_handle handle) {
       CHECK(handle.get_backend() == q.get_backend());
       append{number.data(), 2}();
     });
   }).wait();
  CHECK(!is_complete(held));
  slow.open();
  q.wait();
  CHECK_EQ(number[0], 123);
}

void a_host_task_that_can_take_a_handle_gets_one(queue &q) {
  std::size_t handles = 0;
  const auto run = [&](auto task) { q.submit([&](handler &h) { h.host_task(task); }).wait(); };
  run([&](auto... given) { handles += sizeof...(given); });
  run([&](interop_handle &&) { ++handles; });
  run([&](interop_handle &) { ++handles; });
  CHECK_EQ(handles, 3);
}

void host_tasks_are_destroyed_by_the_wait(queue &q) {
  const auto witness = std::make_shared<int>(0);
  q.submit([&](handler &h) {
    h.host_task([witness, moved = std::make_unique<int>(7)] { *witness = *moved; });
  });
  q.wait();
  CHECK(*witness == 7 && witness.use_count() == 1);
}

void profiled_times_are_in_order(queue &unprofiled) {
  using namespace info::event_profiling;
  queue q({property::queue::enable_profiling(), property::queue::in_order()});
  shared_array<int> values(q, 1 << 16);
  latch start;
  const event events[] = {start.block(q), q.parallel_for(values.size(), add_one{values.data()}),
                          q.memset(values.data(), 0, 64)};
  // This host task has started, and ends only at the next line.
  CHECK(events[0].get_profiling_info<command_start>() > 0);
  start.open();
  for (const event &e : events) {
    CHECK(e.get_profiling_info<command_submit>() <= e.get_profiling_info<command_start>());
    CHECK(e.get_profiling_info<command_start>() <= e.get_profiling_info<command_end>());
  }
  CHECK(events[1].get_profiling_info<command_start>() <
        events[1].get_profiling_info<command_end>());
  CHECK(events[1].get_profiling_info<command_end>() <=
        events[2].get_profiling_info<command_start>());
  CHECK_THROWS(errc::invalid, event().get_profiling_info<command_end>());
  CHECK_THROWS(errc::invalid,
               unprofiled.prefetch(values.data(), 4).get_profiling_info<command_end>());
}

event throw_later(queue &q, int value) {
  return q.submit([&](handler &h) { h.host_task([value] { throw value; }); });
}

void errors_reach_the_nearest_handler() {
  vector_class<int> seen;
  const auto handler_adding = [&seen](int base) {
    return [&seen, base](const exception_list &errors) {
      for (const std::exception_ptr &error : errors)
        try {
          std::rethrow_exception(error);
        } catch (int value) {
          seen.push_back(base + value);
        }
    };
  };
  const device d;
  const context owner(d, handler_adding(100));
  queue inherits(owner, d);
  {
    queue own(owner, d, handler_adding(200));
    throw_later(inherits, 1).wait();
    CHECK(seen.empty());
    inherits.throw_asynchronous();
    inherits.wait_and_throw();
    event::wait_and_throw({throw_later(own, 2)});
    throw_later(own, 3).wait();
  }
  CHECK(seen == std::vector({101, 202, 203}));

  queue middle(d);
  queue last(d);
  const event failed = throw_later(inherits, 4);
  const event between = middle.submit([&](handler &h) { h.depends_on(failed); });
  last.submit([&](handler &h) { h.depends_on(between); }).wait_and_throw();
  CHECK_EQ(seen.back(), 104);

  queue rethrows(d, [](const auto &errors) { std::rethrow_exception(*errors.begin()); });
  rethrows.submit([](handler &h) { h.host_task([] { throw exception(errc::event); }); });
  CHECK_THROWS(errc::event, rethrows.wait_and_throw());
}

void a_refused_command_group_runs_nothing(queue &q) {
  shared_array<int> number(q, 1);
  CHECK_THROWS(errc::invalid, q.submit([&](handler &h) {
    h.single_task(append{number.data(), 1});
    h.host_task([] {});
  }));
  CHECK_THROWS(errc::platform, q.submit([&](handler &h) {
    h.single_task(append{number.data(), 2});
    throw exception(errc::platform);
  }));
  // One command group may submit another while it is being built.
  q.submit([&](handler &h) {
    h.depends_on(q.single_task(append{number.data(), 3}));
    h.single_task(append{number.data(), 4});
  });
  q.wait();
  CHECK_EQ(number[0], 34);
}

void work_outlives_its_queue(queue &owner) {
  shared_array<int> number(owner, 1);
  latch start;
  const event e = queue().single_task(start.block(owner), append{number.data(), 9});
  start.open();
  e.wait();
  CHECK_EQ(number[0], 9);
}

} // namespace

int main() {
  queue q;
  shortcuts_wait_for_their_events(q);
  what_converts_to_events_is_waited_for(q);
  in_order_queues_order_host_tasks_too();
  events_order_queues(q);
  // The simulator may run a kernel during its launch.
  if (!check::is_simulated())
    wait_lists_name_unfinished_events(q.get_device());
  wait_lists_follow_accessors(q);
  a_blocked_host_task_holds_only_its_dependents(q);
  a_host_task_that_can_take_a_handle_gets_one(q);
  host_tasks_are_destroyed_by_the_wait(q);
  profiled_times_are_in_order(q);
  errors_reach_the_nearest_handler();
  a_refused_command_group_runs_nothing(q);
  work_outlives_its_queue(q);
}
