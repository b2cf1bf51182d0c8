// The forms of the commonest functions that suit a CPU's vectors. They do the least work for usual
// arguments, and leave the others to a branch that vector code takes only if some lane needs it.
//
// Those named `cpu_` keep within SYCL's bounds. Those named `quick_` are for `native::` and for
// fast maths: they may take subnormal numbers for zero, and lose accuracy as arguments grow.
#pragma once

#include "exact.h"
#include "powers.h"
#include "trigonometry.h"

// Whether `x` is positive, finite and not subnormal.
HELPER bool is_usual(T x) {
  const U least = bits_of(power_of_two(1 - BIAS));
  return bits_of(x) - least < bits_of(INFINITE) - least;
}

// `x * 2^(biased - 2 * BIAS)`, as `scaled` gives it. High bits of `biased` are ignored.
HELPER T scaled_by_biased(T x, U biased) {
  const U first = biased >> 1 << FRACTION_BITS;
  return x * from_bits(first) * from_bits((biased << FRACTION_BITS) - first);
}

INLINE T NAME(cpu_exp)(T x) {
  x = at_most(at_least(x, exp_lowest), exp_highest);
  const Whole twos = nearest_with_bias(x, log2_e.head, 2 * BIAS);
  const T r = less_ln2s(x, twos.number);
  return scaled_by_biased(fused(r, fused(r, POLYNOMIAL(exp, r), 1), 1), twos.bits);
}

// Where the logarithm is no finite number, the exponent is that logarithm.
HELPER Split split_for_log(T x) {
  Split parts = split_usual(x);
  if (RARELY(!is_usual(x))) {
    parts = split(x);
    parts.exponent = log_or_limit(x, parts.exponent);
  }
  return parts;
}

HELPER T log_of_fraction(T fraction) {
  const T f = fraction - 1;
  return BY_TYPE(fused(f * f, fused(f, POLYNOMIAL(log, f), -0.5F), f), f + log_correction(f));
}

HELPER T log_of_parts(Split x) {
  return fused(x.exponent, ln2.head + ln2.tail, log_of_fraction(x.fraction));
}

INLINE T NAME(cpu_log)(T x) { return log_of_parts(split_for_log(x)); }

INLINE T NAME(cpu_log2)(T x) {
  const Split parts = split_for_log(x);
  return fused(log_of_fraction(parts.fraction), log2_e.head, parts.exponent);
}

// Whether `small_power` keeps within 16 ulp: whole numbers up to 7, and halves up to 5 / 2.
HELPER bool is_small_power(T y) {
  const T a = magnitude(y);
  const T count = pick(a < 3, a + a, a);
  return (whole_part(count) == count) & (a < 8);
}

// Lanes mostly agree on `y`, and where it is known only the products that are needed remain.
HELPER T small_power(T x, T y) {
  T count = magnitude(y);
  if (whole_part(y) != y) {
    x = root(pick(x == -INFINITE, INFINITE, x + 0));
    count += count;
  }
  if (y < 0) {
    x = 1 / x;
  }
  const int bits = (int)count;
  const T square = x * x;
  return pick(bits & 1, x, 1) * pick(bits & 2, square, 1) * pick(bits & 4, square * square, 1);
}

// pow(x, y), where `size` is that of |x| if that is at least `least` and finite.
HELPER T unusual_power(T x, T y, T size, T least) {
  const T a = magnitude(x);
  const T limit = at_least(y * pick(a < least, -INFINITE, a), 0);
  return signed_power(x, y, pick((a >= least) & (a < INFINITE) & (y == y), size, limit));
}

#ifdef SINGLE
HELPER T exp2_near_zero(T r) { return fused(r, POLYNOMIAL(exp2, r), 1); }
HELPER T bounded_exponent(T x) { return at_most(at_least(x, -BIAS - FRACTION_BITS - 2), BIAS + 2); }

