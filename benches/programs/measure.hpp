// What every benchmark program shares. Each prints lines of a name and seconds, and fails if a
// result is wrong.
#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

// The simulator's tests check the results only, at small sizes.
#ifndef ONLY_CHECK
#define ONLY_CHECK false
#endif

// On a GPU the kernels must fill the device, and their data must be well beyond its L2 cache, of
// which an H100 has 50 MB.
#ifndef FOR_GPU
#define FOR_GPU false
#endif

constexpr size_t sized(size_t to_check, size_t for_cpu, size_t for_gpu) {
  if (ONLY_CHECK)
    return to_check;
  return FOR_GPU ? for_gpu : for_cpu;
}

// Counting instructions needs the kernels to be launched, but not to run.
#ifndef ONLY_LAUNCH
#define ONLY_LAUNCH false
#endif

// Far beyond the caches, for the kernels that are compared with OpenMP and CUDA.
constexpr size_t stream_elements = size_t{1} << (ONLY_CHECK ? 18 : ONLY_LAUNCH ? 20 : 25);

// Prints the median time of `work`, divided by the `operations` that it does. The first runs,
// which compile and touch pages, do not count.
template <class Work> void measure(const char *name, Work work, int operations = 1) {
  constexpr int warm_ups = ONLY_CHECK ? 0 : 2, runs = ONLY_CHECK ? 1 : 9;
  std::vector<double> seconds;
  for (int run = -warm_ups; run < runs; ++run) {
    const auto start = std::chrono::steady_clock::now();
    work();
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    if (run >= 0)
      seconds.push_back(time.count() / operations);
  }
  std::sort(seconds.begin(), seconds.end());
  std::printf("%s %.9g\n", name, seconds[runs / 2]);
}

inline void expect_near(const char *name, double found, double wanted, double tolerance = 0) {
  if (!ONLY_LAUNCH &&
      !(std::fabs(found - wanted) <= tolerance * std::fmax(1.0, std::fabs(wanted)))) {
    std::fprintf(stderr, "%s gave %.17g, not %.17g\n", name, found, wanted);
    std::exit(1);
  }
}

// The inputs of triad and dot. They are small whole numbers, so every order of summing is exact.
inline double stream_input(size_t index) { return static_cast<double>(index % 7); }

inline void expect_triad(const double *result) {
  for (size_t i = 0; i < stream_elements; ++i)
    expect_near("triad", result[i], stream_input(i) + 3 * stream_input(i + 1));
}

inline void expect_dot(double result) {
  double wanted = 0;
  for (size_t i = 0; i < stream_elements; ++i)
    wanted += stream_input(i) * stream_input(i + 1);
  expect_near("dot", result, wanted);
}
