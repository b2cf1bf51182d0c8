// Stored as features.o and finished.o. It passes each kind of record and callback to the runtime,
// and its kernels have each kind of capture, so that a change to any of them shows.
#include "check.hpp"
#include <sycl/sycl.hpp>

using namespace sycl;

SYCL_EXTERNAL int twice(int value) { return 2 * value; }

enum class Sign : short { minus = -1, plus = 1 };

struct Settings {
  Sign sign;
  unsigned low : 3, high : 9;
  union {
    float real;
    int whole;
  };
  int weights[2];
};

constexpr specialization_id<int> gain(3);

static void captures_and_memory(queue &q) {
  int *const in = malloc_device<int>(6, q), *const out = malloc_shared<int>(6, q);
  CHECK(get_pointer_type(in, q.get_context()) == usm::alloc::device);
  Settings settings{Sign::minus, 5, 300, {}, {10, 100}};
  settings.whole = 1000;
  const event filled = q.fill(in, 7, 6);
  const event done = q.parallel_for<class Captures>(
      range(2, 3), filled, [settings, in = static_cast<const int *>(in), out](item<2> it) {
        out[it.get_linear_id()] = static_cast<int>(settings.sign) * twice(in[it.get_linear_id()]) +
                                  settings.weights[it[0]] + settings.whole + settings.low +
                                  settings.high;
      });
  int last = 0;
  q.memcpy(&last, out + 5, sizeof last, done).wait();
  CHECK_EQ(last, 1391);
  CHECK(done.get_info<info::event::command_execution_status>() ==
        info::event_command_status::complete);
  CHECK(done.get_profiling_info<info::event_profiling::command_end>() >=
        done.get_profiling_info<info::event_profiling::command_submit>());
  free(in, q);
  free(out, q);
}

static void buffers_and_groups(queue &q) {
  std::array<int, 8> values{0, 1, 2, 3, 4, 5, 6, 7};
  int sum = 0, corner = 0;
  {
    buffer all(values);
    buffer<int> whole(all, 0, 8), total(&sum, 1);
    q.submit([&](handler &h) {
      const accessor part(whole, h, range(4), id(4));
      const local_accessor<int> tile(2, h);
      h.parallel_for<class Swap>(nd_range<1>(4, 2), [=](nd_item<1> it) {
        tile[it.get_local_id()] = part[it.get_global_id()];
        it.barrier();
        part[it.get_global_id()] = tile[1 - it.get_local_id(0)];
      });
    });
    q.submit([&](handler &h) {
      h.host_task([a = accessor(all, h, read_write_host_task)] { a[0] = 100; });
    });
    accessor placeholder(all, read_only);
    q.submit([&](handler &h) {
      h.require(placeholder);
      h.parallel_for<class Sum>(8, reduction(total, h, plus<>()),
                                [=](id<1> i, auto &part) { part += placeholder[i]; });
    });
    q.submit([&](handler &h) {
       h.copy(accessor(all, h, range(1), id(7), read_only), &corner);
     }).wait();
    CHECK_EQ(host_accessor(all, read_only)[4], 5);
  }
  CHECK(values == std::array{100, 1, 2, 3, 5, 4, 7, 6} && sum == 128 && corner == 6);
}

static void constants_bundles_and_graphs(queue &q) {
  int *const out = malloc_shared<int>(1, q);
  *out = 1;
  auto input = get_kernel_bundle<bundle_state::input>(q.get_context());
  input.set_specialization_constant<gain>(5);
  const auto bundle = build(input);
  const auto multiply = [&](handler &h) {
    h.single_task<class Multiply>(
        [=](kernel_handler k) { *out *= k.get_specialization_constant<gain>(); });
  };
  q.submit([&](handler &h) { h.use_kernel_bundle(bundle), multiply(h); }).wait();

  ext::oneapi::experimental::command_graph graph(q);
  graph.begin_recording(q);
  q.submit([&](handler &h) { h.set_specialization_constant<gain>(7), multiply(h); });
  graph.end_recording();
  q.ext_oneapi_graph(graph.finalize()).wait();
  CHECK_EQ(*out, 35);
  free(out, q);
}

