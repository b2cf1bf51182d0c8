// An out-of-order queue on the CPU runs independent commands at the same time, and yet behaves as
// if it ran them in order.
// ENV: OLSYCL_NUM_THREADS=4
// NOT-DPCPP: it depends on what olsycl's compiler can prove of a kernel
// UNCHECKED: all
#include "check.hpp"
#include "latch.hpp"

#include <atomic>
#include <csignal>
#include <numeric>
#include <random>
#include <sys/mman.h>
#include <thread>

using namespace sycl;

namespace {

// A page whose first use stops the thread that runs a kernel, until it is opened. The runtime
// would never run a kernel that polls for a flag beside another.
class barred_page {
public:
  barred_page() {
    is_open = is_reached = false;
    struct sigaction action{};
    action.sa_handler = [](int) {
      is_reached = true;
      while (!is_open)
        sched_yield();
    };
    sigaction(SIGSEGV, &action, &old_action_);
  }
  barred_page(const barred_page &) = delete;
  barred_page &operator=(const barred_page &) = delete;

  ~barred_page() {
    sigaction(SIGSEGV, &old_action_, nullptr);
    munmap(page_, sizeof(int));
  }

  [[nodiscard]] const int *zero() const { return static_cast<const int *>(page_); }

  static void await() {
    while (!is_reached)
      std::this_thread::yield();
  }

