// Kernels that a GPU has special instructions or memory for.
#include "special_kernels.hpp"
#include "device_array.hpp"

namespace {

void sub_group_sum(sycl::queue &queue, const int *in) {
  constexpr unsigned width = 32;
  device_array<int> sums(queue, count / width);
  int *out = sums.data();
  measure("sub-group-sum", [&] {
    queue.parallel_for(sycl::nd_range<1>(count, group_size),
                       [=](sycl::nd_item<1> item) [[sycl::reqd_sub_group_size(width)]] {
                         const sycl::sub_group lanes = item.get_sub_group();
                         const size_t i = item.get_global_id(0);
                         const int sum = sycl::reduce_over_group(lanes, in[i], sycl::plus<int>());
                         if (lanes.leader())
                           out[i / width] = sum;
                       });
    queue.wait();
  });
  expect_sums("sub-group-sum", sums.read(), width);
}

void hierarchical(sycl::queue &queue, const int *in) {
  device_array<int> reversed(queue, count);
  int *out = reversed.data();
  measure("hierarchical", [&] {
    queue.submit([&](sycl::handler &h) {
      const sycl::range<1> groups(count / group_size), items(group_size);
      h.parallel_for_work_group(groups, items, [=](sycl::group<1> group) {
        int staged[group_size];
        group.parallel_for_work_item([&](sycl::h_item<1> item) {
          staged[item.get_local_id(0)] = in[item.get_global_id(0)];
        });
        group.parallel_for_work_item([&](sycl::h_item<1> item) {
          out[item.get_global_id(0)] = staged[group_size - 1 - item.get_local_id(0)];
        });
      });
    });
    queue.wait();
  });
  expect_reversed(reversed.read());
}

void reduction_2d(sycl::queue &queue) {
  const device_array<double> table(queue, count, small);
  device_array<double> total(queue, 1);
  const double *in = table.data();
  const size_t width = columns;
  measure("reduction-2d", [&] {
    const auto sum = sycl::reduction(total.data(), sycl::plus<double>(),
                                     sycl::property::reduction::initialize_to_identity{});
    queue.parallel_for(sycl::range<2>(count / width, width), sum,
                       [=](sycl::id<2> p, auto &partial) { partial += in[p[0] * width + p[1]]; });
    queue.wait();
  });
  expect_table_sum(total.read()[0]);
}

void span_reduction(sycl::queue &queue, const int *in) {
  device_array<int> totals(queue, bins);
  measure("span-reduction", [&] {
    const auto sums = sycl::reduction(sycl::span<int, bins>(totals.data(), bins), sycl::plus<int>(),
                                      sycl::property::reduction::initialize_to_identity{});
    queue.parallel_for(sycl::range<1>(count), sums,
                       [=](sycl::id<1> i, auto &partial) { ++partial[in[i]]; });
    queue.wait();
  });
  expect_bins(totals.read());
}

void two_outputs(sycl::queue &queue, const int *in) {
  device_array<int> sums(queue, count), products(queue, count);
  int *sum = sums.data(), *product = products.data();
  measure("restrict", [&] {
    queue.parallel_for(count, [=](sycl::id<1> i) [[intel::kernel_args_restrict]] {
      sum[i] = in[i] + in[i + 1];
      product[i] = in[i] * in[i + 1];
    });
    queue.wait();
  });
  expect_two_outputs(sums.read(), products.read());
}

void n_body_rsqrt(sycl::queue &queue) {
  device_array<Body> bodies(queue, body_count, body), forces(queue, body_count);
  const Body *in = bodies.data();
  Body *out = forces.data();
  measure("n-body-rsqrt", [&] {
    queue.parallel_for(body_count, [=](sycl::id<1> i) {
      out[i] = pull(in[i], in, [](float square) { return sycl::rsqrt(square); });
    });
    queue.wait();
  });
  expect_forces(bodies.read(), forces.read());
}

void native_maths(sycl::queue &queue) {
  const device_array<float> inputs(queue, maths_count, maths_input);
  device_array<float> outputs(queue, maths_count);
  const float *in = inputs.data();
  float *out = outputs.data();
  measure("native-maths", [&] {
    queue.parallel_for(maths_count, [=](sycl::id<1> i) {
      namespace native = sycl::native;
      const float x = in[i];
      out[i] = native::exp(-x) * native::sin(x) + native::log(x) * native::cos(2 * x) +
               native::divide(native::sqrt(x), x + 1);
    });
    queue.wait();
  });
  expect_function("native-maths", outputs.read(), native_formula);
}

void half_fma(sycl::queue &queue) {
  const auto pair = [](size_t i) { return sycl::half2(sycl::half(i % 32)); };
  const device_array<sycl::half2> first(queue, count, pair), second(queue, count, pair);
  device_array<sycl::half2> sums(queue, count, pair);
  const sycl::half2 *a = first.data(), *b = second.data();
  sycl::half2 *out = sums.data();
  measure("half2-fma", [&] {
    queue.parallel_for(count, [=](sycl::id<1> i) { out[i] = sycl::fma(a[i], b[i], a[i]); }).wait();
  });
  const std::vector<sycl::half2> &found = sums.read();
  for (size_t i = 0; i < count; ++i)
    expect_near("half2-fma", found[i][i % 2], static_cast<double>(i % 32 * (i % 32 + 1)));
}

} // namespace

int main() {
  sycl::queue queue{sycl::property::queue::in_order{}};
  const device_array<int> input(queue, count + 1, small);
  sub_group_sum(queue, input.data());
  hierarchical(queue, input.data());
  reduction_2d(queue);
  span_reduction(queue, input.data());
  two_outputs(queue, input.data());
  n_body_rsqrt(queue);
  native_maths(queue);
  half_fma(queue);
}
