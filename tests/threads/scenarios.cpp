// Kernels on the CPU, launched by threads in unusual states. An argument names the scenario.
#include "check.hpp"
#include <sycl/sycl.hpp>

#include <cfenv>
#include <filesystem>
#include <fstream>
#include <map>
#include <sched.h>
#include <thread>
#include <ucontext.h>
#include <unistd.h>
#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace {

using counter = sycl::atomic_ref<int, sycl::memory_order::acq_rel, sycl::memory_scope::device>;

int units(const sycl::queue &q) {
  return static_cast<int>(q.get_device().get_info<sycl::info::device::max_compute_units>());
}

// Each group arrives, and waits until `wanted` have.
sycl::event meet(sycl::queue &q, int *arrived, int wanted) {
  const sycl::nd_range<1> groups(static_cast<size_t>(units(q)) * 16, 16);
  return q.parallel_for(groups, [=](sycl::nd_item<1> item) {
    if (item.get_local_id(0) == 0)
      for (++counter(*arrived); counter(*arrived).load() < wanted;) {
      }
    sycl::group_barrier(item.get_group());
  });
}

void groups_meet() {
  sycl::queue q, other{sycl::property::queue::in_order{}};
  int *arrived = sycl::malloc_shared<int>(2, q);
  // The launches that wait for nobody make the kernel look cheap.
  for (int launch = 1; launch <= 300; ++launch) {
    *arrived = 0;
    meet(q, arrived, launch % 100 == 0 ? units(q) : 0).wait();
    CHECK_EQ(*arrived, units(q));
  }

  // The other queue's groups hold the pool until ours have met.
  arrived[0] = arrived[1] = 0;
  meet(other, arrived + 1, units(q) + 1);
  while (counter(arrived[1]).load() < units(q))
    std::this_thread::yield();
  meet(q, arrived, units(q)).wait();
  ++counter(arrived[1]);
  other.wait();

  namespace ext = sycl::ext::oneapi::experimental;
  ext::command_graph graph(other);
  graph.begin_recording(other);
  other.memset(arrived, 0, sizeof(int));
  meet(other, arrived, units(q));
  graph.end_recording();
  auto finished = graph.finalize();
  for (int replay = 0; replay < 3; ++replay)
    other.ext_oneapi_graph(finished).wait();
  CHECK_EQ(*arrived, units(q));
  sycl::free(arrived, q);
}

template <size_t Bytes> [[gnu::noinline]] int look_up(int index) {
  volatile char table[Bytes];
  for (size_t at = 0; at < Bytes; at += 1024)
    table[at] = 1;
  return table[static_cast<size_t>(index) * 1024];
}

int depth_of(int levels) {
  volatile char frame[4096];
  frame[levels % 4096] = 1;
  return levels == 0 ? 0 : depth_of(levels - 1) + frame[levels % 4096];
}

struct Reporting : sycl::queue {
  Reporting()
      : queue([](const sycl::exception_list &list) { std::rethrow_exception(*list.begin()); },
              sycl::property::queue::in_order{}) {}

  std::string failure() {
    try {
      wait_and_throw();
    } catch (const sycl::exception &thrown) {
      return thrown.what();
    }
    return "";
  }
};

Reporting &reporting() {
  static Reporting q;
  return q;
}

template <size_t Bytes> void use_frame() {
  int *out = sycl::malloc_shared<int>(4, reporting());
  for (int launch = 0; launch < 4; ++launch) {
    std::fill_n(out, 4, 0);
    reporting().parallel_for(4, [=](sycl::id<1> i) { out[i] = look_up<Bytes>(out[i]); }).wait();
    CHECK_EQ(std::count(out, out + 4, 1), 4);
  }
  sycl::free(out, reporting());
}

void frames_fit() {
  use_frame<(72 << 20)>();
  use_frame<(300 << 10)>();

  // A fibre, whose stack looks like part of its thread's.
  struct {
    char below[256 << 10], stack[128 << 10];
  } memory{};
  ucontext_t fibre, caller;
  getcontext(&fibre);
  fibre.uc_stack = {memory.stack, 0, sizeof memory.stack};
  fibre.uc_link = &caller;
  makecontext(&fibre, use_frame<(300 << 10)>, 0);
  swapcontext(&caller, &fibre);
  CHECK_EQ(std::count(std::begin(memory.below), std::end(memory.below), 1), 0);

  Reporting &q = reporting();
  int *out = sycl::malloc_shared<int>(1, q);
  for (const int levels : {4000, 1 << 20, 10}) {
    q.single_task([=] { *out = depth_of(levels); });
    if (levels == 1 << 20)
      CHECK(q.failure().find("recursion") != std::string::npos);
    else
      CHECK(q.failure().empty() && *out == levels);
  }
  q.single_task([=] { *out = look_up<(1100 << 20)>(*out); });
  CHECK(q.failure().find("1101 MiB of stack") != std::string::npos);
  sycl::free(out, q);
}

