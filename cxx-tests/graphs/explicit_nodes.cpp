// Graphs that are built, examined and updated node by node.
#include "check.hpp"
#include <sycl/sycl.hpp>

#include <fstream>
#include <unistd.h>

using namespace sycl;
namespace graphs = ext::oneapi::experimental;
namespace options = graphs::property::graph;
using graphs::command_graph, graphs::node, graphs::node_type;
using graphs::property::node::depends_on, graphs::property::node::depends_on_all_leaves;
using nodes = std::vector<node>;

namespace {

// The digits of the value tell which commands ran, and in which order.
auto append(long *value, int digit) {
  return [=](handler &h) { h.single_task([=] { *value = *value * 10 + digit; }); };
}

void edges_decide_the_order(queue &q, long *value) {
  command_graph graph(q), inner(q);
  inner.add(append(value, 4), depends_on(inner.add(append(value, 3))));
  const node last = graph.add([=](handler &h) { h.host_task([=] { *value = *value * 10 + 5; }); });
  const node nested = graph.add([&](handler &h) { h.ext_oneapi_graph(inner.finalize()); });
  const node first = graph.add(append(value, 1)), joint = graph.add({depends_on(first)});
  const node second = graph.add(append(value, 2), depends_on(joint));
  graph.make_edge(second, nested);
  graph.make_edge(nested, last);
  graph.add(append(value, 6), depends_on_all_leaves());
  *value = 0;
  q.ext_oneapi_graph(graph.finalize()).wait();
  CHECK_EQ(*value, 123456);

  CHECK(graph.get_nodes().size() == 6 && graph.get_root_nodes() == nodes{first});
  CHECK(nested.get_predecessors() == nodes{second} && nested.get_successors() == nodes{last});
  CHECK(first.get_type() == node_type::kernel && joint.get_type() == node_type::empty);
  CHECK(nested.get_type() == node_type::subgraph && last.get_type() == node_type::host_task);
  CHECK(std::hash<node>()(first) == std::hash<node>()(graph.get_nodes()[2]));
  CHECK(inner.get_id() > graph.get_id());

  const std::string path = "/tmp/olsycl-graph-" + std::to_string(getpid()) + ".dot";
  graph.print_graph(path, true);
  std::string text;
  std::getline(std::ifstream(path), text, '\0');
  std::remove(path.c_str());
  CHECK(text.find("digraph") == 0 && text.find("4 -> 1;") != std::string::npos);

  CHECK_THROWS(errc::invalid, graph.print_graph("graph.txt"));
  CHECK_THROWS(errc::invalid, graph.make_edge(last, first));
  CHECK_THROWS(errc::invalid, graph.make_edge(first, first));
  CHECK_THROWS(errc::invalid, inner.make_edge(first, last));
  CHECK_THROWS(errc::invalid, inner.add(depends_on(first)));
  CHECK_THROWS(errc::invalid, graph.add([](handler &h) { h.ext_oneapi_barrier(); }));
  CHECK_THROWS(errc::invalid, node::get_node_from_event(q.submit([](handler &) {})));
  graph.begin_recording(q);
  CHECK_THROWS(errc::invalid, graph.add());
  CHECK_THROWS(errc::invalid, graph.make_edge(first, last));
  graph.end_recording();
  CHECK_EQ(graph.get_nodes().size(), 6);

  command_graph unchecked(q, options::no_cycle_check());
  const node a = unchecked.add(), b = unchecked.add(depends_on(a));
  unchecked.make_edge(b, a);
  CHECK_THROWS(errc::invalid, unchecked.finalize());
}

// Each branch has a reduction, and two of them are one subgraph, whose scratch memory they share.
void branches_fork_and_join(queue &q) {
  constexpr int count = 2000, branches = 4;
  long *const terms = malloc_device<long>(count, q), *const sums = malloc_shared<long>(branches, q);
  const auto add_up = [=](int into) {
    return [=](handler &h) {
      h.parallel_for(count, reduction(sums + into, plus<>()),
                     [=](id<1> i, auto &sum) { sum += terms[i] * into; });
    };
  };
  command_graph graph(q), inner(q);
  inner.add(add_up(3));
  const auto shared = inner.finalize();
  const node filled = graph.add([=](handler &h) { h.fill(terms, 1L, count); });
  const node cleared = graph.add([=](handler &h) { h.memset(sums, 0, branches * sizeof(long)); });
  const node ready = graph.add(depends_on(filled, cleared));
  for (const int branch : {1, 2}) {
    graph.add(add_up(branch), depends_on(ready));
    graph.add([&](handler &h) { h.ext_oneapi_graph(shared); }, depends_on(ready));
  }
  graph.add([=](handler &h) { h.single_task([=] { *sums = sums[1] + sums[2] + sums[3]; }); },
            depends_on_all_leaves());
  CHECK(filled.get_type() == node_type::memfill && cleared.get_type() == node_type::memset);
  const auto executable = graph.finalize();
  for (int round = 0; round < 3; ++round) {
    q.ext_oneapi_graph(executable).wait();
    CHECK_EQ(*sums, 9 * count);
  }
  free(terms, q);
  free(sums, q);
}

void buffers_events_and_barriers_make_edges(queue &q, long *value) {
  buffer<int> data(1);
  command_graph graph(q, options::assume_buffer_outlives_graph());
  const auto write = [&](handler &h) { h.fill(accessor(data, h, write_only), 7); };
  const auto read = [&](handler &h) {
    h.single_task([all = accessor(data, h, read_only)] { (void)all; });
  };
  const node writer = graph.add(write), one = graph.add(read), other = graph.add(read);
  CHECK(writer.get_successors() == nodes{one, other});
  CHECK(graph.add(write).get_predecessors() == nodes{writer, one, other});

  graph.begin_recording(q);
  const event a = q.submit(append(value, 1)), b = q.submit(append(value, 2));
  const event barrier = q.ext_oneapi_submit_barrier(), c = q.submit(append(value, 3));
  graph.end_recording();
  const auto of = node::get_node_from_event;
  CHECK(of(barrier).get_predecessors() == nodes{of(a), of(b)} && of(b).get_predecessors().empty());
  CHECK(of(barrier).get_successors() == nodes{of(c)});
  CHECK_EQ(of(barrier).get_type(), node_type::ext_oneapi_barrier);
  graph.add([&](handler &h) {
    h.depends_on(c);
    append(value, 4)(h);
  });
  // An edge outranks the order of recording.
  graph.make_edge(of(b), of(a));
  *value = 0;
  q.ext_oneapi_graph(graph.finalize()).wait();
  CHECK(*value == 2134 && data.get_host_access()[0] == 7);
}

void updates_reach_only_later_replays(queue &q, long *value) {
  command_graph graph(q), twin(q);
  graphs::dynamic_command_group group(graph, {append(value, 1), append(value, 2)});
  const node chosen = graph.add(group);
  const auto count_items = [=](handler &h) {
    h.parallel_for(1, [=](item<1> at) {
      if (at == 0)
        *value = *value * 10 + static_cast<long>(at.get_range(0));
    });
  };
  node sized = graph.add(count_items, depends_on(chosen));
  auto executable = graph.finalize(options::updatable());
  *value = 0;
  group.set_active_index(1);
  sized.update_range(range(7));
  q.ext_oneapi_graph(executable);
  executable.update(chosen);
  q.ext_oneapi_graph(executable);
  executable.update({chosen, sized});
  q.ext_oneapi_graph(executable);
  twin.add(count_items, depends_on(twin.add(append(value, 9))));
  executable.update(twin);
  q.ext_oneapi_graph(executable).wait();
  CHECK(*value == 11'21'27'91 && group.get_active_index() == 1);

  CHECK_THROWS(errc::invalid, group.set_active_index(2));
  CHECK_THROWS(errc::invalid, twin.add(group));
  CHECK_THROWS(errc::invalid, graphs::dynamic_command_group(graph, {}));
  CHECK_THROWS(errc::invalid, graph.finalize().update(chosen));
  CHECK_THROWS(errc::invalid, executable.update(twin.get_nodes()[0]));
  CHECK_THROWS(errc::invalid, twin.add().update_range(range(1)));
  CHECK_THROWS(errc::invalid, executable.update(twin));
}

} // namespace

int main() {
  queue q;
  long *const value = malloc_shared<long>(1, q);
  edges_decide_the_order(q, value);
  branches_fork_and_join(q);
  buffers_events_and_barriers_make_edges(q, value);
  updates_reach_only_later_replays(q, value);
  free(value, q);
}
