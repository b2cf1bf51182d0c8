// Ordinary SYCL. Rust never calls these functions: it launches the kernels that they submit.
#include "plate.hpp"
#include <sycl/sycl.hpp>

// q = A p, where A is the five-point stencil, and the dot product of p and q.
void multiply(sycl::queue &queue, Plate plate, const double *p, double *q, double *result) {
  const sycl::range<2> cells(plate.side, plate.side);
  queue.parallel_for(
      cells, sycl::reduction(result, sycl::plus<>()), [=](sycl::id<2> cell, auto &pq) {
        const int row = static_cast<int>(cell[0]), column = static_cast<int>(cell[1]);
        const auto at = [&](int y, int x) {
          return y < 0 || x < 0 || y == plate.side || x == plate.side ? 0 : p[y * plate.side + x];
        };
        const double product = (4 + plate.loss) * at(row, column) - at(row - 1, column) -
                               at(row + 1, column) - at(row, column - 1) - at(row, column + 1);
        q[row * plate.side + column] = product;
        pq += product * at(row, column);
      });
}

// Moves x along p, and sums the squares of the new residual r.
void advance(sycl::queue &queue, size_t count, const double *rr, const double *pq, const double *p,
             const double *q, double *x, double *r, double *result) {
  queue.parallel_for(count, sycl::reduction(result, sycl::plus<>()),
                     [=](sycl::id<1> i, auto &next_rr) {
                       const double step = *rr / *pq;
                       x[i] += step * p[i];
                       r[i] -= step * q[i];
                       next_rr += r[i] * r[i];
                     });
}

// Makes p the next direction.
void redirect(sycl::queue &queue, size_t count, const double *rr, const double *next_rr,
              const double *r, double *p) {
  queue.parallel_for(count, [=](sycl::id<1> i) { p[i] = r[i] + *next_rr / *rr * p[i]; });
}
