// Name types in namespaces and templates, which the header must declare ahead.
#include <sycl/sycl.hpp>
namespace app {
namespace math {
class Add;
}
inline namespace v2 {
struct Tag;
}
template <class T, int N> class Tiled;
template <class... Ts> class Pack;
enum class Mode : int { fast, exact };
template <Mode M> class Run;
} // namespace app

template <class Name> void bump(sycl::queue &q, int *n) {
  q.single_task<Name>([n] { ++*n; }).wait();
}

int main() {
  sycl::queue q;
  int *n = sycl::malloc_shared<int>(1, q);
  *n = 0;
  bump<app::math::Add>(q, n);
  bump<app::Tiled<float, 16>>(q, n);
  bump<app::Pack<app::Tag, unsigned char>>(q, n);
  bump<app::Run<app::Mode::exact>>(q, n);
  bump<class InsideMain>(q, n);
  return *n == 5 ? 0 : 1;
}
