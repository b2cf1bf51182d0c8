// The functions whose results are exact: remainders, rounding and a number's parts.
#pragma once

#include "basics.h"

INLINE T NAME(frexp)(T x, int *exponent) {
  return BY_TYPE(__builtin_frexpf(x, exponent), __builtin_frexp(x, exponent));
}

INLINE T NAME(ldexp)(T x, int exponent) { return __builtin_elementwise_ldexp(x, exponent); }
T NAME(scalbn)(T x, int exponent) { return NAME(ldexp)(x, exponent); }

T NAME(scalbln)(T x, long exponent) {
  const long limit = 4L * BIAS;
  return NAME(ldexp)(
      x, (int)__builtin_elementwise_max(-limit, __builtin_elementwise_min(exponent, limit)));
}

int NAME(ilogb)(T x) {
  int exponent = 0;
  NAME(frexp)(x, &exponent);
  if (x == 0 || x != x) {
    return -__INT_MAX__ - 1;
  }
  return magnitude(x) == INFINITE ? __INT_MAX__ : exponent - 1;
}

T NAME(logb)(T x) {
  return magnitude(x) < INFINITE ? pick(x == 0, -INFINITE, (T)NAME(ilogb)(x)) : magnitude(x);
}

// Takes `b` from `*a` as often as it fits, which must be far less than 2^FRACTION_BITS times.
HELPER T take_multiples(T *a, T b) {
  const T count = whole_part(*a / b);
  const T rest = fused(-count, b, *a);
  *a = rest < 0 ? rest + b : rest;
  return rest < 0 ? count - 1 : count;
}

T NAME(fmod)(T x, T y) {
  T a = magnitude(x);
  const T b = magnitude(y);
  if (!(a < INFINITE && b > 0)) {
    return NOT_A_NUMBER;
  }
  while (a >= b) {
    const bool is_near = a < b * power_of_two(FRACTION_BITS - 3);
    const int gap = is_near ? 0 : NAME(ilogb)(a) - NAME(ilogb)(b) - (FRACTION_BITS - 3);
    take_multiples(&a, is_near ? b : NAME(ldexp)(b, gap));
  }
  return with_sign(a, x);
}

// The quotient has its lowest seven bits.
T NAME(remquo)(T x, T y, int *quotient) {
  const T b = magnitude(y);
  T a = NAME(fmod)(magnitude(x), 128 * b);
  int count = a >= b ? (int)take_multiples(&a, b) : 0;
  if (a > b - a || (a == b - a && count % 2 != 0)) {
    a -= b;
    ++count;
  }
  *quotient = (has_sign(x) != has_sign(y) ? -count : count) % 128;
  return negated_by(a, has_sign(x));
}

T NAME(remainder)(T x, T y) { return NAME(remquo)(x, y, &(int){0}); }

T NAME(modf)(T x, T *whole) {
  *whole = whole_part(x);
  return with_sign(pick(magnitude(x) == INFINITE, 0, x - *whole), x);
}

// The form of LLVM's intrinsic, which has two results.
Complex NAME(modf_pair)(T x) {
  T whole = 0;
  const T fraction = NAME(modf)(x, &whole);
  return __builtin_complex(fraction, whole);
}

T NAME(nextafter)(T x, T y) {
  if (!(x < y || x > y)) {
    return x == y ? y : x + y;
  }
  if (x == 0) {
    return with_sign(from_bits(1), y);
  }
  return from_bits((x < y) == (x > 0) ? bits_of(x) + 1 : bits_of(x) - 1);
}

T NAME(fdim)(T x, T y) { return pick(x <= y, 0, x - y); }
T NAME(nan)(__attribute__((unused)) const char *tag) { return NOT_A_NUMBER; }
long NAME(lrint)(T x) { return (long)__builtin_elementwise_rint(x); }
long NAME(llrint)(T x) { return NAME(lrint)(x); }
long NAME(lround)(T x) { return (long)__builtin_elementwise_round(x); }
long NAME(llround)(T x) { return NAME(lround)(x); }
