// Streams, events and memory that are shared with calls of a GPU's own driver. No kernel runs, so
// the stub HIP runtime can run this too.
#include "latch.hpp"

#include "check.hpp"

#include <dlfcn.h>

using namespace sycl;

namespace {

// The two drivers' functions take the same arguments.
template <backend B> struct driver {
  static constexpr bool is_cuda = B == backend::ext_oneapi_cuda;
  using stream = backend_return_t<B, queue>;

  template <class... Args> static void call(const char *cuda, const char *hip, Args... args) {
    void *library = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    for (char release = '5'; !is_cuda && release <= '9' && (release == '5' || !library); ++release)
      library = dlopen((std::string("libamdhip64.so.") + release).c_str(), RTLD_LAZY | RTLD_NOLOAD);
    void *const function = library ? dlsym(library, is_cuda ? cuda : hip) : nullptr;
    CHECK(function);
    CHECK_EQ(reinterpret_cast<int (*)(Args...)>(function)(args...), 0);
  }

  template <class Memory> static void set(Memory to, int value, std::size_t count, stream on) {
    call("cuMemsetD32Async", "hipMemsetD32Async", to, value, count, on);
  }
};

int read(queue &q, const int *memory, const std::vector<event> &after = {}) {
  int value = 0;
  q.copy(memory, &value, 1, after).wait();
  return value;
}

template <backend B> void handles_lead_back(queue &q) {
  for (const device &each : q.get_device().get_platform().get_devices())
    CHECK(make_device<B>(get_native<B>(each)) == each);
  const platform own = q.get_device().get_platform();
  CHECK(make_platform<B>(get_native<B>(own)) == own);
  CHECK_THROWS(errc::invalid, make_device<B>(1000));
  if constexpr (driver<B>::is_cuda) {
    const context narrow(own.get_devices().back());
    CHECK(make_context<B>(get_native<B>(narrow)).get_devices() == narrow.get_devices());
    CHECK_THROWS(errc::invalid, make_context<B>(nullptr));
  }
}

template <backend B> void an_in_order_queue_shares_its_stream(const device &where, int *memory) {
  queue q(where, property::queue::in_order());
  const auto stream = get_native<B>(q);
  // So large a copy would otherwise reach the stream after the driver's fill.
  const std::vector<int> ones(1 << 19, 1);
  int *const large = malloc_host<int>(ones.size(), q), *const on_device =
                                                           malloc_device<int>(ones.size(), q);
  q.copy(ones.data(), on_device, ones.size());
  driver<B>::set(on_device, 2, 1, stream);
  CHECK_EQ(read(q, on_device), 2);
  driver<B>::set(large, 3, ones.size(), stream);
  q.wait();
  CHECK_EQ(large[ones.size() - 1], 3);
  driver<B>::set(memory, 4, 1, stream);
  queue other(where);
  CHECK_EQ(read(other, memory, {q.ext_oneapi_submit_barrier()}), 4);
  free(large, q);
  free(on_device, q);
}

template <backend B> void the_programs_streams_and_events_are_adopted(queue &q, int *memory) {
  typename driver<B>::stream stream = nullptr;
  backend_return_t<B, event> marker = nullptr;
  driver<B>::call("cuStreamCreate", "hipStreamCreateWithFlags", &stream, 1U);
  driver<B>::call("cuEventCreate", "hipEventCreateWithFlags", &marker, 0U);
  driver<B>::call("cuStreamWaitEvent", "hipStreamWaitEvent", stream,
                  get_native<B>(q.fill(memory, 5, 2)), 0U);
  driver<B>::set(memory + 1, 6, 1, stream);
  driver<B>::call("cuEventRecord", "hipEventRecord", marker, stream);
  const event adopted = make_event<B>(marker, q.get_context());
  CHECK(read(q, memory + 1, {adopted}) == 6 && is_complete(adopted));
  {
    queue over = make_queue<B>(stream, q.get_context());
    CHECK(over.get_device() == q.get_device() && get_native<B>(over) == stream);
    CHECK_EQ(read(over, memory), 5);
    over.fill(memory, 7, 1);
  }
  const std::vector<device> all = q.get_context().get_devices();
  if (all.size() > 1)
    CHECK_THROWS(errc::invalid, make_queue<B>(stream, context(all[all[0] == q.get_device()])));
  driver<B>::call("cuStreamDestroy_v2", "hipStreamDestroy", stream);
  driver<B>::call("cuEventDestroy_v2", "hipEventDestroy", marker);
  CHECK_EQ(read(q, memory), 7);
}

template <backend B> void tasks_reach_buffers_on_the_device(queue &q) {
  std::vector<int> values = {1, 1, 1, 1};
  int seen = 0;
  {
    buffer data(values);
    buffer<int> on_host(1), unbound(1);
    on_host.get_host_access()[0] = 8;
    q.submit([&](handler &h) {
      h.ext_codeplay_enqueue_native_command([all = accessor(data, h)](interop_handle native) {
        driver<B>::set(native.get_native_mem<B>(all), 2, 3, native.get_native_queue<B>());
      });
    });
    q.submit([&](handler &h) {
      const accessor all(data, h);
      const accessor here(on_host, h, read_only_host_task);
      h.host_task([&, all, here, stray = accessor(unbound)](interop_handle native) {
        seen = here[0];
        CHECK_EQ(native.get_native_device<B>(), get_native<B>(q.get_device()));
        CHECK_THROWS(errc::invalid, native.get_native_mem<B>(stray));
        CHECK_THROWS(errc::backend_mismatch, native.get_native_mem<backend::ext_olsycl_cpu>(all));
        driver<B>::set(native.get_native_mem<B>(all), 3, 1, native.get_native_queue<B>());
        driver<B>::call("cuStreamSynchronize", "hipStreamSynchronize",
                        native.get_native_queue<B>());
      });
    });
    q.wait();
  }
  CHECK(values == std::vector{3, 2, 2, 1} && seen == 8);
}

template <backend B>
void native_commands_are_held_replayed_and_caught(const device &where, int *memory) {
  queue q(where, [](const exception_list &all) { std::rethrow_exception(*all.begin()); });
  const auto set = [=](handler &h) {
    h.ext_codeplay_enqueue_native_command(
        [=](interop_handle native) { driver<B>::set(memory, 9, 1, native.get_native_queue<B>()); });
  };
  latch early;
  const event cleared = q.fill(memory, 0, 2, early.block(q));
  const event done = q.submit([&](handler &h) {
    h.depends_on(cleared);
    set(h);
  });
  CHECK(!is_complete(done));
  early.open();
  CHECK_EQ(read(q, memory, {done}), 9);

  namespace graphs = ext::oneapi::experimental;
  graphs::command_graph graph(q);
  const graphs::node native = graph.add(set);
  CHECK_EQ(native.get_type(), graphs::node_type::native_command);
  graph.make_edge(graph.add([=](handler &h) { h.fill(memory, 0, 2); }), native);
  graph.make_edge(native, graph.add([=](handler &h) { h.copy(memory, memory + 1, 1); }));
  CHECK_EQ(read(q, memory + 1, {q.ext_oneapi_graph(graph.finalize())}), 9);

  q.submit([](handler &h) {
    h.ext_codeplay_enqueue_native_command([](interop_handle) { throw exception(errc::event); });
  });
  CHECK_THROWS(errc::event, q.wait_and_throw());
}

// As libraries do, the command holds a copy of its queue, and asks that for the stream.
template <backend B> void a_native_command_asks_its_queue(queue q, int *memory) {
  const event cleared = q.fill(memory, 0, 1);
  const event done = q.submit([&](handler &h) {
    h.depends_on(cleared);
    h.ext_codeplay_enqueue_native_command([=](interop_handle native) {
      CHECK(get_native<B>(q) == native.get_native_queue<B>());
      driver<B>::set(memory, 10, 1, get_native<B>(q));
    });
  });
  q = queue(q.get_device());
  CHECK_EQ(read(q, memory, {done}), 10);
}

template <backend B> void on_gpu(queue &q) {
  int *const memory = malloc_device<int>(2, q);
  handles_lead_back<B>(q);
  an_in_order_queue_shares_its_stream<B>(q.get_device(), memory);
  the_programs_streams_and_events_are_adopted<B>(q, memory);
  tasks_reach_buffers_on_the_device<B>(q);
  native_commands_are_held_replayed_and_caught<B>(q.get_device(), memory);
  a_native_command_asks_its_queue<B>(queue(q.get_device()), memory);
  a_native_command_asks_its_queue<B>(queue(q.get_device(), property::queue::in_order()), memory);
  free(memory, q);
}

void a_task_on_the_cpu_reaches_memory_in_place(queue &q) {
  int values[4] = {};
  buffer data(values, range(4));
  q.submit([&](handler &h) {
    h.ext_codeplay_enqueue_native_command(
        [&, part = accessor(data, h, 2, 1)](interop_handle native) {
          int *const start = native.get_native_mem<backend::ext_olsycl_cpu>(part);
          CHECK(start == values && start + 1 == &part[0]);
          CHECK_THROWS(errc::backend_mismatch, native.get_native_queue<backend::ext_oneapi_cuda>());
          start[1] = 5;
        });
  });
  CHECK_EQ(data.get_host_access()[1], 5);
  CHECK_THROWS(errc::backend_mismatch, get_native<backend::ext_oneapi_hip>(q));
}

} // namespace

int main() {
  queue q;
  if (q.get_backend() == backend::ext_oneapi_cuda)
    on_gpu<backend::ext_oneapi_cuda>(q);
  else if (q.get_backend() == backend::ext_oneapi_hip)
    on_gpu<backend::ext_oneapi_hip>(q);
  else
    a_task_on_the_cpu_reaches_memory_in_place(q);
}