static void images(queue &q) {
  const float4 row[] = {float4(8), float4(16)};
  constexpr image_format format = image_format::r32g32b32a32_sfloat;
  const image_sampler blend{addressing_mode::clamp_to_edge,
                            coordinate_normalization_mode::unnormalized, filtering_mode::linear};
  float4 pixel(0);
  {
    sampled_image<1> from(row, format, blend, 2);
    unsampled_image<1> to(&pixel, format, 1);
    q.submit([&](handler &h) {
      const sampled_image_accessor<float4, 1> in(from, h);
      const unsampled_image_accessor<float4, 1, access_mode::write> out(to, h);
      h.single_task<class Blend>([=] { out.write(0, in.read(1.0F)); });
    });
  }
  CHECK_EQ(pixel.r(), 12);
}

static ext::oneapi::experimental::device_global<int> total{100};

static void globals_offsets_and_kernel_objects(queue &q) {
  const auto add = [factor = 1](nd_item<1> it) {
    const int sum =
        reduce_over_group(it.get_sub_group(), static_cast<int>(it.get_global_id(0)), plus<>());
    if (it.get_sub_group().leader())
      atomic_ref<int, memory_order::relaxed, memory_scope::device>(total) += factor * sum;
  };
  const event added = q.parallel_for<class Add>(nd_range<1>(4, 4, 10), add);
  const auto bundle = get_kernel_bundle<Add, bundle_state::executable>(q.get_context());
  const event again = q.submit([&](handler &h) {
    h.depends_on(added);
    h.set_args(10);
    h.parallel_for(nd_range<1>(2, 2), bundle.get_kernel<Add>());
  });
  CHECK(again.get_wait_list().size() <= 1);
  int result = 0;
  q.memcpy(&result, total, sizeof result, 0, q.ext_oneapi_submit_barrier()).wait();
  CHECK_EQ(result, 156);
}

static void explicit_graphs_and_interop(queue &q) {
  namespace graphs = ext::oneapi::experimental;
  int *const out = malloc_shared<int>(1, q);
  graphs::command_graph graph(q);
  const graphs::node host = graph.add([=](handler &h) { h.host_task([=] { *out += 2; }); });
  graph.make_edge(graph.add([=](handler &h) { h.fill(out, 40, 1); }), host);
  q.ext_oneapi_graph(graph.finalize()).wait();
  CHECK(*out == 42 && host.get_type() == graphs::node_type::host_task);

  buffer<int> data(out, 1);
  q.submit([&](handler &h) {
    h.host_task([all = accessor(data, h)](interop_handle native) {
      *native.get_native_mem<backend::ext_olsycl_cpu>(all) = 7;
    });
  });
  CHECK_EQ(host_accessor(data)[0], 7);
  data = buffer<int>(1);
  free(out, q);
}

int main() {
  int handled = 0;
  queue q([&](const exception_list &errors) { handled += errors.size(); },
          {property::queue::enable_profiling()});
  CHECK(q.get_device().is_cpu() && q.get_device().has(aspect::fp64));
  captures_and_memory(q);
  buffers_and_groups(q);
  constants_bundles_and_graphs(q);
  images(q);
  globals_offsets_and_kernel_objects(q);
  explicit_graphs_and_interop(q);
  CHECK_THROWS(errc::invalid, q.memset(nullptr, 0, 1));
  q.submit([](handler &h) { h.host_task([] { throw std::runtime_error("late"); }); });
  q.submit([](handler &h) {
    const stream text(64, 64, h);
    h.single_task<class Print>(
        [=] { text << "stream: " << 255 << ' ' << hex << 255u << ' ' << 1.5f << endl; });
  });
  q.wait_and_throw();
  CHECK_EQ(handled, 1);
  std::puts("all features work");
}
