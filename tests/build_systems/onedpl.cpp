// Compares oneDPL's algorithms under a device policy with the standard library's.
#include <oneapi/dpl/algorithm>
#include <oneapi/dpl/execution>
#include <oneapi/dpl/numeric>

#include "../../cxx-tests/check.hpp"
#include "../../cxx-tests/shared_array.hpp"

int main(int, char **arguments) {
  // The predefined policy makes its queue late, in the space of one.
  const auto &policy = dpl::execution::dpcpp_default;
  sycl::queue q = policy.queue();
  std::vector<int> expected(std::stoul(arguments[1]));
  for (std::size_t i = 0; i != expected.size(); ++i)
    expected[i] = static_cast<int>(i * 7919 % 1000) - 500;
  shared_array<int> values(q, expected.size());
  std::copy(expected.begin(), expected.end(), values.begin());
  int *const first = values.data(), *const last = first + values.size();

  CHECK_EQ(dpl::reduce(policy, first, last), std::accumulate(expected.begin(), expected.end(), 0));

  const auto is_large = [](int value) { return value > 490; };
  CHECK_EQ(dpl::find_if(policy, first, last, is_large) - first,
           std::find_if(expected.begin(), expected.end(), is_large) - expected.begin());

  const auto by_size = [](int a, int b) { return a * a < b * b; };
  dpl::stable_sort(policy, first, last, by_size);
  std::stable_sort(expected.begin(), expected.end(), by_size);
  CHECK(std::equal(first, last, expected.begin()));

  dpl::inclusive_scan(policy, first, last, first);
  std::partial_sum(expected.begin(), expected.end(), expected.begin());
  CHECK(std::equal(first, last, expected.begin()));

  std::puts(q.get_device().is_cpu() ? "right on the CPU" : "right on a GPU");
}
