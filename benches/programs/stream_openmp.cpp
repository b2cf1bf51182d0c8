// Triad and dot as OpenMP loops.
#include "measure.hpp"

int main() {
  std::vector<double> result(stream_elements), first(stream_elements), second(stream_elements);
  double *a = result.data(), *b = first.data(), *c = second.data();
  for (size_t i = 0; i < stream_elements; ++i) {
    b[i] = stream_input(i);
    c[i] = stream_input(i + 1);
  }

  measure("triad", [=] {
#pragma omp parallel for
    for (size_t i = 0; i < stream_elements; ++i)
      a[i] = b[i] + 3 * c[i];
  });
  expect_triad(a);

  double total = 0;
  measure("dot", [=, &total] {
    double sum = 0;
#pragma omp parallel for simd reduction(+ : sum)
    for (size_t i = 0; i < stream_elements; ++i)
      sum += b[i] * c[i];
    total = sum;
  });
  expect_dot(total);
}
