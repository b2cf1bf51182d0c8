// A buffer is aligned for each type that it is used as, wherever the program's memory is.
#include "check.hpp"
#include "latch.hpp"

#include <numeric>

using namespace sycl;

namespace {

struct alignas(512) page {
  float values[128];
};

template <class T> bool is_aligned(const T *pointer) {
  // The compiler would take the answer from the type.
  const volatile auto address = reinterpret_cast<std::uintptr_t>(pointer);
  return address % alignof(T) == 0;
}

// 256 floats that count from 0, and are aligned for nothing wider than a float4.
struct memory {
  memory() { std::iota(data, data + 256, 0.0F); }
  alignas(512) float before[4] = {};
  float data[256];
};

// Adds 1 to each float, or 1000 if the buffer is not aligned.
template <class T> event increment(queue &q, buffer<T> b, const event &after = {}) {
  return q.submit([&](handler &h) {
    h.depends_on(after);
    h.parallel_for(b.size(), [all = accessor(b, h)](id<1> i) {
      auto *const floats = reinterpret_cast<float *>(&all[i]);
      for (std::size_t k = 0; k * sizeof(float) < sizeof(T); ++k)
        floats[k] += is_aligned(&all[i]) ? 1 : 1000;
    });
  });
}

template <class T> event expect_first(queue &q, buffer<T> b, float value, const event &after = {}) {
  return q.submit([&](handler &h) {
    h.depends_on(after);
    h.host_task([value, all = accessor(b, h, read_only_host_task)] {
      CHECK(is_aligned(&all[0]) && *reinterpret_cast<const float *>(&all[0]) == value);
    });
  });
}

void types_take_turns(queue &q) {
  memory m;
  {
    buffer floats(m.data, range(256), {property::buffer::use_host_ptr()});
    const auto fours = floats.reinterpret<float4>();
    CHECK(host_accessor(floats).get_pointer() == m.data);
    latch start;
    increment(q, fours, start.block(q));
    expect_first(q, floats, 1);
    auto eights = floats.reinterpret<float8>();
    increment(q, eights);
    expect_first(q, eights, 2);
    increment(q, floats);
    increment(q, floats.reinterpret<page>());
    start.open();
    CHECK(is_aligned(host_accessor(eights).get_pointer()));
    q.update_host(accessor(eights, read_only)).wait();
    CHECK_EQ(m.data[255], 259);
    host_accessor{eights}[1][1] = -1;
  }
  CHECK(m.data[9] == -1 && m.data[10] == 14);
}

void earlier_users_keep_their_memory(queue &q) {
  memory m;
  buffer floats(m.data, range(256));
  latch start;
  expect_first(q, floats, 0, start.block(q));
  auto eights = floats.reinterpret<float8>();
  expect_first(q, eights, 0).wait();
  start.open();
  q.wait();

  buffer others(m.data, range(256));
  const host_accessor first(others);
  others.reinterpret<float8>();
  const host_accessor second(others);
  first[3] = 7;
  CHECK_EQ(second[3], 7);
}

void other_sources(queue &q) {
  memory m;
  auto constant = buffer(static_cast<const float *>(m.data), range(256)).reinterpret<float16>();
  expect_first(q, constant, 0, {});
  expect_first(q, constant, 1, increment(q, constant)).wait();
  CHECK_EQ(m.data[0], 0);
  increment(q, buffer(reinterpret_cast<float8 *>(m.data), range(32)));
  CHECK_EQ(m.data[0], 1);

  std::mutex mutex;
  buffer guarded(m.data, range(256), {property::buffer::use_mutex(mutex)});
  for (const float value : {10.0F, 20.0F}) {
    std::unique_lock held(mutex);
    const event done = increment(q, guarded.reinterpret<float8>());
    m.data[0] = value;
    held.unlock();
    done.wait();
    held.lock();
    CHECK_EQ(m.data[0], value + 1);
  }
}

void sub_buffers_start_anywhere_on_the_host(queue &q) {
  memory m;
  buffer whole(m.data, range(256));
  for (std::size_t start = 1; start < 9; ++start) {
    auto part = buffer<float>(whole, start, 16).reinterpret<float8>();
    increment(q, whole);
    expect_first(q, part, 2 * start);
    CHECK(is_aligned(host_accessor(part).get_pointer()));
    CHECK_THROWS(errc::invalid, increment(q, part));
    const accessor placeholder(part);
    CHECK_THROWS(errc::invalid, q.submit([&](handler &h) { h.require(placeholder); }));
  }
}

void sub_buffers_on_a_device(queue &q) {
  const std::size_t step = q.get_device().get_info<info::device::mem_base_addr_align>() / 32;
  memory m;
  {
    buffer whole(m.data, range(256));
    auto part = buffer<float>(whole, step, 128).reinterpret<page>();
    increment(q, part);
    q.submit([&](handler &h) {
      h.single_task([step, all = accessor(whole, h), wide = accessor(part, h)] {
        all[step + 1] = 0;
        wide[0].values[1] += 1;
      });
    });
    auto clashing = buffer<float>(whole, 2 * step, 128).reinterpret<page>();
    CHECK_THROWS(errc::invalid, q.submit([&](handler &h) {
      h.copy(accessor(part, h, read_only), accessor(clashing, h));
    }));
  }
  CHECK(m.data[step] == step + 1 && m.data[step + 1] == 1 && m.data[step + 128] == step + 128);
}

void graphs_move_the_data_between_commands(queue &q) {
  namespace graphs = ext::oneapi::experimental;
  memory m;
  buffer floats(m.data, range(256));
  floats.set_write_back(false);
  graphs::command_graph graph(q, graphs::property::graph::assume_buffer_outlives_graph());
  graph.begin_recording(q);
  increment(q, floats);
  increment(q, floats.reinterpret<page>());
  graph.end_recording();
  const auto executable = graph.finalize();
  q.ext_oneapi_graph(executable);
  q.ext_oneapi_graph(executable);
  CHECK(host_accessor(floats)[5] == 9 && m.data[5] == 5);
}

// A GPU's buffers allow this, so kernels do it.
void kernels_cast_pointers(queue &q) {
  memory m;
  {
    buffer floats(m.data, range(256));
    q.submit([&](handler &h) {
      h.parallel_for(13, [all = accessor(floats, h)](id<1> i) {
        auto *const eights = reinterpret_cast<float8 *>(&all[0]);
        eights[i] = eights[i + 16] + 1;
      });
    });
    q.submit([&](handler &h) {
      h.single_task([all = accessor(floats, h)] {
        auto *const pages = reinterpret_cast<page *>(&all[0]);
        pages[1] = pages[0];
      });
    });
  }
  CHECK(m.data[103] == 232 && m.data[128] == 129);
}

} // namespace

int main() {
  queue q;
  types_take_turns(q);
  earlier_users_keep_their_memory(q);
  other_sources(q);
  kernels_cast_pointers(q);
  sub_buffers_start_anywhere_on_the_host(q);
  sub_buffers_on_a_device(q);
  graphs_move_the_data_between_commands(q);
}
