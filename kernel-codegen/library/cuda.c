// C's maths library for NVIDIA GPUs, with `olsycl_` before each name. Most of it is libclc, whose
// functions the build links in.

// The `float` and `double` forms of a libclc function whose name has `length` letters.
#define UNARY(length, name)                                                                        \
  float clc_##name##f(float) __asm__("_Z" #length #name "f");                                      \
  double clc_##name(double) __asm__("_Z" #length #name "d");                                       \
  float olsycl_##name##f(float x) { return clc_##name##f(x); }                                     \
  double olsycl_##name(double x) { return clc_##name(x); }

#define BINARY(length, name)                                                                       \
  float clc_##name##f(float, float) __asm__("_Z" #length #name "ff");                              \
  double clc_##name(double, double) __asm__("_Z" #length #name "dd");                              \
  float olsycl_##name##f(float x, float y) { return clc_##name##f(x, y); }                         \
  double olsycl_##name(double x, double y) { return clc_##name(x, y); }

// libclc indexes a table by the argument, which must therefore fit an `int`.
#define HYPERBOLIC(name)                                                                           \
  float clc_##name##f(float) __asm__("_Z4" #name "f");                                             \
  double clc_##name(double) __asm__("_Z4" #name "d");                                              \
  float olsycl_##name##f(float x) {                                                                \
    return __builtin_isnan(x) ? x                                                                  \
                              : clc_##name##f(__builtin_fminf(__builtin_fmaxf(x, -1e3F), 1e3F));   \
  }                                                                                                \
  double olsycl_##name(double x) {                                                                 \
    return __builtin_isnan(x) ? x : clc_##name(__builtin_fmin(__builtin_fmax(x, -1e3), 1e3));      \
  }

UNARY(4, acos)
UNARY(5, acosh)
UNARY(4, asin)
UNARY(5, asinh)
UNARY(4, atan)
UNARY(5, atanh)
UNARY(4, cbrt)
UNARY(3, cos)
HYPERBOLIC(cosh)
UNARY(3, erf)
UNARY(4, erfc)
UNARY(3, exp)
UNARY(5, exp10)
UNARY(4, exp2)
UNARY(5, expm1)
UNARY(6, lgamma)
UNARY(3, log)
UNARY(5, log10)
UNARY(5, log1p)
UNARY(4, log2)
UNARY(4, logb)
UNARY(3, sin)
HYPERBOLIC(sinh)
UNARY(3, tan)
UNARY(4, tanh)
UNARY(6, tgamma)
BINARY(5, atan2)
BINARY(4, fdim)
BINARY(4, fmod)
BINARY(5, hypot)
BINARY(9, nextafter)
BINARY(3, pow)
BINARY(9, remainder)

// Past this, every nonzero number overflows or vanishes.
static int clamped_exponent(long exponent) {
  enum { LIMIT = 100000 };
  return (int)__builtin_elementwise_max(-(long)LIMIT,
                                        __builtin_elementwise_min(exponent, (long)LIMIT));
}

// The functions of other shapes, for the type `T` whose names end in `f` and are mangled `m`. Those
// named `_pair` stand for LLVM's intrinsics with two results.
#define OTHERS(T, f, m)                                                                            \
  int clc_ilogb##f(T) __asm__("_Z5ilogb" m);                                                       \
  T clc_lgamma_r##f(T, int *) __asm__("_Z8lgamma_r" m "Pi");                                       \
  T clc_remquo##f(T, T, int *) __asm__("_Z6remquo" m m "Pi");                                      \
  T clc_sincos##f(T, T *) __asm__("_Z6sincos" m "P" m);                                            \
  int olsycl_ilogb##f(T x) { return clc_ilogb##f(x); }                                             \
  T olsycl_lgamma##f##_r(T x, int *sign) { return clc_lgamma_r##f(x, sign); }                      \
  T olsycl_remquo##f(T x, T y, int *quotient) { return clc_remquo##f(x, y, quotient); }            \
  T olsycl_frexp##f(T x, int *exponent) { return __builtin_frexp##f(x, exponent); }                \
  T olsycl_ldexp##f(T x, int exponent) { return __builtin_elementwise_ldexp(x, exponent); }        \
  T olsycl_scalbn##f(T x, int exponent) { return olsycl_ldexp##f(x, exponent); }                   \
  T olsycl_scalbln##f(T x, long power) { return olsycl_ldexp##f(x, clamped_exponent(power)); }     \
  long olsycl_lrint##f(T x) { return (long)__builtin_rint##f(x); }                                 \
  long olsycl_llrint##f(T x) { return olsycl_lrint##f(x); }                                        \
  long olsycl_lround##f(T x) { return (long)__builtin_round##f(x); }                               \
  long olsycl_llround##f(T x) { return olsycl_lround##f(x); }                                      \
  T olsycl_nan##f(__attribute__((unused)) const char *tag) { return __builtin_nan##f(""); }        \
  void olsycl_sincos##f(T x, T *sine, T *cosine) { *sine = clc_sincos##f(x, cosine); }             \
  T olsycl_modf##f(T x, T *whole) {                                                                \
    *whole = __builtin_trunc##f(x);                                                                \
    return __builtin_copysign##f(__builtin_isinf(x) ? 0 : x - *whole, x);                          \
  }                                                                                                \
  T _Complex olsycl_sincos_pair##f(T x) {                                                          \
    T cosine;                                                                                      \
    const T sine = clc_sincos##f(x, &cosine);                                                      \
    return __builtin_complex(sine, cosine);                                                        \
  }                                                                                                \
  T _Complex olsycl_modf_pair##f(T x) {                                                            \
    T whole;                                                                                       \
    const T fraction = olsycl_modf##f(x, &whole);                                                  \
    return __builtin_complex(fraction, whole);                                                     \
  }                                                                                                \
  T olsycl_powi##f(T x, int power) {                                                               \
    T result = 1;                                                                                  \
    for (int rest = power; rest != 0; rest /= 2, x *= x) {                                         \
      result *= rest % 2 != 0 ? x : 1;                                                             \
    }                                                                                              \
    return power < 0 ? 1 / result : result;                                                        \
  }

OTHERS(float, f, "f")
OTHERS(double, , "d")

// What calls that allow approximation get: the GPU's own instructions.
float olsycl_fast_sinf(float x) { return __nvvm_sin_approx_f(x); }
float olsycl_fast_cosf(float x) { return __nvvm_cos_approx_f(x); }
float olsycl_fast_exp2f(float x) { return __nvvm_ex2_approx_f(x); }
float olsycl_fast_expf(float x) { return __nvvm_ex2_approx_f(x * 1.44269504F); }
float olsycl_fast_exp10f(float x) { return __nvvm_ex2_approx_f(x * 3.32192809F); }
float olsycl_fast_log2f(float x) { return __nvvm_lg2_approx_f(x); }
float olsycl_fast_logf(float x) { return __nvvm_lg2_approx_f(x) * 0.693147181F; }
float olsycl_fast_log10f(float x) { return __nvvm_lg2_approx_f(x) * 0.301029996F; }
