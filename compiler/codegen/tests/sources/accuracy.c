// One kernel for each function of our maths library, so that the CPU can measure it.
#include <gpuintrin.h>

#define FOR_TYPE(T, name, result)                                                                  \
  __gpu_kernel void name(const double *xs, const double *ys, double *out) {                        \
    const unsigned at = __gpu_block_id(0);                                                         \
    const T x = (T)xs[at];                                                                         \
    __attribute__((unused)) const T y = (T)ys[at];                                                 \
    out[at] = result;                                                                              \
  }

#define FOR_BOTH(name, params, arguments)                                                          \
  float olsycl_##name##f params(float);                                                            \
  double olsycl_##name params(double);                                                             \
  FOR_TYPE(float, float_##name, olsycl_##name##f arguments)                                        \
  FOR_TYPE(double, double_##name, olsycl_##name arguments)

#define ONE(T) (T)
#define TWO(T) (T, T)
#define AND_POINTER(T) (T, T *)
#define TWO_AND_POINTER(T) (T, T, int *)
#define UNARY(name) FOR_BOTH(name, ONE, (x))
#define BINARY(name) FOR_BOTH(name, TWO, (x, y))

UNARY(acos)
UNARY(acosh)
UNARY(asin)
UNARY(asinh)
UNARY(atan)
UNARY(atanh)
UNARY(cbrt)
UNARY(cos)
UNARY(cosh)
UNARY(erf)
UNARY(erfc)
UNARY(exp)
UNARY(exp10)
UNARY(exp2)
UNARY(expm1)
UNARY(lgamma)
UNARY(log)
UNARY(log10)
UNARY(log1p)
UNARY(log2)
UNARY(logb)
UNARY(sin)
UNARY(sinh)
UNARY(tan)
UNARY(tanh)
UNARY(tgamma)
BINARY(atan2)
BINARY(fdim)
BINARY(fmod)
BINARY(hypot)
BINARY(pow)
BINARY(remainder)
FOR_BOTH(modf, AND_POINTER, (x, &(__typeof_unqual__(x)){0}))
FOR_BOTH(remquo, TWO_AND_POINTER, (x, y, &(int){0}))
BINARY(nextafter)

#ifdef ESTIMATES
// These take subnormal numbers for zero, and give zero for them.
static float usual(float x) {
  const float size = __builtin_fabsf(x);
  return size < 0x1p-125F || (size > 0x1p125F && size < __builtin_inff()) ? 0 * x : x;
}

#define ESTIMATED(name)                                                                            \
  float olsycl_quick_##name##f(float);                                                             \
  FOR_TYPE(float, float_quick_##name, olsycl_quick_##name##f(usual(x)))

UNARY(cpu_rsqrt)
ESTIMATED(recip)
ESTIMATED(rsqrt)
ESTIMATED(sqrt)
#endif
