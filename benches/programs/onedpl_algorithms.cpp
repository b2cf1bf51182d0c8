// One call each of oneDPL's reduce, scan, copy_if and sort.
#include <oneapi/dpl/algorithm>
#include <oneapi/dpl/execution>
#include <oneapi/dpl/numeric>

#include <sycl/sycl.hpp>

int main() {
  constexpr int count = 1 << 20;
  sycl::queue queue;
  const auto policy = oneapi::dpl::execution::make_device_policy(queue);
  int *in = sycl::malloc_shared<int>(count, queue), *out = sycl::malloc_shared<int>(count, queue);
  for (int i = 0; i < count; ++i)
    in[i] = (count - 1 - i) % 1024;

  const int sum = oneapi::dpl::reduce(policy, in, in + count);
  oneapi::dpl::inclusive_scan(policy, in, in + count, out);
  bool right = sum == count / 2 * 1023 && out[count - 1] == sum;
  const int *end = oneapi::dpl::copy_if(policy, in, in + count, out, [](int x) { return x % 2; });
  oneapi::dpl::sort(policy, in, in + count);
  right = right && end - out == count / 2 && std::is_sorted(in, in + count);
  sycl::free(in, queue);
  sycl::free(out, queue);
  return right ? 0 : 1;
}
