// Structs, arrays and base classes: kept whole unless a special class is inside.
#include <sycl/sycl.hpp>
class Plain;
class Split;
struct Point {
  char id;
  double x;
};
struct Shape {
  Point corner[2];
  short sides;
};
struct View {
  int *data;
  int count;
};
struct Origin {
  int shift;
};
struct Job : Origin {
  char flag;
  sycl::accessor<int, 1> acc;
  Point at;
  int weight[3];
};

struct Functor : Origin {
  int *out;
  float gain;
  void operator()() const { out[1] = shift * gain; }
};

int main() {
  sycl::queue q;
  int *out = sycl::malloc_shared<int>(2, q);
  Shape shape{{{1, 2.0}, {3, 4.0}}, 5};
  int table[3] = {6, 7, 8};
  View view{out, 2};
  int *slots[2] = {out, out + 1};
  q.single_task<Plain>([shape, table, view, slots] {
     view.data[0] = shape.corner[1].x + table[2] + view.count;
     *slots[1] = 0;
   }).wait();
  q.single_task(Functor{{4}, out, 2.0f}).wait();
  int result = 0;
  {
    sycl::buffer<int, 1> b(&result, 1);
    q.submit([&](sycl::handler &h) {
      Job job{{10}, 1, sycl::accessor<int, 1>(b, h), {2, 3.0}, {4, 5, 6}};
      h.single_task<Split>([job] { job.acc[0] = job.shift + job.flag + job.at.x + job.weight[2]; });
    });
  }
  return out[0] == 14 && out[1] == 8 && result == 20 ? 0 : 1;
}