INLINE T NAME(cpu_exp2)(T x) {
  x = bounded_exponent(x);
  const Whole twos = nearest_with_bias(x, 1, 2 * BIAS);
  return scaled_by_biased(exp2_near_zero(x - twos.number), twos.bits);
}

// The logarithm to base 2, to some five bits more than `float` has. The tail may be 1% of the head.
HELPER Pair log2_as_pair(Split x) {
  const Pair slope = {2 * log2_e.head, 2 * log2_e.tail};
  const T f = x.fraction - 1;
  const T inverse = 1 / (x.fraction + 1);
  const T s = f * inverse;
  const T z = s * s;
  const T s_tail = fused(-s, f, fused(s, -2, f)) * inverse;
  const T head = fused(s, slope.head, x.exponent);
  const T lost = fused(s, slope.head, x.exponent - head);
  const T small = fused(s_tail, fused(z, slope.head, slope.head), fused(s, slope.tail, lost));
  return (Pair){head, fused(s * z, POLYNOMIAL(log2_series, z), small)};
}

// So close that a result which the type can hold comes out exactly.
HELPER T size_of_power(T x, T y) {
  const Pair logarithm = log2_as_pair(split(magnitude(x)));
  const T product = y * (logarithm.head + logarithm.tail);
  const T bounded = bounded_exponent(product);
  const Whole twos = nearest_with_bias(bounded, 1, 2 * BIAS);
  const T r = fused(y, logarithm.tail, fused(y, logarithm.head, -twos.number));
  return scaled_by_biased(exp2_near_zero(pick(bounded == product, r, 0)), twos.bits);
}

INLINE T NAME(cpu_erf)(T x) {
  const T a = at_most(magnitude(x), 3.93F);
  const T logarithm = a * POLYNOMIAL(log2_erfc, a);
  const Whole twos = nearest_with_bias(logarithm, 1, BIAS);
  const T r = logarithm - twos.number;
  const T power = from_bits(twos.bits << FRACTION_BITS);
  return with_sign(fused(power * r, POLYNOMIAL(exp2, r), power - 1), x);
}

// 2^(x * factor). The power of two is half of what it should be, so it overflows no sooner than
// the result does.
HELPER T quick_exp2_of_product(T x, T factor) {
  x = at_most(at_least(x, (1 - BIAS) / factor), (BIAS + 2) / factor);
  const Whole twos = nearest_with_bias(x, factor, BIAS - 1);
  const T r = fused(x, factor, -twos.number);
  return POLYNOMIAL(twice_exp2, r) * from_bits(twos.bits << FRACTION_BITS);
}

INLINE T NAME(quick_exp)(T x) { return quick_exp2_of_product(x, log2_e.head); }
INLINE T NAME(quick_exp2)(T x) { return quick_exp2_of_product(x, 1); }
INLINE T NAME(quick_exp10)(T x) { return quick_exp2_of_product(x, log2_10.head); }

HELPER T quick_log2_of_parts(Split x) {
  const T f = x.fraction - 1;
  return fused(f, POLYNOMIAL(log2, f), x.exponent);
}

INLINE T NAME(quick_log2)(T x) { return quick_log2_of_parts(split_for_log(x)); }
INLINE T NAME(quick_log)(T x) { return NAME(quick_log2)(x) * (ln2.head + ln2.tail); }
INLINE T NAME(quick_log10)(T x) { return NAME(quick_log2)(x) * (log10_2.head + log10_2.tail); }

HELPER T quick_size(Split x, T y) { return NAME(quick_exp2)(y * quick_log2_of_parts(x)); }

// sin(x - half_turns * pi), which must be an angle of at most pi / 2.
HELPER T sine_within_half_turn(T x, T half_turns) {
  const T r = fused(half_turns, -2 * half_pi.tail, fused(half_turns, -2 * half_pi.head, x));
  return fused(r * (r * r), POLYNOMIAL(wide_sin, r * r), r);
}

static const T one_over_pi = 0.318309886F;

INLINE T NAME(quick_sin)(T x) {
  const Whole turns = nearest(x, one_over_pi);
  return negated_by(sine_within_half_turn(x, turns.number), turns.bits);
}

