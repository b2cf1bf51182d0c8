// Kernels whose time goes to arithmetic: maths functions, an inner loop and a divergent loop.
#include "device_array.hpp"
#include "measure.hpp"

namespace {

template <class T> void transcendental(sycl::queue &queue, const char *name, double tolerance) {
  constexpr size_t count = 1 << 20;
  const auto input = [](size_t i) { return static_cast<T>(i % 1000 + 1) / 128; };
  const device_array<T> inputs(queue, count, input);
  device_array<T> outputs(queue, count);
  const T *in = inputs.data();
  T *out = outputs.data();
  measure(name, [&] {
    queue.parallel_for(count, [=](sycl::id<1> i) {
      const T x = in[i];
      out[i] = sycl::exp(-x) * sycl::sin(x) + sycl::log(x) * sycl::cos(2 * x) + sycl::sqrt(x);
    });
    queue.wait();
  });
  const auto &found = outputs.read();
  for (size_t i = 0; i < count; i += 7) {
    const double x = input(i);
    const double wanted = std::exp(-x) * std::sin(x) + std::log(x) * std::cos(2 * x) + std::sqrt(x);
    expect_near(name, found[i], wanted, tolerance);
  }
}

struct Body {
  float x, y, z, mass;
};

Body pull(const Body &on, const Body *bodies, size_t count) {
  Body force{};
  for (size_t j = 0; j < count; ++j) {
    const float dx = bodies[j].x - on.x, dy = bodies[j].y - on.y, dz = bodies[j].z - on.z;
    const float inverse = 1 / sycl::sqrt(dx * dx + dy * dy + dz * dz + 0.01f);
    const float strength = bodies[j].mass * inverse * inverse * inverse;
    force.x += dx * strength;
    force.y += dy * strength;
    force.z += dz * strength;
  }
  return force;
}

void n_body(sycl::queue &queue) {
  constexpr size_t count = 4096;
  device_array<Body> bodies(queue, count, [](size_t i) {
    const auto coordinate = [i](size_t prime) { return static_cast<float>(i * prime % 997) / 100; };
    return Body{coordinate(3), coordinate(71), coordinate(293), 0.01f};
  });
  device_array<Body> forces(queue, count);
  const Body *in = bodies.data();
  Body *out = forces.data();
  measure("n-body", [&] {
    queue.parallel_for(count, [=](sycl::id<1> i) { out[i] = pull(in[i], in, count); }).wait();
  });
  const auto &host = bodies.read(), &found = forces.read();
  for (size_t i = 0; i < count; i += 13) {
    const Body wanted = pull(host[i], host.data(), count);
    expect_near("n-body", found[i].x + found[i].y + found[i].z, wanted.x + wanted.y + wanted.z,
                1e-3);
  }
}

constexpr size_t side = 768;

int escape_time(size_t row, size_t column) {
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

void mandelbrot(sycl::queue &queue) {
  device_array<int> steps(queue, side * side);
  int *out = steps.data();
  measure("mandelbrot", [&] {
    queue.parallel_for(sycl::range<2>(side, side),
                       [=](sycl::id<2> p) { out[p[0] * side + p[1]] = escape_time(p[0], p[1]); });
    queue.wait();
  });
  // Near the set's edge, a fused multiply-add changes the count.
  const auto &found = steps.read();
  double equal = 0;
  for (size_t i = 0; i < side * side; ++i)
    equal += found[i] == escape_time(i / side, i % side);
  expect_near("mandelbrot", equal, side * side, 0.01);
}

} // namespace

int main() {
  sycl::queue queue{sycl::property::queue::in_order{}};
  transcendental<float>(queue, "maths-float", 1e-5);
  transcendental<double>(queue, "maths-double", 1e-13);
  n_body(queue);
  mandelbrot(queue);
}