  void open() {
    mprotect(page_, sizeof(int), PROT_READ);
    is_open = true;
  }

private:
  static inline std::atomic<bool> is_open, is_reached;
  void *page_ = mmap(nullptr, sizeof(int), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  struct sigaction old_action_{};
};

void await(const int &place, int value) {
  while (__atomic_load_n(&place, __ATOMIC_ACQUIRE) != value)
    std::this_thread::yield();
}

// Gives 0. The first launch of a kernel with a loop counts as long.
int read_slowly(const int *zero) {
  int value = *zero;
  while (value > 1)
    value = value % 2 == 0 ? value / 2 : 3 * value + 1;
  return value;
}

void independent_commands_overtake() {
  queue q(cpu_selector_v);
  barred_page closed;
  int *data = malloc_shared<int>(1000, q), *other = malloc_shared<int>(64, q);
  std::fill_n(data, 1000, 0);
  std::fill_n(other, 64, 0);
  std::vector<int> held(64), free(64);
  {
    buffer<int> first(held), second(free);
    const int *zero = closed.zero();
    const size_t offset = 100;
    const int index = 500;
    const event blocked = q.submit([&](handler &h) {
      const accessor out(first, h, write_only);
      h.single_task([=] { out[0] = data[0] = read_slowly(zero) + data[999] + 1; });
    });
    barred_page::await();

    // Other parts of the same allocation, with an input in common.
    q.parallel_for(100, [=](id<1> i) { data[offset + i] = data[999] + 2; });
    q.single_task([=] { data[index] = data[150] + 1; });
    await(data[500], 3);
    // Work-group memory, maths, and an index that only the allocation bounds.
    const event scattered = q.submit([&](handler &h) {
      const local_accessor<int> tile(32, h);
      h.parallel_for(nd_range<1>(64, 32), [=](nd_item<1> item) {
        tile[item.get_local_id(0)] = static_cast<int>(sycl::exp(static_cast<float>(data[999])));
        group_barrier(item.get_group());
        other[item.get_global_id(0) ^ 1] = 4 * tile[31 - item.get_local_id(0)];
      });
    });
    q.copy(other, data + 600, 64, scattered);
    await(data[663], 4);
    const event filled = q.submit([&](handler &h) {
      const accessor out(second, h);
      h.parallel_for(64, [=](id<1> i) { out[i] = data[700 + i] = 5; });
    });
    await(data[763], 5);

    CHECK(!is_complete(blocked) && !is_complete(filled));
    closed.open();
    filled.wait();
    CHECK_EQ(data[0], 1);
  }
  CHECK(held[0] == 1 && free[63] == 5);
  sycl::free(data, q);
  sycl::free(other, q);
}

void dependent_commands_wait() {
  queue q(cpu_selector_v);
  barred_page closed;
  int *data = malloc_shared<int>(16, q), **pointer = malloc_shared<int *>(1, q);
  std::fill_n(data, 16, 0);
  *pointer = data;
  const int *zero = closed.zero();
  const event blocked = q.single_task([=] { data[0] = read_slowly(zero) + data[1] + 1; });
  barred_page::await();
  // The program names none of these dependencies but the fourth.
  q.single_task([=] { data[2] = data[0] + 1; });
  q.single_task([=] { data[3] = data[2] + 1; });
  q.fill(data + 1, 50, 1);
  q.single_task(blocked, [=] { data[4] = 4; });
  q.single_task([=] { data[5] = **pointer + 4; });
  q.single_task([=] { data[6] = data[5] + 1; });
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  CHECK_EQ(std::count(data, data + 16, 0), 16);
  closed.open();
  q.wait();
  CHECK((std::vector(data, data + 7) == std::vector{1, 50, 2, 3, 4, 5, 6}));
  sycl::free(data, q);
  sycl::free(static_cast<void *>(pointer), q);
}

void a_fault_stays_with_its_command() {
  queue q(cpu_selector_v, property::queue::enable_profiling());
  barred_page closed;
  int *data = malloc_shared<int>(3, q);
  std::fill_n(data, 3, 0);
  const int *zero = closed.zero();
  const event blocked = q.single_task([=] { data[0] = read_slowly(zero); });
  barred_page::await();
  const event trap = q.single_task([=] {
    if (data[1] == 0)
      __builtin_trap();
  });
  const event later = q.single_task([=] { data[1] = data[2] = 1; });
  await(data[2], 1);
  closed.open();
  later.wait();
  CHECK_THROWS(errc::kernel, trap.wait());
  q.wait_and_throw();
  CHECK(later.get_profiling_info<info::event_profiling::command_start>() <
        blocked.get_profiling_info<info::event_profiling::command_end>());
  sycl::free(data, q);
}

// Long kernels, short ones and copies over random parts of an array, with no dependencies named.
void any_mixture_gives_the_results_of_its_order() {
  constexpr size_t count = 1 << 12;
  queue q(cpu_selector_v);
  auto *data = malloc_shared<unsigned>(count, q);
  std::vector<unsigned> expected(count);
  std::iota(data, data + count, 0);
  std::iota(expected.begin(), expected.end(), 0);
  const auto mix = [](unsigned value, int rounds) {
    for (int round = 0; round < rounds; ++round)
      value = (value ^ value >> 7) * 0x9e3779b1 + 1;
    return value;
  };
  std::minstd_rand random(1); // NOLINT(bugprone-random-generator-seed): a failure must repeat
  for (int command = 0; command < 1500; ++command) {
    const size_t size = 1 + random() % 64,
                 from = random() % (count / 2 - size) + count / 2 * (command & 1);
    const size_t to = random() % (count / 2 - size) + count / 2 * (~command & 1);
    const int rounds = command % 8 == 0 ? 3000 : 1;
    if (command % 8 == 0)
      q.parallel_for(size, [=](id<1> i) { data[to + i] = mix(data[from + i], rounds); });
    else if (command % 3 != 0)
      q.parallel_for(size, [=](id<1> i) { data[to + i] = mix(data[from + i], 1); });
    else
      q.copy(data + from, data + to, size);
    for (size_t i = 0; i < size; ++i)
      expected[to + i] = mix(expected[from + i], command % 8 != 0 && command % 3 == 0 ? 0 : rounds);
  }
  q.wait();
  CHECK(std::equal(expected.begin(), expected.end(), data));
  sycl::free(data, q);
}

} // namespace

int main() {
  if (sycl::device::get_devices(sycl::info::device_type::cpu).empty())
    return check::skip("there is no CPU device"), 0;
  independent_commands_overtake();
  dependent_commands_wait();
  a_fault_stays_with_its_command();
  any_mixture_gives_the_results_of_its_order();
}
