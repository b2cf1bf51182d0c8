// COMPILE-ERROR: olsycl does not support command_graph::add
#include <sycl/ext/oneapi/experimental/graph.hpp>

int main() {
  sycl::ext::oneapi::experimental::command_graph graph{sycl::queue()};
  graph.add([](sycl::handler &) {});
}
