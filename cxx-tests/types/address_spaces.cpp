// address_space_cast gives null for a pointer into another space, however the pointer was come by.
// FLAGS: -O2
// FLAGS: -O0 -g
#include "check.hpp"

#include <sycl/sycl.hpp>

using namespace sycl;

namespace {

using space = access::address_space;
constexpr int is_global = 1;
constexpr int is_local = 2;
constexpr int is_private = 4;

template <class T> int spaces_of(T *pointer) {
  return (khr::dynamic_addrspace_cast<space::global_space>(pointer) == pointer ? is_global : 0) |
         (make_ptr<T, space::local_space>(pointer) == pointer ? is_local : 0) |
         (address_space_cast<space::private_space, access::decorated::yes>(pointer) == pointer
              ? is_private
              : 0);
}

constexpr int table[2] = {1, 2};

void each_kind_of_memory(queue &q) {
  constexpr int kinds = 5;
  constexpr int expected[kinds] = {is_global, is_global, is_local, is_local, is_private};
  // On the CPU, this may be on the stack that the kernel runs on.
  int found[8][2 * kinds] = {};
  {
    buffer results(&found[0][0], range(8, 2 * kinds));
    q.submit([&](handler &h) {
       const accessor out(results, h);
       const local_accessor<int> dynamic(4, h);
       h.parallel_for(nd_range<1>(8, 4), [=](nd_item<1> it) {
         const std::size_t i = it.get_global_id(0);
         int own[2] = {};
         const int *const fixed = ext::oneapi::group_local_memory<int>(it.get_group());
         const int *const pointers[kinds] = {&out[i][0], &table[i % 2], &dynamic[i % 4], fixed,
                                             &own[i % 2]};
         out[i][0] = spaces_of(&out[i][0]);
         out[i][1] = spaces_of(&table[i % 2]);
         out[i][2] = spaces_of(&dynamic[i % 4]);
         out[i][3] = spaces_of(fixed);
         out[i][4] = spaces_of(&own[i % 2]);
         it.barrier();
         // Here no origin can be seen.
         for (int k = 0; k != kinds; ++k)
           out[i][kinds + (k + i) % kinds] = spaces_of(pointers[(k + i) % kinds]);
       });
     }).wait();
  }
  for (const auto &row : found)
    for (int k = 0; k != 2 * kinds; ++k)
      CHECK_EQ(row[k], expected[k % kinds]);
}

int at_depth(const int *pointer, int depth) {
  return depth == 0 ? *make_ptr<const int, space::global_space>(pointer)
                    : at_depth(pointer, depth - 1) + at_depth(pointer, depth - 1);
}

void other_kinds_of_kernel(queue &q) {
  int *const out = malloc_shared<int>(2, q);
  out[0] = 1;
  q.parallel_for(1, [=](id<1> i) {
     int own = 0;
     int *const either[] = {&own, out};
     out[0] = at_depth(out, out[0]) * spaces_of(either[i]) *
              *khr::static_addrspace_cast<space::global_space>(out);
   }).wait();
  CHECK_EQ(out[0], 2 * is_private);
  q.submit([&](handler &h) {
     h.parallel_for_work_group(range(1), range(2), [=](group<1> g) {
       int shared = 0;
       g.parallel_for_work_item(
           [&](h_item<1> it) { out[it.get_local_id(0)] = spaces_of(&shared); });
     });
   }).wait();
  CHECK_EQ(out[1] & (is_global | is_local), is_local);
  free(out, q);
}

} // namespace

int main() {
  queue q;
  each_kind_of_memory(q);
  other_kinds_of_kernel(q);
}
