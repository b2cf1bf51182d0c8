// The sizes, inputs and checks of the arithmetic kernels, for SYCL and CUDA alike.
#pragma once

#include "measure.hpp"

#ifdef __CUDACC__
#define ON_BOTH __host__ __device__ inline
namespace maths = std;
#else
#include <sycl/sycl.hpp>
#define ON_BOTH inline
namespace maths = sycl;
#endif

constexpr size_t maths_count = sized(1 << 13, 1 << 20, 1 << 24);
constexpr size_t body_count = sized(256, 4096, 1 << 16), side = sized(96, 768, 6144);

inline double maths_input(size_t i) { return static_cast<double>(i % 1000 + 1) / 128; }

template <class T>
void expect_maths(const char *name, const std::vector<T> &found, double tolerance) {
  for (size_t i = 0; i < maths_count; i += 7) {
    const double x = maths_input(i);
    const double wanted = std::exp(-x) * std::sin(x) + std::log(x) * std::cos(2 * x) + std::sqrt(x);
    expect_near(name, found[i], wanted, tolerance);
  }
}

struct Body {
  float x, y, z, mass;
};

template <class InverseRoot>
ON_BOTH Body pull(const Body &on, const Body *bodies, InverseRoot inverse_root) {
  Body force{};
  for (size_t j = 0; j < body_count; ++j) {
    const float dx = bodies[j].x - on.x, dy = bodies[j].y - on.y, dz = bodies[j].z - on.z;
    const float inverse = inverse_root(dx * dx + dy * dy + dz * dz + 0.01f);
    const float strength = bodies[j].mass * inverse * inverse * inverse;
    force.x += dx * strength;
    force.y += dy * strength;
    force.z += dz * strength;
  }
  return force;
}

ON_BOTH Body pull(const Body &on, const Body *bodies) {
  return pull(on, bodies, [](float square) { return 1 / maths::sqrt(square); });
}

inline Body body(size_t i) {
  const auto coordinate = [i](size_t prime) { return static_cast<float>(i * prime % 997) / 100; };
  return Body{coordinate(3), coordinate(71), coordinate(293), 0.01f};
}

inline void expect_forces(const std::vector<Body> &host, const std::vector<Body> &found) {
  for (size_t i = 0; i < body_count; i += sized(13, 13, 211)) {
    const Body wanted = pull(host[i], host.data());
    expect_near("n-body", found[i].x + found[i].y + found[i].z, wanted.x + wanted.y + wanted.z,
                1e-3);
  }
}

ON_BOTH int escape_time(size_t row, size_t column) {
  const float cx = -2.1f + 2.8f * static_cast<float>(column) / side;
  const float cy = -1.2f + 2.4f * static_cast<float>(row) / side;
  float x = 0, y = 0;
  int step = 0;
  for (; step < 256 && x * x + y * y <= 4; ++step) {
    const float next_x = x * x - y * y + cx;
    y = 2 * x * y + cy;
    x = next_x;
  }
  return step;
}

inline void expect_escape_times(const std::vector<int> &found) {
  // Near the set's edge, a fused multiply-add changes the count.
  double equal = 0, tried = 0;
  for (size_t i = 0; i < side * side; i += sized(1, 1, 61), ++tried)
    equal += found[i] == escape_time(i / side, i % side);
  expect_near("mandelbrot", equal, tried, 0.01);
}
