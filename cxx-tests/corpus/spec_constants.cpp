// Specialization constants: their symbolic names are in the footer.
#include <sycl/sycl.hpp>
class Scale;
struct Window {
  int lo;
  float hi;
};
constexpr sycl::specialization_id<int> gain(3);
namespace tune {
inline constexpr sycl::specialization_id<Window> window(Window{1, 9.0f});
}
namespace {
constexpr sycl::specialization_id<short> hidden(2);
}

int main() {
  sycl::queue q;
  int *out = sycl::malloc_shared<int>(1, q);
  q.submit([&](sycl::handler &h) {
     h.set_specialization_constant<gain>(5);
     h.single_task<Scale>([out](sycl::kernel_handler k) {
       Window w = k.get_specialization_constant<tune::window>();
       *out = k.get_specialization_constant<gain>() * w.hi + w.lo +
              k.get_specialization_constant<hidden>();
     });
   }).wait();
  return *out == 48 ? 0 : 1;
}
