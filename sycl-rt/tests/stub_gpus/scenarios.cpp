// Scenarios for sycl-rt's tests, over two stub GPUs and the CPU. The stub runs no kernels, so on a
// GPU only copies and fills change data.
#include "check.hpp"
#include <sycl/sycl.hpp>

#include <atomic>

using namespace sycl;
using ints = std::vector<int>;

class stub_fault;
struct stub_wait {
  int *flag;
  void operator()() const { *flag = 0; }
};

namespace {

void touch(queue &q, buffer<int> &read, buffer<int> &written) {
  q.submit([&](handler &h) {
    h.parallel_for(
        1, [x = accessor(read, h, read_only), y = accessor(written, h)](id<1> i) { y[i] += x[i]; });
  });
}

ints contents(buffer<int> &b) {
  const host_accessor all(b, read_only);
  return {all.begin(), all.end()};
}

// Two uploads and one download.
void stale_only(queue &gpu) {
  ints input(4, 1), output(4, 2);
  {
    buffer in(input), out(output);
    buffer<int> discarded(output.begin(), output.end()), never_set(4);
    gpu.fill(accessor(discarded, write_only, no_init), 0);
    for (int i = 0; i < 50; ++i) {
      touch(gpu, in, out);
      touch(gpu, discarded, never_set);
      CHECK(contents(in) == input);
    }
    gpu.fill(accessor(out, 1, 3, write_only, no_init), 7);
    CHECK(contents(out) == ints({2, 2, 2, 7}) && contents(out)[3] == 7);
  }
  CHECK(output == ints({2, 2, 2, 7}));
}

// Two pairs, each where a sub-buffer may start.
constexpr size_t second_pair = 32;
ints pairs_apart(int a, int b, int c, int d) {
  ints all(second_pair + 2);
  all[0] = a, all[1] = b, all[second_pair] = c, all[second_pair + 1] = d;
  return all;
}

void travels(queue &first, queue &second, queue &cpu) {
  const ints ones(4, 1);
  ints values = pairs_apart(1, 2, 3, 4), seen(values.size()), seen_by_task;
  {
    buffer whole(values), addend(ones);
    buffer<int> left(whole, 0, 2), right(whole, second_pair, 2);
    first.fill(accessor(left, 1, 1), 20);
    second.fill(accessor(right, 1, 1), 40);
    {
      // Its commands, and the copies between them, are all held back.
      const host_accessor held(right);
      touch(cpu, addend, right);
      second.copy(accessor(left, 1, 1, read_only), accessor(left, 1, 0));
      first.copy(accessor(whole, read_only), seen.data());
      held[0] = 30;
    }
    first.fill(accessor(addend, 1), 100);
    touch(cpu, addend, whole);
    second.fill(accessor(whole, 1, 1), 5);
    second.submit([&](handler &h) {
      h.host_task([&, all = accessor(whole, h, read_only_host_task)] {
        seen_by_task.assign(all.begin(), all.end());
      });
    });
    first.fill(accessor(right), 6);
  }
  first.wait();
  CHECK(seen == pairs_apart(20, 20, 31, 40) && seen_by_task == pairs_apart(120, 5, 31, 40));
  CHECK(values == pairs_apart(120, 5, 6, 6) && ones[0] == 1);

  values = seen = ints(4);
  std::mutex mutex;
  buffer guarded(values, {property::buffer::use_mutex(mutex)});
  first.fill(accessor(guarded), 8).wait();
  std::unique_lock hold(mutex);
  CHECK(values == ints(4, 8));
  event copied = first.copy(accessor(guarded, read_only), seen.data());
  values[2] = 9;
  hold.unlock();
  copied.wait();
  CHECK(seen == ints({8, 8, 9, 8}));

  // A part that is misaligned for its type has copies of its own.
  buffer<int> line(8);
  auto pairs = buffer<int>(line, 1, 4).reinterpret<int2>();
  first.fill(accessor(line), 1);
  host_accessor{pairs}[1] = int2(2, 3);
  CHECK_EQ(host_accessor(pairs)[0].x(), 1);
  second.fill(accessor(line, 1), 4);
  CHECK(contents(line) == ints({4, 1, 1, 2, 3, 1, 1, 1}));
}

void launches(queue &gpu, int *memory) {
  event last;
  for (int i = 0; i < 100; ++i)
    last = gpu.parallel_for(1000, last, [=](id<1> at) { memory[at] = 0; });
  gpu.wait();
}

void launches_with_buffers(queue &gpu) {
  buffer<int> a(4), b(4);
  for (int i = 0; i < 50; ++i) {
    touch(gpu, a, b);
    touch(gpu, b, a);
  }
  gpu.wait();
}

event block(queue &gpu, int *flag) { return gpu.single_task(stub_wait{flag}); }

// While a kernel blocks, the commands that do not depend on it finish, and the others do not.
void overlap(queue &gpu) {
  int *const flag = malloc_host<int>(3, gpu), *const memory = malloc_device<int>(2, gpu);
  flag[0] = flag[1] = flag[2] = 0;
  const event blocked = block(gpu, flag);
  const event follower = gpu.fill(memory, 5, 1, blocked);
  const event filled = gpu.fill(memory + 1, 7, 1);
  gpu.copy(memory + 1, flag + 1, 1, filled).wait();
  CHECK_EQ(flag[1], 7);
  const event joined = gpu.copy(memory, flag + 1, 2, {gpu.fill(memory + 1, 8, 1), follower});
  for (const event &each : {blocked, follower, joined})
    CHECK(each.get_info<info::event::command_execution_status>() !=
          info::event_command_status::complete);
  __atomic_store_n(flag, 1, __ATOMIC_RELEASE);
  gpu.wait();
  CHECK(flag[1] == 5 && flag[2] == 8);
  free(flag, gpu);
  free(memory, gpu);
}

// While one branch blocks, the other finishes. It is added last, and alone can unblock the first.
void branches(queue &gpu) {
  namespace graphs = ext::oneapi::experimental;
  using graphs::property::node::depends_on;
  int *const flag = malloc_host<int>(2, gpu), *const memory = malloc_device<int>(4, gpu);
  flag[0] = flag[1] = 0;
  graphs::command_graph graph(gpu);
  const auto root = graph.add([&](handler &h) { h.fill(memory, 1, 4); });
  const auto blocked =
      graph.add([&](handler &h) { h.single_task(stub_wait{flag}); }, depends_on(root));
  graph.add([&](handler &h) { h.ext_oneapi_fill2d(memory + 1, 2, 5, 1, 2); }, depends_on(blocked));
  graph.add([&](handler &h) { h.copy(memory, flag, 1); }, depends_on(root));
  graph.add([&](handler &h) { h.copy(memory + 3, flag + 1, 1); },
            graphs::property::node::depends_on_all_leaves());
  gpu.ext_oneapi_graph(graph.finalize()).wait();
  CHECK_EQ(flag[1], 5);
  free(flag, gpu);
  free(memory, gpu);
}

// While a kernel blocks its stream, a native command behind it is called, and its work waits.
void native_command(queue &gpu) {
  int *const flag = malloc_host<int>(1, gpu);
  *flag = 0;
  const event blocked = block(gpu, flag);
  std::atomic<bool> was_called = false;
  const event native = gpu.submit([&](handler &h) {
    h.depends_on(blocked);
    h.ext_codeplay_enqueue_native_command([&](interop_handle) { was_called = true; });
  });
  CHECK(was_called);
  CHECK(native.get_info<info::event::command_execution_status>() !=
        info::event_command_status::complete);
  __atomic_store_n(flag, 1, __ATOMIC_RELEASE);
  native.wait();
  free(flag, gpu);
}

void replays(queue &gpu) {
  namespace graphs = ext::oneapi::experimental;
  buffer<int> a(4), b(4);
  graphs::command_graph graph(gpu, graphs::property::graph::assume_buffer_outlives_graph());
  graph.begin_recording(gpu);
  gpu.copy(accessor(a, read_only), accessor(b, write_only));
  for (int i = 0; i < 100; ++i)
    touch(gpu, a, b);
  graph.end_recording();
  const auto executable = graph.finalize();
  for (int value = 1; value <= 2; ++value) {
    host_accessor<int>{a}[3] = value;
    for (int i = 0; i < 10; ++i)
      gpu.ext_oneapi_graph(executable);
    CHECK_EQ(contents(b)[3], value);
  }
}

// The kernel suits the CPU, and is too large for a GPU.
void large_arguments(queue &gpu, queue &cpu) {
  const std::array<char, 100> weights = {1, 2};
  const std::array<char, 8192> table = {3, 4};
  int *const out = malloc_shared<int>(1, cpu);
  const auto kernel = [=] { *out = weights[1] * table[1]; };
  cpu.single_task(kernel).wait();
  CHECK_EQ(*out, 8);
  try {
    gpu.single_task(kernel);
  } catch (const exception &refusal) {
    CHECK(refusal.code() == errc::kernel_argument);
    std::puts(refusal.what());
  }
  free(out, cpu);
}

event fault(queue &q) {
  return q.single_task<stub_fault>([] {});
}

} // namespace

