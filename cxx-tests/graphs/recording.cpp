// Recording queues to graphs, and replaying them.
#include "check.hpp"
#include <sycl/sycl.hpp>

#include <thread>

using namespace sycl;
namespace graphs = ext::oneapi::experimental;
namespace options = graphs::property::graph;
using graphs::command_graph;

constexpr specialization_id<int> factor(1);

namespace {

// The digits of the value tell which commands ran, and in which order.
event append(queue &q, long *value, int digit, const std::vector<event> &after = {}) {
  return q.single_task(after, [=] { *value = *value * 10 + digit; });
}

bool is_recording(const queue &q) {
  return q.ext_oneapi_get_state() == graphs::queue_state::recording;
}

void commands_run_only_at_each_replay(queue &q, long *value) {
  command_graph graph(q);
  *value = 0;
  q.ext_oneapi_graph(graph.finalize()).wait();
  graph.begin_recording(q);
  CHECK(graph.empty() && is_recording(q) && q.ext_oneapi_get_graph() == graph);
  append(q, value, 2, {append(q, value, 1)});
  const auto shorter = graph.finalize();
  append(q, value, 3);
  graph.end_recording();
  q.wait();
  CHECK(!graph.empty() && !is_recording(q) && *value == 0);

  queue other(q.get_device());
  const auto longer = graph.finalize();
  q.ext_oneapi_graph(longer, append(q, value, 9));
  other.ext_oneapi_graph(longer);
  q.submit([&](handler &h) { h.ext_oneapi_graph(shorter); }).wait();
  CHECK_EQ(*value, 912312312);
}

void queues_join_and_graphs_nest(queue &q, long *value) {
  queue joiner(q.get_device());
  command_graph inner(q.get_context(), q.get_device()), outer(q.get_device());
  inner.begin_recording(q);
  append(joiner, value, 2, {append(q, value, 1)});
  CHECK(is_recording(joiner));
  inner.end_recording({q, joiner});
  outer.begin_recording(q);
  q.ext_oneapi_graph(inner.finalize());
  append(q, value, 3);
  q.ext_oneapi_graph(inner.finalize());
  outer.end_recording(q);
  *value = 0;
  q.ext_oneapi_graph(outer.finalize()).wait();
  CHECK_EQ(*value, 12312);
}

void every_kind_of_command_replays(queue &q, long *value) {
  constexpr int count = 3000;
  long *const terms = malloc_device<long>(count, q), first = 0, seen = 0;
  const auto executable = [&] {
    command_graph graph(q);
    graph.begin_recording(q);
    q.submit([&](handler &h) { h.host_task([&] { ++first; }); });
    q.fill(terms, 1L, count);
    q.memset(terms + 1, 0, sizeof(long));
    q.copy(&first, terms, 1);
    q.prefetch(value, sizeof(long));
    for (const int each : {2, 5})
      q.submit([&](handler &h) {
        h.set_specialization_constant<factor>(each);
        h.parallel_for(count, [=](id<1> i, kernel_handler constants) {
          terms[i] *= constants.get_specialization_constant<factor>();
        });
      });
    q.parallel_for(count, reduction(value, plus<>()), [=](id<1> i, auto &sum) { sum += terms[i]; });
    q.copy(value, &seen, 1);
    return graph.finalize();
  }();
  CHECK(!is_recording(q));

  *value = 0;
  const auto replay = [&] {
    queue own(q.get_device());
    for (int round = 0; round < 10; ++round)
      own.ext_oneapi_graph(executable);
    own.wait();
  };
  std::thread rival(replay);
  replay();
  rival.join();
  CHECK_EQ(seen, 10 * (20 * (count - 2) + 20 * 21 / 2));
  free(terms, q);
}

void buffers_move_around_replays(queue &q) {
  int initial = 1, noted = 0;
  buffer<int> total(&initial, 1);
  const auto twice = [&] {
    q.submit([&](handler &h) { h.single_task([all = accessor(total, h)] { all[0] *= 2; }); });
  };
  command_graph strict(q), graph(q, options::assume_buffer_outlives_graph());
  graph.begin_recording(q);
  CHECK_THROWS(errc::invalid, twice());
  total.set_write_back(false);
  twice();
  q.submit([&](handler &h) {
    h.host_task([&, all = accessor(total, h, read_write_host_task)] { noted = all[0]++; });
  });
  twice();
  CHECK_THROWS(errc::invalid, total.get_host_access());
  graph.end_recording();
  strict.begin_recording(q);
  CHECK_THROWS(errc::invalid, twice());
  strict.end_recording();

  q.ext_oneapi_graph(graph.finalize());
  {
    const host_accessor held(total);
    CHECK(held[0] == 6 && noted == 2);
    q.ext_oneapi_graph(graph.finalize());
    held[0] = 10;
  }
  CHECK(total.get_host_access()[0] == 42 && initial == 1);
  q.wait();
}

void only_graphs_that_ask_are_profiled(long *value) {
  queue q(property::queue::enable_profiling{});
  command_graph graph(q);
  graph.begin_recording(q);
  append(q, value, 0);
  graph.end_recording();
  *value = 0;
  using namespace info::event_profiling;
  const event plain = q.ext_oneapi_graph(graph.finalize());
  const event timed = q.ext_oneapi_graph(graph.finalize(options::enable_profiling()));
  CHECK_THROWS(errc::invalid, plain.get_profiling_info<command_end>());
  CHECK(timed.get_profiling_info<command_start>() <= timed.get_profiling_info<command_end>());
}

// A GPU would be unusable after the trap.
void a_reduction_replays_after_its_trap(long *value) {
  queue q(cpu_selector_v);
  bool *const traps = malloc_shared<bool>(1, q);
  command_graph graph(q);
  graph.begin_recording(q);
  q.parallel_for(nd_range<1>(64, 1), reduction(value, plus<>()), [=](nd_item<1> at, auto &sum) {
    if (*traps && at.get_global_id(0) == 63)
      __builtin_trap();
    sum += 1 + *traps;
  });
  graph.end_recording();
  const auto executable = graph.finalize();
  *traps = true;
  CHECK_THROWS(errc::kernel, q.ext_oneapi_graph(executable).wait());
  *traps = false;
  *value = 0;
  q.ext_oneapi_graph(executable).wait();
  CHECK_EQ(*value, 64);
  free(traps, q);
}

void mistakes_are_refused(queue &q, long *value) {
  queue second(q.get_device()), foreign(context(q.get_device()), q.get_device());
  command_graph graph(q), other(q);
  const event real = append(q, value, 0);
  CHECK_THROWS(errc::invalid, q.ext_oneapi_get_graph());
  CHECK_THROWS(errc::invalid, graph.begin_recording(foreign));
  CHECK_THROWS(errc::invalid, foreign.ext_oneapi_graph(graph.finalize()));
  graph.end_recording(q);
  graph.begin_recording(q);
  other.begin_recording(second);
  const event recorded = append(q, value, 7);
  CHECK_THROWS(errc::invalid, graph.begin_recording(q));
  CHECK_THROWS(errc::invalid, other.begin_recording(q));
  CHECK_THROWS(errc::invalid, other.end_recording(q));
  CHECK_THROWS(errc::invalid, q.wait());
  CHECK_THROWS(errc::invalid, recorded.wait());
  CHECK_THROWS(errc::invalid, recorded.get_info<info::event::command_execution_status>());
  CHECK_THROWS(errc::invalid, append(q, value, 8, {real}));
  CHECK_THROWS(errc::invalid, append(second, value, 8, {recorded}));
  CHECK_THROWS(errc::invalid, q.memset(value, 0, 1000));
  CHECK_THROWS(errc::feature_not_supported, q.submit([](handler &h) { stream(64, 64, h); }));
  graph.end_recording();
  CHECK_THROWS(errc::invalid, append(q, value, 8, {recorded}));
  real.wait();
  *value = 0;
  q.ext_oneapi_graph(graph.finalize()).wait();
  CHECK_EQ(*value, 7);
}

} // namespace

int main() {
  queue in_order(property::queue::in_order{}), out_of_order;
  const device where = in_order.get_device();
  CHECK(where.has(aspect::ext_oneapi_limited_graph) && !where.has(aspect::ext_oneapi_graph));
  long *const value = malloc_shared<long>(1, in_order);
  for (queue &q : {std::ref(in_order), std::ref(out_of_order)}) {
    commands_run_only_at_each_replay(q, value);
    queues_join_and_graphs_nest(q, value);
    every_kind_of_command_replays(q, value);
    buffers_move_around_replays(q);
    mistakes_are_refused(q, value);
  }
  only_graphs_that_ask_are_profiled(value);
  if (where.is_cpu())
    a_reduction_replays_after_its_trap(value);
  free(value, in_order);
}
