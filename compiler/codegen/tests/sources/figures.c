// Kernels that take known amounts of stack, or that look at memory which other groups write.
#include "../common/kernel.h"
#include <gpuintrin.h>

#define APART __attribute__((noinline)) static

APART int leaf(int index) {
  volatile char table[100000];
  table[index] = 1;
  return table[0];
}

APART int branch(int index) {
  volatile char table[200000];
  table[index] = 1;
  return leaf(index) + table[0];
}

APART int other_branch(int index) { return branch(index) * leaf(index); }

APART int add(int *at) { return __atomic_fetch_add(at, 1, __ATOMIC_RELAXED); }

static int retry(int *at) { return add(at) > 9 ? 1 : retry(at) ^ retry(at + 1); }

__gpu_kernel void small(int *out) { *out = add(out + 1); }

__gpu_kernel void calls(int *out) { *out = leaf(out[1]) + other_branch(out[2]) + branch(out[3]); }

__gpu_kernel void prints(int *out) { printf("%d", *out); }

__gpu_kernel void recurses(int *out) { *out = retry(out); }

APART int allocate(int size, int index) {
  volatile char *bytes = __builtin_alloca((size_t)size);
  bytes[index] = 7;
  return bytes[0];
}

__gpu_kernel void allocates(int *out) { *out = allocate(out[0], out[1]); }

__gpu_kernel void counts(int *out) {
  for (int i = 0; i < out[0]; ++i) {
    __atomic_fetch_add(out + 1, 1, __ATOMIC_RELAXED);
  }
}

__gpu_kernel void adds_by_swapping(unsigned *sum, float addend) {
  unsigned old = *sum, assumed;
  do {
    assumed = old;
    const unsigned next = __builtin_bit_cast(unsigned, __builtin_bit_cast(float, old) + addend);
    __atomic_compare_exchange_n(sum, &old, next, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  } while (assumed != old);
}

__gpu_kernel void polls_volatile(volatile int *flag) {
  while (*flag == 0) {
  }
}

__gpu_kernel void polls_beside_fence(const int *flag) {
  while (*flag == 0) {
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
  }
}

__gpu_kernel void polls_in_helper(int *flag) {
  while (add(flag) < 9) {
  }
}

__gpu_kernel void indexes(int *out, const int *in, long at) { out[in[at]] = in[at + 2]; }

__gpu_kernel void follows(int **out) { **out = 1; }

APART void follow(int **at, int index) { *at[index] = *at[0] + 1; }

__gpu_kernel void follows_in_helper(int **out, int index) { follow(out, index); }

int variable;

__gpu_kernel void uses_variable(int *out) { *out = ++variable; }

__gpu_kernel void signals(volatile int *out) { *out = 1; }
