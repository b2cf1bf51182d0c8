// Maths that returns bfloat16. In namespace sycl a scalar bfloat16 counts as a float, while its
// vecs and marrays need nothing more than those functions.
#pragma once

#include <sycl/builtins.hpp>
#include <sycl/ext/oneapi/bfloat16.hpp>

namespace sycl {
inline namespace _V1 {
namespace ext::oneapi::experimental {

// Templates, so that only a program which calls them compiles them. They take nothing but bfloat16,
// and so are more specialised than the general functions.
#define __OLSYCL_BFLOAT16_MATH(name, parameters, arguments)                                        \
  using sycl::name;                                                                                \
  template <typename T, std::enable_if_t<std::is_same_v<T, bfloat16>, int> = 0>                    \
  T name parameters {                                                                              \
    return sycl::name arguments;                                                                   \
  }
#define __OLSYCL_UNARY(name) __OLSYCL_BFLOAT16_MATH(name, (T x), (x))
__OLSYCL_UNARY(ceil)
__OLSYCL_UNARY(cos)
__OLSYCL_UNARY(exp)
__OLSYCL_UNARY(exp10)
__OLSYCL_UNARY(exp2)
__OLSYCL_UNARY(fabs)
__OLSYCL_UNARY(floor)
__OLSYCL_UNARY(log)
__OLSYCL_UNARY(log10)
__OLSYCL_UNARY(log2)
__OLSYCL_UNARY(rint)
__OLSYCL_UNARY(rsqrt)
__OLSYCL_UNARY(sin)
__OLSYCL_UNARY(sqrt)
__OLSYCL_UNARY(tanh)
__OLSYCL_UNARY(trunc)
__OLSYCL_BFLOAT16_MATH(fmax, (T x, T y), (x, y))
__OLSYCL_BFLOAT16_MATH(fmin, (T x, T y), (x, y))
__OLSYCL_BFLOAT16_MATH(fma, (T x, T y, T z), (x, y, z))
#undef __OLSYCL_UNARY
#undef __OLSYCL_BFLOAT16_MATH

using sycl::isnan;

} // namespace ext::oneapi::experimental
} // namespace _V1
} // namespace sycl
