// The nodes of sycl_ext_oneapi_graph, and the properties that connect them.
#pragma once

#include <sycl/queue.hpp>

namespace sycl {
inline namespace _V1 {
namespace ext::oneapi::experimental {

enum class node_type {
  empty,
  subgraph,
  kernel,
  memcpy,
  memset,
  memfill,
  prefetch,
  memadvise,
  ext_oneapi_barrier,
  host_task,
  native_command,
  async_malloc,
  async_free,
};

// Members that need a container are templates, so that only programs with graphs compile them.
class node {
public:
  node() = delete;

  node_type get_type() const {
    return static_cast<node_type>(olsycl_graph_node_type(graph_.get(), number_));
  }

  template <class Node = node> std::vector<Node> get_predecessors() const {
    return select<Node>(graph_, OLSYCL_NODES_PREDECESSORS, number_);
  }
  template <class Node = node> std::vector<Node> get_successors() const {
    return select<Node>(graph_, OLSYCL_NODES_SUCCESSORS, number_);
  }

  static node get_node_from_event(const event &recorded) {
    const olsycl_event raw = sycl::detail::internals::raw(recorded);
    sycl::detail::shared graph;
    sycl::detail::check(olsycl_event_graph(raw, graph.out()));
    return {std::move(graph), raw.ticket};
  }

  template <int Dimensions> void update_range(range<Dimensions> items) {
    resize(sycl::detail::range_geometry(items));
  }
  template <int Dimensions> void update_nd_range(nd_range<Dimensions> space) {
    if (space.get_offset() != id<Dimensions>())
      sycl::detail::throw_error(errc::feature_not_supported,
                                "update_nd_range: the nd_range cannot have an offset");
    resize(sycl::detail::nd_geometry(space));
  }

  friend bool operator==(const node &a, const node &b) {
    return a.number_ == b.number_ && a.is_in(b.graph_);
  }
  friend bool operator!=(const node &a, const node &b) { return !(a == b); }

private:
  template <graph_state> friend class command_graph;
  friend sycl::detail::internals;

  node(sycl::detail::shared graph, std::size_t number)
      : graph_(std::move(graph)), number_(number) {}

  template <class Node>
  static std::vector<Node> select(const sycl::detail::shared &graph, olsycl_relation relation,
                                  std::size_t of = 0) {
    std::vector<Node> found;
    const sycl::detail::callback collect(
        [&](void *number) { found.push_back(Node(graph, *static_cast<std::size_t *>(number))); });
    olsycl_graph_nodes(graph.get(), relation, of, collect.get());
    return found;
  }

  bool is_in(const sycl::detail::shared &graph) const {
    return olsycl_graph_identity(graph_.get()) == olsycl_graph_identity(graph.get());
  }

  std::size_t number_in(const sycl::detail::shared &graph) const {
    if (!is_in(graph))
      sycl::detail::throw_error(errc::invalid, "the node belongs to another graph");
    return number_;
  }

  void resize(const olsycl_geometry &geometry) {
    sycl::detail::check(olsycl_graph_resize(graph_.get(), number_, &geometry));
  }

  std::size_t identity() const { return olsycl_graph_id(graph_.get()) << 24 ^ number_; }

  sycl::detail::shared graph_;
  std::size_t number_;
};

namespace property::node {

class depends_on : public sycl::detail::property_base<sycl::detail::depends_on_flag> {
public:
  template <class... Nodes> depends_on(Nodes... nodes) {
    using list = std::enable_if_t<sizeof...(Nodes) != SIZE_MAX, std::vector<experimental::node>>;
    nodes_ = sycl::detail::box(list{nodes...});
  }

  void store(sycl::detail::property_values &values) const { values.object = nodes_; }
  static depends_on load(const sycl::detail::property_values &values) {
    return depends_on(values.object);
  }

  template <class Node = experimental::node> const std::vector<Node> &get_dependencies() const {
    return static_cast<sycl::detail::boxed<std::vector<Node>> *>(nodes_.get())->value;
  }

private:
  explicit depends_on(sycl::detail::shared nodes) : nodes_(std::move(nodes)) {}
  sycl::detail::shared nodes_;
};

struct depends_on_all_leaves
    : sycl::detail::property_base<sycl::detail::depends_on_all_leaves_flag> {};

} // namespace property::node
} // namespace ext::oneapi::experimental
} // namespace _V1
} // namespace sycl

template <>
struct std::hash<sycl::ext::oneapi::experimental::node> : sycl::detail::identity_hash {};
