// Runs a kernel's `body` on the host, with a fibre for each work-item of a group. It stands in for
// kernel.h, and knows nothing of the code generator.
#pragma once

#include <cstddef>
#include <ucontext.h>
#include <vector>

static void body(unsigned *data, unsigned *p, unsigned *q);

namespace reference {

enum State { READY, AT_SUB_GROUP, AT_GROUP, RETURNED };

struct Fibre {
  ucontext_t context;
  State state;
  unsigned passed;
};

constexpr size_t stack_bytes = 16 << 10;

static const size_t *count, *size;
static size_t group[3], own, width;
static unsigned *const *pointers;
static std::vector<Fibre> fibres;
static ucontext_t scheduler;

inline void wait_at(State state) {
  fibres[own].state = state;
  swapcontext(&fibres[own].context, &scheduler);
}

inline void start() {
  body(pointers[0], pointers[1], pointers[2]);
  wait_at(RETURNED);
}

// Runs the work-items that are ready or `released`, and says whether there were any.
inline bool resume(size_t first, size_t end, State released) {
  bool any = false;
  for (own = first; own < end && own < fibres.size(); ++own)
    if (fibres[own].state == READY || fibres[own].state == released) {
      swapcontext(&scheduler, &fibres[own].context);
      any = true;
    }
  return any;
}

inline void run_group(std::vector<char> &stacks) {
  for (size_t item = 0; item < fibres.size(); ++item) {
    ucontext_t &context = fibres[item].context;
    getcontext(&context);
    context.uc_stack = {&stacks[item * stack_bytes], 0, stack_bytes};
    makecontext(&context, start, 0);
    fibres[item].state = READY;
  }
  for (bool any = true; any;) {
    any = false;
    for (size_t first = 0; first < fibres.size(); first += width) {
      any |= resume(first, first + width, AT_GROUP);
      while (resume(first, first + width, AT_SUB_GROUP)) {
      }
    }
  }
}

} // namespace reference

inline void __olsycl_range_kernel() {}
inline size_t __olsycl_local_index() { return reference::own; }
inline size_t __olsycl_local_size(unsigned axis) { return reference::size[axis]; }
inline size_t __olsycl_group_id(unsigned axis) { return reference::group[axis]; }
inline size_t __olsycl_group_count(unsigned axis) { return reference::count[axis]; }
inline size_t __olsycl_local_id(unsigned axis) {
  size_t index = reference::own;
  for (unsigned inner = 0; inner < axis; ++inner)
    index /= reference::size[inner];
  return index % reference::size[axis];
}
inline size_t __olsycl_global_size(unsigned axis) {
  return reference::count[axis] * reference::size[axis];
}
inline size_t __olsycl_global_id(unsigned axis) {
  return (reference::group[axis] * reference::size[axis]) + __olsycl_local_id(axis);
}
inline void barrier() { reference::wait_at(reference::AT_GROUP); }
inline void __olsycl_sub_group_barrier() { reference::wait_at(reference::AT_SUB_GROUP); }
inline unsigned __olsycl_shuffle(unsigned value, unsigned lane) {
  using namespace reference;
  fibres[own].passed = value;
  wait_at(AT_SUB_GROUP);
  const unsigned result = fibres[(own / width * width) + lane].passed;
  wait_at(AT_SUB_GROUP);
  return result;
}

template <class T, size_t Count> T *local_array() {
  static T array[Count];
  return array;
}

// `grid` is a `cpu_abi::Grid`.
extern "C" void run(const size_t *grid, unsigned *const *arguments, size_t sub_group_size) {
  using namespace reference;
  count = grid, size = grid + 3, pointers = arguments, width = sub_group_size;
  fibres.resize(size[0] * size[1] * size[2]);
  std::vector<char> stacks(fibres.size() * stack_bytes);
  for (group[2] = 0; group[2] < count[2]; ++group[2])
    for (group[1] = 0; group[1] < count[1]; ++group[1])
      for (group[0] = 0; group[0] < count[0]; ++group[0])
        run_group(stacks);
}
