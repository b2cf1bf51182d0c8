// The trigonometric functions and their inverses.
#pragma once

#include "basics.h"

// An angle as `rest` radians after a number of quarter turns.
typedef struct {
  T rest;
  U quarters;
} Angle;

// Up to here, three parts of pi / 2 are enough.
static const T largest_plain_angle = BY_TYPE(0x1p16F, 0x1p30);

HELPER Angle reduce(T x) {
  const Whole turns = nearest(x, (T)0.63661977236758134);
  const T most = fused(turns.number, -half_pi.tail, fused(turns.number, -half_pi.head, x));
  return (Angle){fused(turns.number, -half_pi_rest, most), turns.bits};
}

HELPER T sine(Angle angle) {
  const T r = angle.rest;
  const T z = r * r;
  const T odd = fused(r * z, POLYNOMIAL(sin, z), r);
  const T even = fused(z, fused(z, POLYNOMIAL(cos, z), (T)-0.5), 1);
  return negated_by(pick((angle.quarters & 1) != 0, even, odd), angle.quarters >> 1);
}

HELPER T cosine(Angle angle) { return sine((Angle){angle.rest, angle.quarters + 1}); }

// The sine of `x` plus some quarter turns, for a positive `x` of any size from 1 up.
__attribute__((const, noinline)) double olsycl_large_sine(double x, unsigned quarters);

#ifndef SINGLE
double olsycl_large_sine(double x, unsigned quarters) {
  typedef unsigned __int128 Wide;
  if (x == INFINITE) {
    return NOT_A_NUMBER;
  }
  // `x` is `digits * 2^exponent`. The bits of 2 / pi before `first` add only whole turns.
  const U digits = (bits_of(x) & FRACTION_MASK) | (U)1 << FRACTION_BITS;
  const unsigned first = (bits_of(x) >> FRACTION_BITS) - BIAS - FRACTION_BITS + 62;
  const U *words = &two_over_pi_bits[first / 64];
  Wide products[3];
  for (int index = 0; index < 3; ++index) {
    const U window = __builtin_elementwise_fshl(words[index], words[index + 1], (U)first);
    products[index] = (Wide)window * digits;
  }
  // Two bits of quarter turns, then their fraction.
  const Wide turns = (products[0] << 64) + products[1] + (products[2] >> 64);
  const bool rounds_up = (turns >> 125 & 1) != 0;
  const Wide fraction = rounds_up ? -(turns << 2) : turns << 2;
  const T high = (T)(U)(fraction >> 75) * 0x1p-53;
  const T low = (T)(U)(fraction >> 11) * 0x1p-117;
  const Pair rest = pair_product(exact_sum(high, low), half_pi);
  const U whole = (U)(turns >> 126) + rounds_up + quarters;
  return sine((Angle){negated_by(rest.head + rest.tail, rounds_up), whole});
}
#endif

// Approximate calls make do with these: they lose their accuracy as `x` grows past the limit.
INLINE T NAME(plain_sin)(T x) { return negated_by(sine(reduce(magnitude(x))), has_sign(x)); }
INLINE T NAME(plain_cos)(T x) { return cosine(reduce(magnitude(x))); }

HELPER bool is_large_angle(T x) { return magnitude(x) > largest_plain_angle; }

INLINE T NAME(sin)(T x) {
  const T plain = NAME(plain_sin)(x);
  return RARELY(is_large_angle(x)) ? (T)olsycl_large_sine(magnitude(x), 2 * has_sign(x)) : plain;
}

INLINE T NAME(cos)(T x) {
  const T plain = NAME(plain_cos)(x);
  return RARELY(is_large_angle(x)) ? (T)olsycl_large_sine(magnitude(x), 1) : plain;
}

INLINE T NAME(tan)(T x) { return NAME(sin)(x) / NAME(cos)(x); }

// `quarters` quarter turns plus `angle`.
HELPER T past_quarters(T quarters, T angle) {
  return fused(quarters, half_pi.head, fused(quarters, half_pi.tail, angle));
}

HELPER T atan_up_to_one(T a) { return fused(a * (a * a), POLYNOMIAL(atan, a * a), a); }

INLINE T NAME(atan)(T x) {
  const T a = magnitude(x);
  const T angle = atan_up_to_one(pick(a > 1, 1 / a, a));
  return with_sign(pick(a > 1, past_quarters(1, -angle), angle), x);
}

INLINE T NAME(atan2)(T y, T x) {
  const T rise = magnitude(y);
  const T run = magnitude(x);
  const bool is_steep = rise > run;
  const T ratio = pick(is_steep, run, rise) / pick(is_steep, rise, run);
  const T angle = atan_up_to_one(pick(rise == run, pick(run == 0, 0, 1), ratio));
  const T quarters = pick(is_steep, 1, pick(has_sign(x), 2, 0));
  return with_sign(past_quarters(quarters, pick(is_steep != has_sign(x), -angle, angle)), y);
}

// asin(a) up to 1 / 2, and from there on acos(a).
HELPER T smaller_arc(T a) {
  const bool is_small = a <= (T)0.5;
  const T z = pick(is_small, a * a, fused(a, (T)-0.5, (T)0.5));
  const T s = pick(is_small, a, root(z));
  return fused(s * z, POLYNOMIAL(asin, z), s) * pick(is_small, 1, 2);
}

INLINE T NAME(asin)(T x) {
  const T arc = smaller_arc(magnitude(x));
  return with_sign(pick(magnitude(x) <= (T)0.5, arc, past_quarters(1, -arc)), x);
}

INLINE T NAME(acos)(T x) {
  const T arc = with_sign(smaller_arc(magnitude(x)), x);
  const bool is_small = magnitude(x) <= (T)0.5;
  return past_quarters(pick(is_small, 1, pick(x < 0, 2, 0)), pick(is_small, -arc, arc));
}