int main(int, char **arguments) {
  const std::string scenario = arguments[1];
  const std::vector<device> gpus = device::get_devices(info::device_type::gpu);
  queue first(gpu_selector_v, property::queue::in_order()), second(gpus.at(1));
  queue cpu(cpu_selector_v);
  CHECK(first.get_device() == gpus[0] && device() == gpus[0]);
  CHECK(first.get_context().get_devices() == gpus && platform::get_platforms().size() == 2);
  CHECK_THROWS(errc::invalid, context({gpus[0], cpu.get_device()}));
  CHECK_THROWS(errc::invalid, queue(context(gpus[0]), gpus[1]));
  CHECK_THROWS(errc::invalid, malloc_device(1, cpu.get_device(), first.get_context()));

  if (scenario == "stale-only") {
    stale_only(first);
  } else if (scenario == "travels") {
    travels(first, second, cpu);
  } else if (scenario == "launches" || scenario == "foreign-pointer") {
    int *const memory = malloc_device<int>(1000, scenario == "launches" ? first : second);
    launches(first, memory);
    free(memory, first);
  } else if (scenario == "buffers-in-order" || scenario == "buffers-out-of-order") {
    launches_with_buffers(scenario == "buffers-in-order" ? first : second);
  } else if (scenario == "overlap") {
    overlap(second);
  } else if (scenario == "replays") {
    replays(second);
  } else if (scenario == "branches") {
    branches(second);
  } else if (scenario == "native-command") {
    native_command(second);
  } else if (scenario == "large-arguments") {
    large_arguments(first, cpu);
  } else {
    CHECK_EQ(scenario, "faults");
    int *const flag = malloc_host<int>(1, first);
    *flag = 0;
    block(first, flag);
    const event lost[] = {fault(first), fault(first)};
    __atomic_store_n(flag, 1, __ATOMIC_RELEASE);
    for (const event &each : lost)
      CHECK_THROWS(errc::kernel, each.wait());
    queue handled(gpus[1], [](const exception_list &all) { std::rethrow_exception(*all.begin()); });
    fault(handled);
    handled.wait();
    CHECK_THROWS(errc::kernel, handled.throw_asynchronous());
  }
}