void float_modes_stay_out() {
  // Before any thread is started, so that those inherit the modes too.
  std::fesetround(FE_TOWARDZERO);
  std::feclearexcept(FE_ALL_EXCEPT);
#ifdef __x86_64__
  feenableexcept(FE_DIVBYZERO);
  _mm_setcsr(_mm_getcsr() | 0x8040);
  const unsigned modes = _mm_getcsr() & ~0x3fU;
#endif
  sycl::queue q;
  constexpr size_t most = 1 << 18;
  auto *bits = sycl::malloc_shared<sycl::uint4>(most, q);
  // It is no kernel that starts the pool.
  q.memset(bits, 0, most * sizeof *bits).wait();
  const float zero = 0, three = 3, tiny = 0x1p-126F;
  for (const size_t count : {most, size_t{1}, size_t{1}, most}) {
    q.parallel_for(count, [=](sycl::id<1> i) {
       bits[i] =
           sycl::float4(1 / three, tiny / 2, 1 / zero, sycl::rint(three / 2)).as<sycl::uint4>();
     }).wait();
    const sycl::uint4 expected(0x3eaaaaab, 0x00400000, 0x7f800000, 0x40000000);
    CHECK(std::all_of(bits, bits + count, [&](auto each) { return sycl::all(each == expected); }));
    CHECK_EQ(std::fegetround(), FE_TOWARDZERO);
#ifdef __x86_64__
    CHECK_EQ(_mm_getcsr() & ~0x3fU, modes);
#endif
  }
  sycl::free(bits, q);
}

int processors_of(pid_t thread) {
  cpu_set_t set;
  return sched_getaffinity(thread, sizeof set, &set) == 0 ? CPU_COUNT(&set) : CPU_SETSIZE;
}

void pin() {
  cpu_set_t set;
  CPU_ZERO(&set);
  CPU_SET(sched_getcpu(), &set);
  CHECK_EQ(sched_setaffinity(0, sizeof set, &set), 0);
}

void print_processors() {
  const int before = processors_of(0);
  sycl::queue q;
  int *arrived = sycl::malloc_shared<int>(1, q);
  *arrived = 0;
  meet(q, arrived, units(q)).wait();
  q.submit([](sycl::handler &h) { h.host_task([] {}); }).wait();
  const bool is_numa = std::filesystem::exists("/sys/devices/system/node/node1");
  int fewest = CPU_SETSIZE;
  for (const auto &task : std::filesystem::directory_iterator("/proc/self/task")) {
    std::string name;
    std::ifstream(task.path() / "comm") >> name;
    const bool is_bound_to_node = is_numa && name == "olsycl-cpu";
    if (const pid_t thread = std::stoi(task.path().filename());
        thread != getpid() && !is_bound_to_node)
      fewest = std::min(fewest, processors_of(thread));
  }
  CHECK_EQ(processors_of(0), before);
  std::printf("caller %d, units %d, threads %d\n", before, units(q), fewest);
  sycl::free(arrived, q);
}

void pinned_before() {
  pin();
  print_processors();
}

void pinned_after() {
  const sycl::queue found;
  pin();
  print_processors();
}

void run_queues(size_t count, int levels) {
  std::vector<sycl::queue> queues(count);
  int *done = sycl::malloc_shared<int>(1, queues[0]);
  *done = 0;
  const auto launch = [=](sycl::queue &q) {
    q.parallel_for(256, [=](sycl::id<1>) { counter(*done) += depth_of(levels); });
  };
  launch(queues[0]);
  queues[0].wait();
  std::for_each(queues.begin(), queues.end(), launch);
  // There is room left for the program.
  void *data = sycl::malloc_shared(size_t{1} << 30, queues[0]);
  CHECK(data != nullptr);
  for (sycl::queue &q : queues)
    q.wait_and_throw();
  CHECK_EQ(*done, 256 * levels * static_cast<int>(count + 1));
  sycl::free(data, queues[0]);
  sycl::free(done, queues[0]);
}

void a_thousand_queues() { run_queues(1000, 1); }
void some_queues() { run_queues(20, 1); }

} // namespace

extern "C" int run_scenario(const char *name) {
  const std::map<std::string, void (*)()> scenarios = {
      {"groups_meet", groups_meet},
      {"frames_fit", frames_fit},
      {"float_modes_stay_out", float_modes_stay_out},
      {"print_processors", print_processors},
      {"pinned_before", pinned_before},
      {"pinned_after", pinned_after},
      {"a_thousand_queues", a_thousand_queues},
      {"some_queues", some_queues},
  };
  scenarios.at(name)();
  return 0;
}
