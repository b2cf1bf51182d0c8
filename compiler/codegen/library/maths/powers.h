// Powers and roots.
#pragma once

#include "exponentials.h"
#include "logarithms.h"

// pow(x, y), given the `size` that the logarithm of |x| leads to.
HELPER T signed_power(T x, T y, T size) {
  const T a = magnitude(x);
  const bool is_whole = whole_part(y) == y;
  const bool is_odd = is_whole & (whole_part(y / 2) != y / 2);
  const bool is_one = (y == 0) | (x == 1) | ((a == 1) & (magnitude(y) == INFINITE));
  const bool is_complex = (x < 0) & (a != INFINITE) & !is_whole;
  return pick(is_one, 1, pick(is_complex, NOT_A_NUMBER, pick(is_odd, with_sign(size, x), size)));
}

HELPER T exp_of_product(T y, Pair logarithm) {
  const Pair heads = exact_product(y, logarithm.head);
  return exp_of_pair((Pair){heads.head, fused(y, logarithm.tail, heads.tail)});
}

INLINE T NAME(pow)(T x, T y) {
  const T a = magnitude(x);
  Pair logarithm = log_as_pair(a);
  logarithm.head = log_or_limit(a, logarithm.head);
  return signed_power(x, y, exp_of_product(y, logarithm));
}

// One step of Newton's method towards the cube root of `cube`.
HELPER T refined_cube_root(T guess, T cube) {
  const T square = guess * guess;
  return guess - (fused(square, guess, -cube) / (3 * square));
}

INLINE T NAME(cbrt)(T x) {
  const T a = magnitude(x);
  const Split parts = split(a);
  const Whole third = nearest(parts.exponent, (T)1 / 3);
  const T left_over = fused(third.number, -3, parts.exponent);
  const T cube = parts.fraction * pick(left_over == 0, 1, pick(left_over > 0, 2, (T)0.5));
  const T factor = pick(left_over == 0, 1, pick(left_over > 0, (T)1.25992105, (T)0.793700526));
  T guess = refined_cube_root(POLYNOMIAL(cbrt, parts.fraction - 1) * factor, cube);
#ifndef SINGLE
  guess = refined_cube_root(guess, cube);
#endif
  return pick((a > 0) & (a < INFINITE), with_sign(guess * power_of_two(third.bits), x), x);
}

INLINE T NAME(hypot)(T x, T y) {
  const T sum = magnitude(x) + magnitude(y);
  const T edge = power_of_two(BY_TYPE(50, 480));
  const T step = power_of_two(BY_TYPE(90, 600));
  const T scale = pick(sum > edge, 1 / step, pick(sum < 1 / edge, step, 1));
  const T back = pick(sum > edge, step, pick(sum < 1 / edge, 1 / step, 1));
  const T length = root(fused(x * scale, x * scale, (y * scale) * (y * scale))) * back;
  return pick(magnitude(x) == INFINITE, INFINITE, pick(magnitude(y) == INFINITE, INFINITE, length));
}

T NAME(powi)(T x, int power) {
  T result = 1;
  for (int rest = power; rest != 0; rest /= 2, x *= x) {
    result *= rest % 2 != 0 ? x : 1;
  }
  return power < 0 ? 1 / result : result;
}
