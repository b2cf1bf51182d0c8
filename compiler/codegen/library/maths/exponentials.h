// The exponential functions, and the hyperbolic ones that follow from them.
#pragma once

#include "basics.h"

// Past these, exp(x) is 0 and exp(x) / 2 is infinite.
static const T exp_lowest = BY_TYPE(-105, -747);
static const T exp_highest = BY_TYPE(90, 711);

HELPER T expm1_near_zero(T r) { return fused(r * r, POLYNOMIAL(exp, r), r); }
HELPER T less_ln2s(T x, T count) { return fused(count, -ln2.tail, fused(count, -ln2.head, x)); }

// exp(x) * 2^exponent
HELPER T scaled_exp(T x, int exponent) {
  x = at_most(at_least(x, exp_lowest), exp_highest);
  const Whole twos = nearest(x, log2_e.head);
  return scaled(1 + expm1_near_zero(less_ln2s(x, twos.number)), twos.bits + (U)exponent);
}

// So close that a result which the type can hold comes out exactly.
HELPER T exp_of_pair(Pair x) {
  const T head = at_most(at_least(x.head, exp_lowest), exp_highest);
  const Whole twos = nearest(head, log2_e.head);
  const T tail = fused(twos.number, -ln2.tail, pick(head == x.head, x.tail, 0));
  const Pair r = exact_sum(fused(twos.number, -ln2.head, head), tail);
  const Pair start = exact_sum(1, r.head);
  const T rest =
      fused(r.head * r.head, POLYNOMIAL(exp, r.head), fused(r.tail, start.head, start.tail));
  return scaled(start.head + rest, twos.bits);
}

INLINE T NAME(exp)(T x) { return scaled_exp(x, 0); }
INLINE T NAME(exp10)(T x) { return exp_of_pair(pair_product((Pair){x, 0}, ln10)); }

INLINE T NAME(exp2)(T x) {
  x = at_most(at_least(x, -BIAS - FRACTION_BITS - 2), BIAS + 2);
  const Whole twos = nearest(x, 1);
  return scaled(1 + expm1_near_zero((x - twos.number) * (ln2.head + ln2.tail)), twos.bits);
}

INLINE T NAME(expm1)(T x) {
  const T bounded = at_most(at_least(x, -40), BY_TYPE(89, 710));
  const Whole twos = nearest(bounded, log2_e.head);
  const T near = expm1_near_zero(less_ln2s(bounded, twos.number));
  // Half of the power cannot overflow before the result does.
  const T half = power_of_two(twos.bits - 1);
  return with_sign(pick(twos.number == 0, near, 2 * fused(half, near, half - (T)0.5)), x);
}

INLINE T NAME(cosh)(T x) {
  const T half = scaled_exp(magnitude(x), -1);
  return half + ((T)0.25 / half);
}

INLINE T NAME(sinh)(T x) {
  const T a = magnitude(x);
  const T half = scaled_exp(a, -1);
  const T near = fused(a * a * a, POLYNOMIAL(sinh, a * a), a);
  return with_sign(pick(a < 1, near, half - ((T)0.25 / half)), x);
}

INLINE T NAME(tanh)(T x) {
  const T twice = 2 * at_most(magnitude(x), 20);
  const Whole twos = nearest(twice, log2_e.head);
  const T power = power_of_two(twos.bits);
  const T grown = fused(power, expm1_near_zero(less_ln2s(twice, twos.number)), power - 1);
  return with_sign(grown / (grown + 2), x);
}
