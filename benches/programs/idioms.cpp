// The idioms as people write them for a GPU.
#include "idioms.hpp"

#include <sycl/sycl.hpp>

namespace {

constexpr int group_size = 256;

sycl::queue &queue() {
  static sycl::queue shared{sycl::property::queue::in_order{}};
  return shared;
}

sycl::nd_range<1> covering(int n) {
  return {static_cast<size_t>(n + group_size - 1) / group_size * group_size, group_size};
}

// Runs `body` for each index below `n`, in whole groups.
template <class Body> sycl::event for_each(int n, Body body) {
  return queue().parallel_for(covering(n), [=](sycl::nd_item<1> item) {
    const int i = item.get_global_id(0);
    if (i < n)
      body(i);
  });
}

sycl::nd_range<2> tiles(int n) { return {sycl::range<2>(n, n), sycl::range<2>(16, 16)}; }

using counter = sycl::atomic_ref<unsigned, sycl::memory_order::relaxed, sycl::memory_scope::device>;

} // namespace

void *allocate(size_t bytes) { return sycl::malloc_shared(bytes, queue()); }
void release(void *memory) { sycl::free(memory, queue()); }

void index_division(const float *in, float *out, int planes, int height, int width) {
  for_each(planes * height * width, [=](int i) {
    const int x = i % width, y = i / width % height, plane = i / width / height;
    const int from = (plane * 2 * height + y) * width + x;
    out[i] = in[from] * in[from + height * width];
  }).wait();
}

void brightness(const pixel *in, float *out, int n) {
  const auto *pixels = reinterpret_cast<const sycl::uchar4 *>(in);
  for_each(n, [=](int i) {
    const sycl::uchar4 p = pixels[i];
    out[i] = (0.3f * p.x() + 0.6f * p.y() + 0.1f * p.z()) * p.w();
  }).wait();
}

void rotate_points(const point *in, point *out, int n) {
  const auto *from = reinterpret_cast<const sycl::float4 *>(in);
  auto *to = reinterpret_cast<sycl::float4 *>(out);
  for_each(n, [=](int i) {
    const sycl::float4 p = from[i];
    to[i] = p + 2.0f * sycl::float4(p.y(), p.z(), p.w(), p.x());
  }).wait();
}

void n_body(const float *x, const float *y, const float *z, float *pull, int n) {
  for_each(n, [=](int i) {
    float sum = 0;
    for (int j = 0; j < n; ++j) {
      const float dx = x[j] - x[i], dy = y[j] - y[i], dz = z[j] - z[i];
      const float inverse = sycl::rsqrt(dx * dx + dy * dy + dz * dz + softening);
      sum += (dx + dy + dz) * inverse * inverse * inverse;
    }
    pull[i] = sum;
  }).wait();
}

void atomic_count(const float *in, unsigned *count, int n) {
  queue().fill(count, 0U, 1);
  for_each(n, [=](int i) {
    if (in[i] > 7)
      counter(*count).fetch_add(1);
  }).wait();
}

void atomic_histogram(const float *in, unsigned *counts, int n) {
  queue().fill(counts, 0U, levels);
  for_each(n, [=](int i) { counter(counts[static_cast<int>(in[i])]).fetch_add(1); }).wait();
}

void column_major(const float *a, const float *b, float *out, int n) {
  queue().parallel_for(sycl::range<2>(n, n), [=](sycl::id<2> p) {
    const size_t i = p[1] * n + p[0];
    out[i] = 2 * a[i] + b[i];
  });
  queue().wait();
}

void grid_stride(const float *a, const float *b, float *out, int n) {
  queue().parallel_for(covering(64 * group_size), [=](sycl::nd_item<1> item) {
    for (int i = item.get_global_id(0); i < n; i += item.get_global_range(0))
      out[i] = 2 * a[i] + b[i];
  });
  queue().wait();
}

void row_sums(const float *matrix, float *out, int n) {
  queue().submit([&](sycl::handler &h) {
    const sycl::local_accessor<float> partial(group_size, h);
    h.parallel_for(covering(n * group_size), [=](sycl::nd_item<1> item) {
      const int row = item.get_group(0), own = item.get_local_id(0);
      float sum = 0;
      for (int k = own; k < n; k += item.get_local_range(0))
        sum += matrix[row * n + k];
      partial[own] = sum;
      for (int half = group_size / 2; half > 0; half /= 2) {
        sycl::group_barrier(item.get_group());
        if (own < half)
          partial[own] += partial[own + half];
      }
      if (own == 0)
        out[row] = partial[0];
    });
  });
  queue().wait();
}

void matrix_vector(const float *matrix, const float *vector, float *out, int n) {
  for_each(n, [=](int row) {
    float sum = 0;
    for (int k = 0; k < n; ++k)
      sum += matrix[row * n + k] * vector[k];
    out[row] = sum;
  }).wait();
}

void matrix_product(const float *a, const float *b, float *out, int n) {
  queue().parallel_for(tiles(n), [=](sycl::nd_item<2> item) {
    const int row = item.get_global_id(0), column = item.get_global_id(1);
    float sum = 0;
    for (int k = 0; k < n; ++k)
      sum += a[row * n + k] * b[k * n + column];
    out[row * n + column] = sum;
  });
  queue().wait();
}

void clamped_blur(const float *in, float *out, int n) {
  queue().parallel_for(tiles(n), [=](sycl::nd_item<2> item) {
    const int y = item.get_global_id(0), x = item.get_global_id(1);
    float sum = 0;
    for (int dy = -1; dy <= 1; ++dy)
      for (int dx = -1; dx <= 1; ++dx)
        sum += in[sycl::clamp(y + dy, 0, n - 1) * n + sycl::clamp(x + dx, 0, n - 1)];
    out[y * n + x] = sum * (1.0f / 9);
  });
  queue().wait();
}

// Scans within groups, scans the groups' totals, and adds those back. `n` is of whole groups.
void prefix_sums(const int *in, int *out, int n) {
  const int groups = n / group_size;
  int *totals = sycl::malloc_device<int>(groups, queue());
  queue().parallel_for(covering(n), [=](sycl::nd_item<1> item) {
    const int i = item.get_global_id(0);
    const int sum = sycl::inclusive_scan_over_group(item.get_group(), in[i], sycl::plus<>());
    out[i] = sum;
    if (item.get_local_id(0) == group_size - 1)
      totals[item.get_group(0)] = sum;
  });
  queue().parallel_for(covering(group_size), [=](sycl::nd_item<1> item) {
    sycl::joint_exclusive_scan(item.get_group(), totals, totals + groups, totals, sycl::plus<>());
  });
  for_each(n, [=](int i) { out[i] += totals[i / group_size]; }).wait();
  sycl::free(totals, queue());
}

void chain(const float *a, const float *b, float *out, int n) {
  const sycl::range<1> all(n);
  queue().parallel_for(all, [=](sycl::id<1> i) { out[i] = 2 * a[i]; });
  queue().parallel_for(all, [=](sycl::id<1> i) { out[i] += b[i]; });
  queue().parallel_for(all, [=](sycl::id<1> i) { out[i] *= out[i]; });
  queue().parallel_for(all, [=](sycl::id<1> i) { out[i] -= a[i]; });
  queue().wait();
}

int main(int argc, char **argv) { return run_idioms(argc, argv); }