INLINE T NAME(quick_cos)(T x) {
  const Whole turns = nearest(fused(x, one_over_pi, 0.5F), 1);
  return negated_by(sine_within_half_turn(x, turns.number - 0.5F), turns.bits);
}

INLINE T NAME(quick_tan)(T x) { return NAME(plain_sin)(x) / NAME(plain_cos)(x); }
#else
HELPER T size_of_power(T x, T y) { return exp_of_product(y, log_as_pair(magnitude(x))); }

HELPER T quick_size(Split x, T y) { return NAME(cpu_exp)(y * log_of_parts(x)); }
#endif

INLINE T NAME(cpu_pow)(T x, T y) {
  if (is_small_power(y)) {
    return small_power(x, y);
  }
  const T size = size_of_power(x, y);
  return RARELY(!is_usual(x) | !(magnitude(y) < INFINITE)) ? unusual_power(x, y, size, from_bits(1))
                                                           : size;
}

INLINE T NAME(quick_pow)(T x, T y) {
  if (is_small_power(y)) {
    return small_power(x, y);
  }
  const T size = quick_size(split_usual(magnitude(x)), y);
  return RARELY(!is_usual(x)) ? unusual_power(x, y, size, power_of_two(1 - BIAS)) : size;
}

static __attribute__((const, noinline)) T NAME(slow_fmod)(T x, T y) { return NAME(fmod)(x, y); }

INLINE T NAME(cpu_fmod)(T x, T y) {
  T a = magnitude(x);
  const T b = magnitude(y);
  const T count = take_multiples(&a, b);
  const bool is_exact = (count < power_of_two(FRACTION_BITS - 3)) & (b < INFINITE);
  return RARELY(!is_exact) ? NAME(slow_fmod)(x, y) : with_sign(a, x);
}

// The processor's estimates of 1 / x and 1 / sqrt(x), to 11 bits or more. They may take subnormal
// numbers for zero and give zero for them. The code generator puts an instruction in place of each.
__attribute__((const)) float olsycl_estimate_rcp(float x);
__attribute__((const)) float olsycl_estimate_rsqrt(float x);

// 1 / sqrt(x), with three times the bits of a `guess` for which `x * guess^2` is `1 - error`.
HELPER T refined_rsqrt(T guess, T error) {
  return fused(guess * error, fused(error, (T)0.375, (T)0.5), guess);
}

INLINE T NAME(cpu_rsqrt)(T x) {
  const T guess = olsycl_estimate_rsqrt((float)x);
  const T near_root = x * guess;
  const T error = fused(-near_root, guess, 1);
  T result = refined_rsqrt(guess, error);
#ifndef SINGLE
  result = fused(0.5 * result, fused(-x * result, result, 1), result);
#endif
  if (RARELY(!BY_TYPE(near_root < INFINITE, magnitude(error) < 0x1p-8))) {
    result = 1 / root(x);
  }
  return result;
}

#ifdef SINGLE
// A step of Newton's method. Its factor is no number for zero and infinity, whose guesses are
// right.
HELPER T corrected(T guess, T factor) { return guess * pick(factor > 0.5F, factor, 0.5F); }

INLINE T NAME(quick_rsqrt)(T x) {
  const T guess = olsycl_estimate_rsqrt(x);
  return corrected(guess, fused(x * guess, -0.5F * guess, 1.5F));
}

INLINE T NAME(quick_recip)(T x) {
  const T guess = olsycl_estimate_rcp(x);
  return corrected(guess, fused(-x, guess, 2));
}

INLINE T NAME(quick_divide)(T x, T y) { return x * NAME(quick_recip)(y); }

INLINE T NAME(quick_sqrt)(T x) {
  // Zero and infinity are their own roots, and must keep their value in the product.
  return x * at_least(at_most(magnitude(NAME(quick_rsqrt)(x)), 0x1p64F), 0x1p-65F);
}
#endif
