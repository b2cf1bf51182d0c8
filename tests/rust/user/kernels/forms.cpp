// Kernels that SYCL's headers wrap, or that need more of the runtime than memory.
#include <sycl/sycl.hpp>

using namespace sycl;
using ext::oneapi::experimental::device_global;

void statistics(queue &q, const int *values, size_t width, long *total, float *lowest) {
  q.parallel_for(range(1, 1), reduction(total, plus<>()), reduction(lowest, minimum<>()),
                 [=](id<2> i, auto &sum, auto &least) {
                   const int value = values[i[0] * width + i[1]];
                   sum += value;
                   least.combine(static_cast<float>(value));
                 });
}

void histogram(queue &q, int *counts) {
  q.parallel_for(nd_range<1>(1, 1), reduction(span<int, 3>(counts, 3), plus<>()),
                 [](nd_item<1> item, auto &bins) { bins[item.get_global_id(0) % 3] += 1; });
}

struct Modular {
  int modulus;
  int operator()(int a, int b) const { return a * b % modulus; }
};

void factorial(handler &h, buffer<int> &result) {
  h.parallel_for(range(1), reduction(result, h, 1, Modular{7}),
                 [](id<1> i, auto &product) { product.combine(static_cast<int>(i[0]) + 1); });
}

void farthest(queue &q, int *result) {
  const auto larger = [](int a, int b) { return a < b ? b : a; };
  q.parallel_for(range(1), reduction(result, larger),
                 [](id<1> i, auto &most) { most.combine(static_cast<int>(i[0])); });
}

struct Line {
  int slope, intercept;
};
constexpr specialization_id<Line> line(Line{1, 0});
constexpr specialization_id<int> place(5);

void evaluate(handler &h, int *out) {
  h.single_task([=](kernel_handler constants) {
    const Line chosen = constants.get_specialization_constant<line>();
    *out = chosen.slope * constants.get_specialization_constant<place>() + chosen.intercept;
  });
}

struct Reporter {
  float value;
  stream out;
};

void report(handler &h, Reporter reporter) {
  h.parallel_for(
      1, [=](id<1> i) { reporter.out << "item " << i[0] << " has " << reporter.value << endl; });
}

void rows(handler &h, int *out, int width) {
  h.parallel_for_work_group(range(1), [=](group<1> row) {
    const int start = static_cast<int>(row.get_group_id(0)) * width;
    row.parallel_for_work_item(range<1>(width), [&](h_item<1> item) {
      out[start + item.get_logical_local_id(0)] = start;
    });
  });
}

void tiles(handler &h, int *out) {
  h.parallel_for_work_group(range(1, 1), range(1, 1), [=](group<2> tile) {
    tile.parallel_for_work_item([&](h_item<2> item) {
      out[item.get_global().get_linear_id()] = static_cast<int>(tile.get_group_linear_id());
    });
  });
}

void mark(handler &h, int *extra) {
  h.parallel_for(range(1, 1), id(0, 0), [=](id<2> i) { extra[i[0] * 3 + i[1]] += 1; });
}

void number(handler &h, int *out) {
  h.parallel_for(nd_range<1>(1, 1, 1), [=](nd_item<1> item) {
    out[item.get_global_id(0)] = static_cast<int>(item.get_local_id(0)) + 1;
  });
}

void magnify(handler &h, sampled_image_accessor<float4, 2> from,
             unsampled_image_accessor<int4, 2, access_mode::write> to) {
  h.parallel_for(1, [=](id<1> i) {
    const int x = static_cast<int>(i[0]);
    const float4 color = from.read(float2(0.5F + 0.5F * static_cast<float>(x), 1.5F));
    to.write(int2(x, 0), color.convert<int>());
  });
}

struct Tariff {
  short flat : 5, rate : 7;
  double weight;
};
device_global<int> callCount(10);
const device_global<Tariff[3]> tariffs(Tariff{1, 2, 0.5}, Tariff{-3, 4, 2});
device_global<const void *> self_address(&self_address);

void count(queue &q, int *out) {
  q.single_task([=] {
    const Tariff &tariff = tariffs[1];
    *out = static_cast<int>(++callCount.get() * tariff.weight) + tariff.flat + tariffs[2].rate;
  });
}

void peek(queue &q, int *out) {
  q.single_task([=] { *out = callCount; });
}

void locate(queue &q, bool *out) {
  q.single_task([=] { *out = self_address.get() != nullptr; });
}
