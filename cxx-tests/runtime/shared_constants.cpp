// A function of another file reads the specialization constants that a submit or a bundle sets.
// SOURCES: parts/shared_constants.cpp
// NOT-DPCPP: only olsycl's plug-in gives a kernel the constants of other files
#include "parts/shared_constants.hpp"
#include "check.hpp"

using namespace sycl;

int main() {
  queue q;
  int *const out = malloc_shared<int>(4, q);
  const auto run = [&](auto prepare) {
    q.submit([&](handler &h) {
       prepare(h);
       h.single_task<reader>(reader{out});
     }).wait();
    return std::vector(out, out + 4);
  };
  CHECK((run([](handler &) {}) == std::vector{1, 4, 1000, 5}));
  const auto set = [](handler &h) {
    h.set_specialization_constant<factor>(6);
    h.set_specialization_constant<digit<4>>(7);
  };
  CHECK((run(set) == std::vector{6, 7, 1000, 5}));

  auto source = get_kernel_bundle<reader, bundle_state::input>(q.get_context());
  source.set_specialization_constant<factor>(8);
  const auto built = build(source);
  CHECK((run([&](handler &h) { h.use_kernel_bundle(built); }) == std::vector{8, 4, 1000, 5}));

  const kernel_id other = read_in_other_file(q, out);
  CHECK(out[0] == 1 && other == get_kernel_id<reader>() && built.has_kernel(other));
  CHECK(get_kernel_ids() == std::vector{other});
  free(out, q);
}
