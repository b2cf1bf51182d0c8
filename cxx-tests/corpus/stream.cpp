// A stream is one descriptor and thirteen kernel parameters.
// OUTPUT: answer 42
#include <sycl/sycl.hpp>
class Greet;

int main() {
  sycl::queue q;
  q.submit([&](sycl::handler &h) {
     sycl::stream os(1024, 128, h);
     int before = 4, after = 2;
     h.single_task<Greet>(
         [before, os, after] { os << "answer " << before << after << sycl::endl; });
   }).wait();
}
