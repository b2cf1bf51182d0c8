// oneDPL's scan, copy_if and sort, once their kernels have been compiled.
#include <oneapi/dpl/algorithm>
#include <oneapi/dpl/execution>
#include <oneapi/dpl/numeric>

#include "device_array.hpp"
#include "measure.hpp"

#include <cstdint>
#include <numeric>

namespace {

// Every bit is as likely set as clear, so that no pass of a radix sort can be skipped.
std::uint32_t scrambled(size_t index) {
  std::uint64_t bits = (index + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 31)) * 0xbf58476d1ce4e5b9;
  return static_cast<std::uint32_t>(bits >> 32);
}

} // namespace

int main() {
  constexpr size_t count = size_t{1} << 23, keys = count / 4;
  sycl::queue queue;
  const auto policy = oneapi::dpl::execution::make_device_policy(queue);
  device_array<std::uint32_t> input(queue, count, scrambled), output(queue, count);
  std::uint32_t *const in = input.data(), *const out = output.data();
  const std::vector<std::uint32_t> &values = input.read();
  std::vector<std::uint32_t> wanted(count);
  const auto expect = [&](const char *name, std::vector<std::uint32_t>::iterator end) {
    expect_near(name, std::equal(wanted.begin(), end, output.read().begin()), true);
  };

  measure("scan", [&] { oneapi::dpl::inclusive_scan(policy, in, in + count, out); });
  expect("scan", std::partial_sum(values.begin(), values.end(), wanted.begin()));

  const auto is_odd = [](std::uint32_t x) { return x % 2 != 0; };
  measure("copy_if", [&] { oneapi::dpl::copy_if(policy, in, in + count, out, is_odd); });
  expect("copy_if", std::copy_if(values.begin(), values.end(), wanted.begin(), is_odd));

  measure("sort", [&] {
    queue.copy(in, out, keys).wait();
    oneapi::dpl::sort(policy, out, out + keys);
  });
  const auto end = std::copy_n(values.begin(), keys, wanted.begin());
  std::sort(wanted.begin(), end);
  expect("sort", end);
}
