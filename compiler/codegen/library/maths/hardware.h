// `float` functions that are built on a GPU's approximate instructions.
#pragma once

#include "basics.h"

// The code generator puts an instruction in place of each. All may take subnormal numbers for zero
// and give zero for them. The errors are the larger of NVIDIA's and AMD's.
#define INSTRUCTION(name) __attribute__((const)) T olsycl_hardware_##name(T x)
INSTRUCTION(exp2);  // 2 ulp from the rounded result
INSTRUCTION(log2);  // 2^-22, absolute between 1 / 2 and 2 and relative elsewhere
INSTRUCTION(recip); // 1 ulp
INSTRUCTION(rsqrt); // 2 ulp
INSTRUCTION(sqrt);  // 2^-23
INSTRUCTION(sin);   // Only absolute, and growing with the angle
INSTRUCTION(cos);
INSTRUCTION(tanh); // 2^-11

static const T least_normal = 0x1p-126F;

// These keep within the bounds of SYCL's ordinary functions.

// 2^(x * factor). The factor's tail must be positive, for the sake of infinities.
HELPER T exp2_of_product(T x, Pair factor) {
  // In the sum's low bits is the biased exponent of half the nearest power of two.
  const T shift = 0x1.8p23F + BIAS - 1;
  const T sum = __builtin_fminf(__builtin_fmaxf(fused(x, factor.head, shift), shift - (BIAS - 2)),
                                shift + (BIAS + 1));
  const T power = olsycl_hardware_exp2(fused(x, factor.tail, fused(x, factor.head, shift - sum)));
  return (power + power) * from_bits(bits_of(sum) << FRACTION_BITS);
}

INLINE T olsycl_gpu_exp(T x) { return exp2_of_product(x, log2_e); }
INLINE T olsycl_gpu_exp10(T x) { return exp2_of_product(x, log2_10); }

INLINE T olsycl_gpu_exp2(T x) {
  const bool is_small = x < 1 - BIAS;
  const T power = olsycl_hardware_exp2(pick(is_small, x + 64, x));
  return pick(is_small, power * 0x1p-64F, power);
}

HELPER bool is_subnormal(T x) { return magnitude(x) < least_normal; }
HELPER T lifted(T x) { return pick(is_subnormal(x), x * 0x1p24F, x); }

INLINE T olsycl_gpu_rsqrt(T x) {
  const T inverse = olsycl_hardware_rsqrt(lifted(x));
  return pick(is_subnormal(x), inverse * 0x1p12F, inverse);
}

// These keep within 8192 ulp for every argument.

INLINE T olsycl_half_exp(T x) { return olsycl_gpu_exp2(x * log2_e.head); }
INLINE T olsycl_half_exp10(T x) { return olsycl_gpu_exp2(x * log2_10.head); }

INLINE T olsycl_half_log2(T x) {
  const T f = x - 1;
  const T far = olsycl_hardware_log2(lifted(x)) - pick(is_subnormal(x), 24, 0);
  return pick(magnitude(f) < 0x1p-6F, f * fused(f, -log2_e.head / 2, log2_e.head), far);
}

INLINE T olsycl_half_log(T x) { return olsycl_half_log2(x) * (ln2.head + ln2.tail); }
INLINE T olsycl_half_log10(T x) { return olsycl_half_log2(x) * (log10_2.head + log10_2.tail); }

INLINE T olsycl_half_sqrt(T x) {
  const T root = olsycl_hardware_sqrt(lifted(x));
  return pick(is_subnormal(x), root * 0x1p-12F, root);
}

INLINE T olsycl_half_divide(T x, T y) {
  const T scale = pick(is_subnormal(y), 0x1p24F, pick(magnitude(y) > 0x1p126F, 0.25F, 1));
  return (x * scale) * olsycl_hardware_recip(y * scale);
}

INLINE T olsycl_half_recip(T x) { return olsycl_half_divide(1, x); }

// These are as quick as can be, for `native::` and for fast maths.

INLINE T olsycl_rough_sin(T x) { return olsycl_hardware_sin(x); }
INLINE T olsycl_rough_cos(T x) { return olsycl_hardware_cos(x); }
INLINE T olsycl_rough_tanh(T x) { return olsycl_hardware_tanh(x); }
INLINE T olsycl_rough_exp2(T x) { return olsycl_hardware_exp2(x); }
INLINE T olsycl_rough_log2(T x) { return olsycl_hardware_log2(x); }
INLINE T olsycl_rough_sqrt(T x) { return olsycl_hardware_sqrt(x); }
INLINE T olsycl_rough_rsqrt(T x) { return olsycl_hardware_rsqrt(x); }
INLINE T olsycl_rough_recip(T x) { return olsycl_hardware_recip(x); }
INLINE T olsycl_rough_divide(T x, T y) { return x * olsycl_hardware_recip(y); }
INLINE T olsycl_rough_exp(T x) { return olsycl_hardware_exp2(x * log2_e.head); }
INLINE T olsycl_rough_exp10(T x) { return olsycl_hardware_exp2(x * log2_10.head); }
INLINE T olsycl_rough_log(T x) { return olsycl_hardware_log2(x) * (ln2.head + ln2.tail); }
INLINE T olsycl_rough_log10(T x) { return olsycl_hardware_log2(x) * (log10_2.head + log10_2.tail); }
INLINE T olsycl_rough_powr(T x, T y) { return olsycl_hardware_exp2(y * olsycl_hardware_log2(x)); }

INLINE T olsycl_rough_tan(T x) {
  return olsycl_rough_divide(olsycl_hardware_sin(x), olsycl_hardware_cos(x));
}

// Programs raise negative numbers to whole powers, and zero to the power of zero.
INLINE T olsycl_rough_pow(T x, T y) {
  const T logarithm =
      __builtin_elementwise_maximum(olsycl_hardware_log2(magnitude(x)), -__FLT_MAX__);
  const U is_odd = bits_of(magnitude(y) + power_of_two(FRACTION_BITS)) << 31;
  return from_bits(bits_of(olsycl_hardware_exp2(y * logarithm)) | (bits_of(x) & is_odd));
}
