// Draws the Mandelbrot set in the terminal, and times the kernel on a finer grid.
#include <sycl/sycl.hpp>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <unistd.h>

// The part of the complex plane to draw.
struct View {
  float left, top, width, height;
};

constexpr int limit = 256;

// Counts, for each point, the steps that it takes to escape.
void escape_times(sycl::queue &queue, int *steps, sycl::range<2> pixels, View view) {
  const float dx = view.width / static_cast<float>(pixels[1]);
  const float dy = view.height / static_cast<float>(pixels[0]);
  queue.parallel_for<class Mandelbrot>(pixels, [steps, view, dx, dy](sycl::item<2> pixel) {
    const float cx = view.left + dx * (static_cast<float>(pixel[1]) + 0.5f);
    const float cy = view.top + dy * (static_cast<float>(pixel[0]) + 0.5f);
    float x = 0, y = 0;
    int step = 0;
    for (; step < limit && x * x + y * y <= 4; ++step) {
      const float next_x = x * x - y * y + cx;
      y = 2 * x * y + cy;
      x = next_x;
    }
    steps[pixel.get_linear_id()] = step;
  });
  queue.wait_and_throw();
}

// One of the terminal's 256 colours, from deep blue through white to red; black inside the set.
int colour(int steps) {
  constexpr int ramp[] = {17, 17,  17,  18,  19,  20,  21,  27,  33,  39,  45,  51,
                          87, 123, 159, 195, 231, 229, 227, 226, 220, 214, 208, 202};
  return steps == limit ? 16 : ramp[sycl::min(steps, 23)];
}

// Each character stands for two pixels, one above the other.
void draw(const int *steps, int rows, int columns) {
  const bool in_colour = isatty(STDOUT_FILENO) && !std::getenv("NO_COLOR");
  for (int row = 0; row < rows; row += 2) {
    for (int column = 0; column < columns; ++column) {
      const int upper = steps[row * columns + column], lower = steps[(row + 1) * columns + column];
      if (in_colour)
        std::printf("\033[38;5;%d;48;5;%dm▀", colour(upper), colour(lower));
      else
        std::putchar(upper == limit ? '@' : "  .:-=+*#%"[sycl::min(upper / 2, 9)]);
    }
    std::puts(in_colour ? "\033[0m" : "");
  }
}

int main() {
  constexpr View view{-2.2f, -1.15f, 3.0f, 2.3f};
  constexpr int rows = 56, columns = 78, fine = 1024;

  sycl::queue queue;
  int *steps = sycl::malloc_shared<int>(fine * fine, queue);
  escape_times(queue, steps, {rows, columns}, view);
  draw(steps, rows, columns);

  const auto start = std::chrono::steady_clock::now();
  escape_times(queue, steps, {fine, fine}, view);
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;

  std::printf("\nDevice: %s\n", queue.get_device().get_info<sycl::info::device::name>().c_str());
  std::printf("Kernel time for %d x %d points: %.2f ms\n", fine, fine, time.count());
  sycl::free(steps, queue);
}
