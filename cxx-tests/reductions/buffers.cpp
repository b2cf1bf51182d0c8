// Reductions into buffers, which take part in dependencies like any accessor.
// FLAGS: -O0 -std=c++20
#include "check.hpp"

#include <sycl/sycl.hpp>

#include <numeric>
#include <utility>

using namespace sycl;

int main() {
  queue q;
  std::vector<int> values(600);
  std::iota(values.begin(), values.end(), -100);
  buffer<int> input(values);

  using place = std::pair<int, int>;
  int start = 7;
  buffer<int> sum(&start, 1);
  buffer<place, 2> nearest(range(1, 1));
  for (int round = 0; round < 3; ++round)
    q.submit([&](handler &h) {
      accessor in(input, h, read_only);
      h.parallel_for(nd_range<1>(600, 60), reduction(sum, h, plus<>()),
                     reduction(nearest, h, {1 << 30, 0}, minimum<place>(),
                               property::reduction::initialize_to_identity()),
                     [=](nd_item<1> it, auto &total, auto &least) {
                       const int i = it.get_global_id(0);
                       // The kernel's own collectives share memory with the reduction's.
                       total += in[i] + group_broadcast(it.get_group(), 0);
                       least.combine({in[i] * in[i], i});
                     });
    });
  CHECK_EQ(host_accessor(sum)[0], 7 + 3 * std::accumulate(values.begin(), values.end(), 0));
  CHECK(host_accessor(nearest)[0][0] == place(0, 100));

  buffer<int> one_of_many(input, 512, 1);
  q.submit([&](handler &h) {
    h.parallel_for(10, reduction(one_of_many, h, 0, plus<>()), [](id<1>, auto &n) { n += 100; });
  });
  CHECK_EQ(host_accessor(input)[512], 1412);
  CHECK_EQ(host_accessor(input)[0], -100);

  CHECK_THROWS(errc::invalid, q.submit([&](handler &h) { reduction(input, h, plus<>()); }));
}
