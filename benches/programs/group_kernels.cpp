// Kernels whose work-items cooperate: tiles, a tree, a scan and shuffles.
#include "group_kernels.hpp"
#include "device_array.hpp"

namespace {

void tiled_product(sycl::queue &queue) {
  const device_array<float> matrix(queue, n * n, small);
  device_array<float> square(queue, n * n);
  const float *a = matrix.data(), *b = matrix.data();
  float *c = square.data();
  measure("tiled-product", [&] {
    queue.submit([&](sycl::handler &h) {
      const sycl::local_accessor<float, 2> left({tile, tile}, h), right({tile, tile}, h);
      h.parallel_for(sycl::nd_range<2>({n, n}, {tile, tile}), [=](sycl::nd_item<2> item) {
        const size_t row = item.get_global_id(0), column = item.get_global_id(1);
        const size_t y = item.get_local_id(0), x = item.get_local_id(1);
        float sum = 0;
        for (size_t base = 0; base < n; base += tile) {
          left[y][x] = a[row * n + base + x];
          right[y][x] = b[(base + y) * n + column];
          sycl::group_barrier(item.get_group());
          for (size_t k = 0; k < tile; ++k)
            sum += left[y][k] * right[k][x];
          sycl::group_barrier(item.get_group());
        }
        c[row * n + column] = sum;
      });
    });
    queue.wait();
  });
  expect_square(square.read());
}

void tree_reduction(sycl::queue &queue, const int *in) {
  device_array<int> sums(queue, count / group_size);
  int *out = sums.data();
  measure("tree-reduction", [&] {
    queue.submit([&](sycl::handler &h) {
      const sycl::local_accessor<int> partial(group_size, h);
      h.parallel_for(sycl::nd_range<1>(count, group_size), [=](sycl::nd_item<1> item) {
        const size_t own = item.get_local_id(0);
        partial[own] = in[item.get_global_id(0)];
        for (size_t half = item.get_local_range(0) / 2; half > 0; half /= 2) {
          sycl::group_barrier(item.get_group());
          if (own < half)
            partial[own] += partial[own + half];
        }
        if (own == 0)
          out[item.get_group(0)] = partial[0];
      });
    });
    queue.wait();
  });
  expect_sums("tree-reduction", sums.read(), group_size);
}

void group_scan(sycl::queue &queue, const int *in) {
  device_array<int> scanned(queue, count);
  int *out = scanned.data();
  measure("group-scan", [&] {
    queue.parallel_for(sycl::nd_range<1>(count, group_size), [=](sycl::nd_item<1> item) {
      const size_t i = item.get_global_id(0);
      out[i] = sycl::inclusive_scan_over_group(item.get_group(), in[i], sycl::plus<int>());
    });
    queue.wait();
  });
  expect_scan(scanned.read());
}

void shuffles(sycl::queue &queue, const int *in) {
  constexpr unsigned width = 32;
  device_array<int> sums(queue, count / width);
  int *out = sums.data();
  measure("shuffles", [&] {
    queue.parallel_for(sycl::nd_range<1>(count, group_size),
                       [=](sycl::nd_item<1> item) [[sycl::reqd_sub_group_size(width)]] {
                         const sycl::sub_group lanes = item.get_sub_group();
                         int sum = in[item.get_global_id(0)];
                         for (unsigned mask = width / 2; mask > 0; mask /= 2)
                           sum += sycl::permute_group_by_xor(lanes, sum, mask);
                         if (lanes.leader())
                           out[item.get_global_id(0) / width] = sum;
                       });
    queue.wait();
  });
  expect_sums("shuffles", sums.read(), width);
}

} // namespace

int main() {
  sycl::queue queue{sycl::property::queue::in_order{}};
  const device_array<int> input(queue, count, small);
  tiled_product(queue);
  tree_reduction(queue, input.data());
  group_scan(queue, input.data());
  shuffles(queue, input.data());
}
