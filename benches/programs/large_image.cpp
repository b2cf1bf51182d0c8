// Times the first launch of ten kernels, from an image that holds KERNELS.
#include <sycl/sycl.hpp>

#include <chrono>
#include <utility>

namespace {

constexpr int launched = 10;

template <int Number> struct adder {
  int *sum;
  void operator()() const { *sum += Number; }
};

template <int Number> void add(sycl::queue &queue, int *sum) {
  queue.single_task(adder<Number>{sum});
}

template <int... Numbers> auto launchers(std::integer_sequence<int, Numbers...>) {
  return std::array{&add<Numbers>...};
}

} // namespace

int main() {
  sycl::queue queue{sycl::property::queue::in_order{}};
  int *sum = sycl::malloc_shared<int>(1, queue);
  queue.memset(sum, 0, sizeof *sum).wait();
  const auto all = launchers(std::make_integer_sequence<int, KERNELS>());
  const auto start = std::chrono::steady_clock::now();
  for (int number = 0; number < launched; ++number)
    all[number](queue, sum);
  queue.wait();
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  std::printf("%.9g\n", time.count() / launched);
  const bool right = *sum == launched * (launched - 1) / 2;
  sycl::free(sum, queue);
  return right ? 0 : 1;
}
