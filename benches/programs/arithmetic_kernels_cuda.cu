// The arithmetic kernels in CUDA.
#include "arithmetic_kernels.hpp"
#include "cuda_array.hpp"

template <class T> __global__ void transcendental(T *out, const T *in) {
  const size_t i = thread_index();
  if (i < maths_count) {
    const T x = in[i];
    out[i] = exp(-x) * sin(x) + log(x) * cos(2 * x) + sqrt(x);
  }
}

__global__ void n_body(Body *out, const Body *in) {
  const size_t i = thread_index();
  if (i < body_count)
    out[i] = pull(in[i], in);
}

__global__ void mandelbrot(int *out) {
  const unsigned row = blockIdx.y * blockDim.y + threadIdx.y;
  const unsigned column = blockIdx.x * blockDim.x + threadIdx.x;
  if (row < side && column < side)
    out[row * side + column] = escape_time(row, column);
}

template <class T> void measure_maths(const char *name, double tolerance) {
  const cuda_array<T> in(maths_count, maths_input);
  cuda_array<T> out(maths_count);
  measure_kernel(
      name, [&] { transcendental<<<blocks_for(maths_count), block>>>(out.data(), in.data()); });
  expect_maths(name, out.read(), tolerance);
}

int main() {
  measure_maths<float>("maths-float", 1e-5);
  measure_maths<double>("maths-double", 1e-13);

  // There are so few bodies that large blocks would leave most of the GPU idle.
  cuda_array<Body> bodies(body_count, body), forces(body_count);
  measure_kernel("n-body",
                 [&] { n_body<<<blocks_for(body_count, 64), 64>>>(forces.data(), bodies.data()); });
  expect_forces(bodies.read(), forces.read());

  cuda_array<int> steps(side * side);
  const dim3 grid(blocks_for(side, 32), blocks_for(side, 8));
  measure_kernel("mandelbrot", [&] { mandelbrot<<<grid, dim3(32, 8)>>>(steps.data()); });
  expect_escape_times(steps.read());
}
