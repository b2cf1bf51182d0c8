// Pointers and scalars of several widths; the padding between them has no descriptor.
#include <sycl/sycl.hpp>
class Mix;
class Fill;
class NoCaptures;

int main() {
  sycl::queue q;
  float *in = sycl::malloc_shared<float>(8, q);
  double *out = sycl::malloc_shared<double>(8, q);
  char tag = 3;
  short step = 5;
  bool on = true;
  double scale = 0.5;
  // A plain range also yields a range-rounding twin of the kernel.
  q.parallel_for<Fill>(sycl::range<1>(8), [in, step](sycl::id<1> i) {
     in[i] = i[0] * step;
   }).wait();
  q.single_task<Mix>([tag, out, step, on, scale, in] {
     out[0] = on ? in[2] * scale + step + tag : 0;
   }).wait();
  q.single_task<NoCaptures>([] {}).wait();
  return out[0] == 13.0 ? 0 : 1;
}
