// Work-group memory: local accessors of one and two dimensions, and the newer work_group_memory.
#include <sycl/sycl.hpp>
namespace ext = sycl::ext::oneapi::experimental;
class Reverse;
class Broadcast;

int main() {
  sycl::queue q;
  int *out = sycl::malloc_shared<int>(8, q);
  sycl::nd_range<1> shape(8, 4);
  q.submit([&](sycl::handler &h) {
     sycl::local_accessor<int, 1> row(4, h);
     sycl::local_accessor<short, 2> tile({2, 2}, h);
     h.parallel_for<Reverse>(shape, [row, out, tile](sycl::nd_item<1> it) {
       size_t l = it.get_local_id(0);
       row[l] = it.get_global_id(0);
       tile[l / 2][l % 2] = 10 * l;
       sycl::group_barrier(it.get_group());
       out[it.get_global_id(0)] = row[3 - l] + tile[1][1];
     });
   }).wait();
  q.submit([&](sycl::handler &h) {
     ext::work_group_memory<int> cell(h);
     h.parallel_for<Broadcast>(shape, [out, cell](sycl::nd_item<1> it) {
       if (it.get_local_id(0) == 0)
         cell = 100;
       sycl::group_barrier(it.get_group());
       out[it.get_global_id(0)] += cell;
     });
   }).wait();
  return out[0] == 133 && out[7] == 134 ? 0 : 1;
}
