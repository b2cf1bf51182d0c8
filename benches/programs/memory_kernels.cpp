// Kernels whose time goes to memory: stencils, a sparse gather and a histogram.
#include "memory_kernels.hpp"
#include "device_array.hpp"

namespace {

void stencil_2d(sycl::queue &queue) {
  constexpr size_t n = side_2d;
  const device_array<float> input(queue, n * n, noise);
  device_array<float> output(queue, n * n);
  const float *in = input.data();
  float *out = output.data();
  measure("stencil-2d", [&] {
    queue.parallel_for(sycl::range<2>(n, n), [=](sycl::id<2> p) {
      const size_t y = p[0], x = p[1];
      if (x > 0 && y > 0 && x < n - 1 && y < n - 1)
        out[y * n + x] = smooth([in](size_t i) { return in[i]; }, y * n + x);
    });
    queue.wait();
  });
  expect_stencil_2d(output.read());
}

void stencil_3d(sycl::queue &queue) {
  constexpr size_t n = side_3d, plane = n * n;
  std::vector<float> input(n * plane), found(n * plane);
  for (size_t i = 0; i < input.size(); ++i)
    input[i] = noise(i);
  {
    sycl::buffer<float, 3> from(input.data(), {n, n, n}), to(found.data(), {n, n, n});
    measure("stencil-3d", [&] {
      queue.submit([&](sycl::handler &h) {
        const sycl::accessor in(from, h, sycl::read_only);
        const sycl::accessor out(to, h, sycl::write_only);
        h.parallel_for(sycl::range<3>(n - 2, n - 2, n - 2), [=](sycl::id<3> p) {
          const size_t z = p[0] + 1, y = p[1] + 1, x = p[2] + 1;
          out[z][y][x] = in[z][y][x - 1] + in[z][y][x + 1] + in[z][y - 1][x] + in[z][y + 1][x] +
                         in[z - 1][y][x] + in[z + 1][y][x] - 6 * in[z][y][x];
        });
      });
      queue.wait();
    });
  }
  expect_stencil_3d(found);
}

// A sparse matrix in compressed rows of 4 to 20 entries, times a vector.
void sparse_gather(sycl::queue &queue) {
  const std::vector<int> starts = sparse_row_starts();
  const device_array<int> row_starts(queue, rows + 1, [&](size_t row) { return starts[row]; });
  const device_array<int> columns(queue, starts[rows], column_of);
  const device_array<float> values(queue, starts[rows], noise), vector(queue, rows, noise);
  device_array<float> product(queue, rows);
  const int *start = row_starts.data(), *column = columns.data();
  const float *value = values.data(), *x = vector.data();
  float *y = product.data();
  measure("sparse-gather", [&] {
    queue.parallel_for(rows, [=](sycl::id<1> row) {
      float sum = 0;
      for (int entry = start[row]; entry < start[row + 1]; ++entry)
        sum += value[entry] * x[column[entry]];
      y[row] = sum;
    });
    queue.wait();
  });
  expect_sparse_product(starts, product.read());
}

template <sycl::memory_scope Scope, sycl::access::address_space Space>
using counter = sycl::atomic_ref<unsigned, sycl::memory_order::relaxed, Scope, Space>;

void histogram(sycl::queue &queue) {
  const device_array<unsigned char> samples(queue, sample_count, sample);
  device_array<unsigned> totals(queue, bins);
  const unsigned char *in = samples.data();
  unsigned *out = totals.data();
  using space = sycl::access::address_space;
  measure("histogram", [&] {
    queue.fill(out, 0U, bins);
    queue.submit([&](sycl::handler &h) {
      const sycl::local_accessor<unsigned> local(bins, h);
      h.parallel_for(sycl::nd_range<1>(sample_count / per_item, bins), [=](sycl::nd_item<1> item) {
        const size_t own = item.get_local_id(0), first = item.get_group(0) * bins * per_item;
        local[own] = 0;
        sycl::group_barrier(item.get_group());
        for (size_t k = 0; k < per_item; ++k)
          ++counter<sycl::memory_scope::work_group, space::local_space>(
              local[in[first + k * bins + own]]);
        sycl::group_barrier(item.get_group());
        counter<sycl::memory_scope::device, space::global_space>(out[own]) += local[own];
      });
    });
    queue.wait();
  });
  expect_histogram(totals.read());
}

} // namespace

int main() {
  sycl::queue queue{sycl::property::queue::in_order{}};
  stencil_2d(queue);
  stencil_3d(queue);
  sparse_gather(queue);
  histogram(queue);
}
