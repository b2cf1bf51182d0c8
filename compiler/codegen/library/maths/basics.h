// The type that the library is being built for, and arithmetic that its functions share.
#pragma once

#include <stdbool.h>

#ifdef SINGLE
typedef float T;
typedef float _Complex Complex;
typedef unsigned U;
enum { FRACTION_BITS = 23, BIAS = 127 };
#define BY_TYPE(narrow, wide) (narrow)
#define NAME(name) olsycl_##name##f
#else
typedef double T;
typedef double _Complex Complex;
typedef unsigned long U;
enum { FRACTION_BITS = 52, BIAS = 1023 };
#define BY_TYPE(narrow, wide) (wide)
#define NAME(name) olsycl_##name
#endif

// A number of twice the precision, as a sum.
typedef struct {
  T head, tail;
} Pair;

#ifdef SINGLE
#include "float_constants.h"
#else
#include "double_constants.h"
#endif

#define INLINE __attribute__((always_inline))
#define HELPER static inline INLINE

// LLVM forgets this unless it is in the same function as the branch.
#define RARELY(condition) __builtin_expect(condition, 0)

#define FRACTION_MASK (((U)1 << FRACTION_BITS) - 1)
#define INFINITE ((T)__builtin_inf())
#define NOT_A_NUMBER ((T)__builtin_nan(""))

HELPER T fused(T a, T b, T c) { return __builtin_elementwise_fma(a, b, c); }
HELPER T magnitude(T x) { return __builtin_elementwise_abs(x); }
HELPER T with_sign(T x, T sign) { return __builtin_elementwise_copysign(x, sign); }
HELPER T root(T x) { return __builtin_elementwise_sqrt(x); }
HELPER T whole_part(T x) { return __builtin_elementwise_trunc(x); }

// Unlike `?:`, this never becomes a branch.
HELPER T pick(bool condition, T then, T otherwise) { return condition ? then : otherwise; }
// These two keep a NaN.
HELPER T at_most(T x, T limit) { return pick(x > limit, limit, x); }
HELPER T at_least(T x, T limit) { return pick(x < limit, limit, x); }

typedef union {
  T number;
  U bits;
} Word;

HELPER U bits_of(T x) { return (Word){.number = x}.bits; }
HELPER T from_bits(U bits) { return (Word){.bits = bits}.number; }
HELPER bool has_sign(T x) { return bits_of(x) >> (8 * sizeof(U) - 1) != 0; }
HELPER T power_of_two(U exponent) { return from_bits((exponent + BIAS) << FRACTION_BITS); }

// `x`, negated if the lowest of `bits` is set.
HELPER T negated_by(T x, U bits) { return from_bits(bits_of(x) ^ bits << (8 * sizeof(U) - 1)); }

HELPER T horner(const T *terms, unsigned count, T x) {
  T sum = terms[0];
#pragma unroll
  for (unsigned index = 1; index < count; ++index) {
    sum = fused(sum, x, terms[index]);
  }
  return sum;
}

#define POLYNOMIAL(name, x) horner(name##_terms, sizeof name##_terms / sizeof(T), x)

// A small whole number, both ways. Vectors of some processors cannot convert between them.
typedef struct {
  T number;
  U bits;
} Whole;

// The whole number nearest to `a * b`, with `bias` added to its bits.
HELPER Whole nearest_with_bias(T a, T b, T bias) {
  const T shift = (T)1.5 * power_of_two(FRACTION_BITS);
  const T shifted = fused(a, b, shift + bias);
  return (Whole){shifted - (shift + bias), bits_of(shifted) - bits_of(shift)};
}

HELPER Whole nearest(T a, T b) { return nearest_with_bias(a, b, 0); }

// `x * 2^exponent`, in two steps so that the result may be subnormal or infinite.
HELPER T scaled(T x, U exponent) {
  const U first = ((exponent + (2 * BIAS)) >> 1) - BIAS;
  return x * power_of_two(first) * power_of_two(exponent - first);
}

// A positive number as `fraction * 2^exponent`, with `fraction` within a factor of sqrt(2) of 1.
typedef struct {
  T fraction, exponent;
} Split;

// Splits `x / 2^twos`, for an `x` that is not subnormal.
HELPER Split split_scaled(T x, T twos) {
  const T lift = power_of_two(FRACTION_BITS);
  const U lowest = bits_of((T)0.70710678118654752);
  const U moved = bits_of(x) + (bits_of(1) - lowest);
  const T biased = from_bits(bits_of(lift) | moved >> FRACTION_BITS);
  return (Split){from_bits((moved & FRACTION_MASK) + lowest), biased - (lift + BIAS + twos)};
}

HELPER Split split_usual(T x) { return split_scaled(x, 0); }

HELPER Split split(T x) {
  const bool is_subnormal = x < power_of_two(1 - BIAS);
  return split_scaled(pick(is_subnormal, x * power_of_two(FRACTION_BITS), x),
                      pick(is_subnormal, FRACTION_BITS, 0));
}

// `a` must be 0, or have an exponent no smaller than `b`'s.
HELPER Pair exact_sum(T a, T b) {
  const T head = a + b;
  return (Pair){head, (a - head) + b};
}

HELPER Pair exact_product(T a, T b) {
  const T head = a * b;
  return (Pair){head, fused(a, b, -head)};
}

HELPER Pair pair_product(Pair a, Pair b) {
  const Pair heads = exact_product(a.head, b.head);
  return (Pair){heads.head, fused(a.head, b.tail, fused(a.tail, b.head, heads.tail))};
}
