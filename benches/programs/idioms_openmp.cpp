// The idioms' work as people write it for a CPU.
#include "idioms.hpp"

#include <numeric>
#include <omp.h>

void *allocate(size_t bytes) { return std::aligned_alloc(64, bytes); }
void release(void *memory) { std::free(memory); }

void index_division(const float *in, float *out, int planes, int height, int width) {
  const int size = height * width;
#pragma omp parallel for
  for (int plane = 0; plane < planes; ++plane)
#pragma omp simd
    for (int i = 0; i < size; ++i)
      out[plane * size + i] = in[2 * plane * size + i] * in[(2 * plane + 1) * size + i];
}

void brightness(const pixel *in, float *out, int n) {
#pragma omp parallel for simd
  for (int i = 0; i < n; ++i)
    out[i] = (0.3f * in[i].red + 0.6f * in[i].green + 0.1f * in[i].blue) * in[i].alpha;
}

void rotate_points(const point *in, point *out, int n) {
#pragma omp parallel for
  for (int i = 0; i < n; ++i) {
    const point p = in[i];
    out[i] = {p.x + 2 * p.y, p.y + 2 * p.z, p.z + 2 * p.w, p.w + 2 * p.x};
  }
}

void n_body(const float *x, const float *y, const float *z, float *pull, int n) {
#pragma omp parallel for
  for (int i = 0; i < n; ++i) {
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int j = 0; j < n; ++j) {
      const float dx = x[j] - x[i], dy = y[j] - y[i], dz = z[j] - z[i];
      const float inverse = 1 / std::sqrt(dx * dx + dy * dy + dz * dz + softening);
      sum += (dx + dy + dz) * inverse * inverse * inverse;
    }
    pull[i] = sum;
  }
}

void atomic_count(const float *in, unsigned *count, int n) {
  unsigned sum = 0;
#pragma omp parallel for simd reduction(+ : sum)
  for (int i = 0; i < n; ++i)
    sum += in[i] > 7;
  *count = sum;
}

void atomic_histogram(const float *in, unsigned *counts, int n) {
  std::fill(counts, counts + levels, 0U);
#pragma omp parallel for reduction(+ : counts[ : levels])
  for (int i = 0; i < n; ++i)
    ++counts[static_cast<int>(in[i])];
}

void grid_stride(const float *a, const float *b, float *out, int n) {
#pragma omp parallel for simd
  for (int i = 0; i < n; ++i)
    out[i] = 2 * a[i] + b[i];
}

void column_major(const float *a, const float *b, float *out, int n) {
  grid_stride(a, b, out, n * n);
}

void row_sums(const float *matrix, float *out, int n) {
#pragma omp parallel for
  for (int row = 0; row < n; ++row) {
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int k = 0; k < n; ++k)
      sum += matrix[row * n + k];
    out[row] = sum;
  }
}

void matrix_vector(const float *matrix, const float *vector, float *out, int n) {
#pragma omp parallel for
  for (int row = 0; row < n; ++row) {
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int k = 0; k < n; ++k)
      sum += matrix[row * n + k] * vector[k];
    out[row] = sum;
  }
}

void matrix_product(const float *a, const float *b, float *out, int n) {
#pragma omp parallel for
  for (int row = 0; row < n; ++row) {
    float *to = out + row * n;
    std::fill(to, to + n, 0.0f);
    for (int k = 0; k < n; ++k) {
      const float factor = a[row * n + k];
#pragma omp simd
      for (int column = 0; column < n; ++column)
        to[column] += factor * b[k * n + column];
    }
  }
}

void clamped_blur(const float *in, float *out, int n) {
#pragma omp parallel for
  for (int y = 0; y < n; ++y) {
    const float *above = in + std::max(y - 1, 0) * n, *below = in + std::min(y + 1, n - 1) * n;
    const float *row = in + y * n;
    const auto column = [=](int x) { return above[x] + row[x] + below[x]; };
    float *to = out + y * n;
    to[0] = (2 * column(0) + column(1)) * (1.0f / 9);
#pragma omp simd
    for (int x = 1; x < n - 1; ++x)
      to[x] = (column(x - 1) + column(x) + column(x + 1)) * (1.0f / 9);
    to[n - 1] = (column(n - 2) + 2 * column(n - 1)) * (1.0f / 9);
  }
}

void prefix_sums(const int *in, int *out, int n) {
  std::vector<int> totals(omp_get_max_threads());
#pragma omp parallel
  {
    const long thread = omp_get_thread_num(), threads = omp_get_num_threads();
    const long first = n * thread / threads, end = n * (thread + 1) / threads;
    totals[thread] = std::accumulate(in + first, in + end, 0);
#pragma omp barrier
    const int before = std::accumulate(totals.begin(), totals.begin() + thread, 0);
    std::inclusive_scan(in + first, in + end, out + first, std::plus<>(), before);
  }
}

void chain(const float *a, const float *b, float *out, int n) {
#pragma omp parallel for simd
  for (int i = 0; i < n; ++i) {
    const float sum = 2 * a[i] + b[i];
    out[i] = sum * sum - a[i];
  }
}

int main(int argc, char **argv) { return run_idioms(argc, argv); }
