// sycl_ext_oneapi_graph. docs/guide/graphs.md says what is and is not here.
#pragma once

#include <sycl/ext/oneapi/experimental/graph_node.hpp>

namespace sycl {
inline namespace _V1 {
namespace ext::oneapi::experimental {

namespace property::graph {
struct assume_buffer_outlives_graph
    : sycl::detail::property_base<sycl::detail::buffers_outlive_graph_flag> {};
struct no_cycle_check : sycl::detail::property_base<sycl::detail::no_cycle_check_flag> {};
struct updatable : sycl::detail::property_base<sycl::detail::updatable_graph_flag> {};
struct enable_profiling : sycl::detail::property_base<sycl::detail::profiled_graph_flag> {};
} // namespace property::graph

template <class T> class dynamic_parameter {
  static_assert(sycl::detail::unsupported<sizeof(T)>,
                "olsycl does not support dynamic_parameter; use a "
                "dynamic_command_group, or update the whole graph");
};

class dynamic_command_group {
public:
  template <graph_state State, class Functions = std::vector<std::function<void(handler &)>>>
  dynamic_command_group(const command_graph<State> &graph, const Functions &functions)
      : graph_id_(graph.get_id()) {
    std::vector<decltype(graph.choices_of(*std::begin(functions)))> parts;
    for (const auto &function : functions)
      parts.push_back(graph.choices_of(function));
    // A `shared` is only its pointer.
    const auto *const list = reinterpret_cast<olsycl_object *const *>(parts.data());
    sycl::detail::check(olsycl_choices_join(list, parts.size(), impl_.out()));
  }

  std::size_t get_active_index() const { return olsycl_choices_active(impl_.get()); }
  void set_active_index(std::size_t index) {
    sycl::detail::check(olsycl_choices_activate(impl_.get(), index));
  }

  __OLSYCL_REFERENCE_SEMANTICS(dynamic_command_group, impl_.get())

  template <graph_state> friend class command_graph;
  sycl::detail::shared impl_;
  std::size_t graph_id_;
};

template <> class command_graph<graph_state::executable> {
public:
  void update(const node &changed) {
    sycl::detail::check(
        olsycl_graph_update(impl_.get(), changed.graph_.get(), &changed.number_, 1));
  }

  template <class Node = node> void update(const std::vector<Node> &changed) {
    if (changed.empty())
      return;
    std::vector<decltype(Node::number_)> numbers;
    for (const Node &each : changed)
      numbers.push_back(each.number_in(changed[0].graph_));
    sycl::detail::check(
        olsycl_graph_update(impl_.get(), changed[0].graph_.get(), numbers.data(), numbers.size()));
  }

  template <graph_state State> void update(const command_graph<State> &source) {
    static_assert(State == graph_state::modifiable, "a graph is updated from a modifiable one");
    sycl::detail::check(
        olsycl_graph_update(impl_.get(), sycl::detail::internals::of(source).get(), nullptr, 0));
  }

  // No command allocates memory that a graph would own.
  std::size_t get_required_mem_size() const noexcept { return 0; }

  __OLSYCL_REFERENCE_SEMANTICS(command_graph, impl_.get())

  explicit command_graph(sycl::detail::internals) {}
  sycl::detail::shared impl_;
};

template <graph_state State> class command_graph {
public:
  command_graph(const context &owner, const device &where, const property_list &properties = {})
      : command_graph(of(owner).get(), where, properties) {}
  command_graph(const queue &like, const property_list &properties = {})
      : command_graph(like.get_context(), like.get_device(), properties) {}
  command_graph(const device &where, const property_list &properties = {})
      : command_graph(nullptr, where, properties) {}

  void begin_recording(const queue &recorder, const property_list & = {}) {
    sycl::detail::check(olsycl_graph_begin(impl_.get(), of(recorder).get()));
  }
  void begin_recording(const std::vector<queue> &recorders, const property_list & = {}) {
    for (const queue &each : recorders)
      begin_recording(each);
  }

  void end_recording() { sycl::detail::check(olsycl_graph_end(impl_.get(), nullptr)); }
  void end_recording(const queue &recorder) {
    sycl::detail::check(olsycl_graph_end(impl_.get(), of(recorder).get()));
  }
  void end_recording(const std::vector<queue> &recorders) {
    for (const queue &each : recorders)
      end_recording(each);
  }

  sycl::detail::executable_graph finalize(const property_list &properties = {}) const {
    auto made = sycl::detail::internals::make<sycl::detail::executable_graph>();
    sycl::detail::check(olsycl_graph_finalize(impl_.get(), of(properties).flags, of(made).out()));
    return made;
  }

  bool empty() const { return olsycl_graph_is_empty(impl_.get()) != 0; }
  std::size_t get_id() const noexcept { return olsycl_graph_id(impl_.get()); }

  node add(const property_list &properties = {}) {
    return add([](handler &) {}, properties);
  }

  template <class Function, std::enable_if_t<std::is_invocable_v<Function &, handler &>, int> = 0>
  node add(Function function, const property_list &properties = {}) {
    return add_node(choices_of(function), properties);
  }

  node add(const dynamic_command_group &group, const property_list &properties = {}) {
    if (group.graph_id_ != get_id())
      sycl::detail::throw_error(errc::invalid, "the dynamic_command_group is for another graph");
    return add_node(group.impl_, properties);
  }

  void make_edge(const node &from, const node &to) {
    sycl::detail::check(
        olsycl_graph_add_edge(impl_.get(), from.number_in(impl_), to.number_in(impl_)));
  }

  auto get_nodes() const { return node::select<node>(impl_, OLSYCL_NODES_ALL); }
  auto get_root_nodes() const { return node::select<node>(impl_, OLSYCL_NODES_ROOTS); }

  void print_graph(const std::string &path, bool verbose = false) const {
    sycl::detail::check(olsycl_graph_print(impl_.get(), path.c_str(), verbose));
  }

  __OLSYCL_REFERENCE_SEMANTICS(command_graph, olsycl_graph_identity(impl_.get()))

  command_graph(sycl::detail::internals, sycl::detail::shared graph) : impl_(std::move(graph)) {}
  command_graph(olsycl_object *owner, const device &where, const property_list &properties) {
    sycl::detail::check(olsycl_graph_create(owner, of(where), of(properties).flags, impl_.out()));
  }

  friend dynamic_command_group;

  template <class Function> sycl::detail::shared choices_of(Function &function) const {
    static_cast<void>(&sycl::detail::finish_before_unloading<sizeof(Function) != 0>);
    olsycl_command *begun = nullptr;
    sycl::detail::check(olsycl_graph_command(impl_.get(), &begun));
    sycl::detail::submission command(begun);
    function(command.group);
    return command.finish_node();
  }

  node add_node(const sycl::detail::shared &choices, const property_list &properties) {
    using Node = std::enable_if_t<State == graph_state::modifiable, node>;
    std::vector<decltype(Node::number_)> after;
    if (properties.has_property<property::node::depends_on>()) {
      const auto named = properties.get_property<property::node::depends_on>();
      for (const Node &each : named.get_dependencies<Node>())
        after.push_back(each.number_in(impl_));
    }
    if (properties.has_property<property::node::depends_on_all_leaves>())
      for (const Node &each : node::select<Node>(impl_, OLSYCL_NODES_LEAVES))
        after.push_back(each.number_);
    std::size_t number = 0;
    sycl::detail::check(
        olsycl_graph_add(impl_.get(), choices.get(), after.data(), after.size(), &number));
    return {impl_, number};
  }

  template <class T> static auto &of(T &object) { return sycl::detail::internals::of(object); }

  sycl::detail::shared impl_;
};

} // namespace ext::oneapi::experimental

void handler::ext_oneapi_graph(const detail::executable_graph &graph) {
  detail::check(olsycl_command_replay(command(), detail::internals::of(graph).get()));
}

event queue::ext_oneapi_graph(const detail::executable_graph &graph, detail::event_list after) {
  detail::submission command(impl_.get(), after);
  command.group.ext_oneapi_graph(graph);
  return command.finish();
}

ext::oneapi::experimental::queue_state queue::ext_oneapi_get_state() const {
  using ext::oneapi::experimental::queue_state;
  detail::shared graph;
  olsycl_queue_graph(impl_.get(), graph.out());
  return graph.get() ? queue_state::recording : queue_state::executing;
}

detail::modifiable_graph queue::ext_oneapi_get_graph() const {
  detail::shared graph;
  olsycl_queue_graph(impl_.get(), graph.out());
  if (!graph.get())
    detail::throw_error(errc::invalid, "ext_oneapi_get_graph: the queue is not recording");
  return detail::internals::make<detail::modifiable_graph>(std::move(graph));
}

} // namespace _V1
} // namespace sycl

template <sycl::ext::oneapi::experimental::graph_state State>
struct std::hash<sycl::ext::oneapi::experimental::command_graph<State>>
    : sycl::detail::identity_hash {};
template <>
struct std::hash<sycl::ext::oneapi::experimental::dynamic_command_group>
    : sycl::detail::identity_hash {};
