// Every maths function in kernels, against long double on the host, within OpenCL's error bounds.
// Special values must come out exactly, with the sign of a zero.
#include "check.hpp"

#include <sycl/sycl.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <limits>
#include <random>
#include <utility>
#include <vector>

using exact = long double;

namespace reference {

constexpr exact pi = 3.14159265358979323846264338327950288L;
constexpr exact undefined = std::numeric_limits<exact>::quiet_NaN();

exact sinpi(exact x) {
  const exact rest = std::remainder(x, 2.0L);
  const exact folded = std::fabs(rest) > 0.5L ? std::copysign(1.0L, rest) - rest : rest;
  return folded == 0 ? std::copysign(0.0L, x) : std::sin(pi * folded);
}

exact cospi(exact x) { return std::sin(pi * (0.5L - std::fabs(std::remainder(x, 2.0L)))); }

exact powr(exact x, exact y) { return x < 0 ? undefined : std::exp(y * std::log(x)); }

exact rootn(exact x, int n) {
  if (n == 0 || (x < 0 && n % 2 == 0))
    return undefined;
  const exact size = std::pow(std::fabs(x), 1.0L / n);
  return n % 2 != 0 ? std::copysign(size, x) : size;
}

template <typename T> exact fract(exact x) {
  if (std::isinf(x) || x == 0)
    return std::copysign(0.0L, x);
  return std::min(x - std::floor(x), 1 - exact(std::numeric_limits<T>::epsilon()) / 2);
}

exact by_magnitude(exact x, exact y, exact tie, bool larger) {
  if (!std::islessgreater(std::fabs(x), std::fabs(y)))
    return tie;
  return (std::fabs(x) > std::fabs(y)) == larger ? x : y;
}

} // namespace reference

// The sign of a zero is open where this is the bound.
constexpr double any_zero = 0.25;

#define AS_IN_C(X, name, ulps, ...) X(sycl::name(__VA_ARGS__), std::name(__VA_ARGS__), ulps)

// The call, its reference, and the error allowed in units of the last place.
#define FUNCTIONS(X)                                                                               \
  AS_IN_C(X, acos, 4, x)                                                                           \
  AS_IN_C(X, acosh, 4, x)                                                                          \
  AS_IN_C(X, asin, 4, x)                                                                           \
  AS_IN_C(X, asinh, 4, x)                                                                          \
  AS_IN_C(X, atan, 5, x)                                                                           \
  AS_IN_C(X, atanh, 5, x)                                                                          \
  AS_IN_C(X, atan2, 6, x, y)                                                                       \
  AS_IN_C(X, cbrt, 2, x)                                                                           \
  AS_IN_C(X, ceil, 0, x)                                                                           \
  AS_IN_C(X, copysign, 0, x, y)                                                                    \
  AS_IN_C(X, cos, 4, x)                                                                            \
  AS_IN_C(X, cosh, 4, x)                                                                           \
  AS_IN_C(X, erf, 16, x)                                                                           \
  AS_IN_C(X, erfc, 16, x)                                                                          \
  AS_IN_C(X, exp, 3, x)                                                                            \
  AS_IN_C(X, exp2, 3, x)                                                                           \
  AS_IN_C(X, expm1, 3, x)                                                                          \
  AS_IN_C(X, fabs, 0, x)                                                                           \
  AS_IN_C(X, fdim, 0.501, x, y)                                                                    \
  AS_IN_C(X, floor, 0, x)                                                                          \
  AS_IN_C(X, fma, 0.501, x, y, x)                                                                  \
  AS_IN_C(X, fmax, any_zero, x, y)                                                                 \
  AS_IN_C(X, fmin, any_zero, x, y)                                                                 \
  AS_IN_C(X, fmod, 0, x, y)                                                                        \
  AS_IN_C(X, hypot, 4, x, y)                                                                       \
  AS_IN_C(X, ldexp, 0.5, x, n)                                                                     \
  AS_IN_C(X, log, 3, x)                                                                            \
  AS_IN_C(X, log10, 3, x)                                                                          \
  AS_IN_C(X, log1p, 2, x)                                                                          \
  AS_IN_C(X, log2, 3, x)                                                                           \
  AS_IN_C(X, logb, 0, x)                                                                           \
  AS_IN_C(X, pow, 16, x, y)                                                                        \
  AS_IN_C(X, remainder, 0, x, y)                                                                   \
  AS_IN_C(X, rint, 0, x)                                                                           \
  AS_IN_C(X, round, 0, x)                                                                          \
  AS_IN_C(X, sin, 4, x)                                                                            \
  AS_IN_C(X, sinh, 4, x)                                                                           \
  AS_IN_C(X, sqrt, 0.501, x)                                                                       \
  AS_IN_C(X, tan, 5, x)                                                                            \
  AS_IN_C(X, tanh, 5, x)                                                                           \
  AS_IN_C(X, tgamma, 16, x)                                                                        \
  AS_IN_C(X, trunc, 0, x)                                                                          \
  X(sycl::lgamma(sycl::fabs(x) + T(3)), std::lgamma(exact(T(T(std::fabs(x)) + T(3)))), 16)         \
  X(sycl::acospi(x), std::acos(x) / reference::pi, 5)                                              \
  X(sycl::asinpi(x), std::asin(x) / reference::pi, 5)                                              \
  X(sycl::atanpi(x), std::atan(x) / reference::pi, 5)                                              \
  X(sycl::atan2pi(x, y), std::atan2(x, y) / reference::pi, 6)                                      \
  X(sycl::sinpi(x), reference::sinpi(x), 4)                                                        \
  X(sycl::cospi(x), reference::cospi(x), 4)                                                        \
  X(sycl::tanpi(x), reference::sinpi(x) / reference::cospi(x), 6)                                  \
  X(sycl::exp10(x), std::pow(10.0L, x), 3)                                                         \
  X(sycl::rsqrt(x), 1 / std::sqrt(x), 2)                                                           \
  X(sycl::pow(x, T(n % 18) / T(2)), std::pow(x, exact(n % 18) / 2), 16)                            \
  X(sycl::pow(x, T(-1.5)), std::pow(x, -1.5L), 16)                                                 \
  X(sycl::pow(T(10), T(n % 6 + 5)), std::pow(10.0L, n % 6 + 5), 0.501)                             \
  X(sycl::pown(x, n), std::pow(x, exact(n)), 16)                                                   \
  X(sycl::powr(x, y), reference::powr(x, y), 16)                                                   \
  X(sycl::rootn(x, n), reference::rootn(x, n), 16)                                                 \
  X(sycl::maxmag(x, y), reference::by_magnitude(x, y, std::fmax(x, y), true), any_zero)            \
  X(sycl::minmag(x, y), reference::by_magnitude(x, y, std::fmin(x, y), false), any_zero)           \
  X(sycl::fract(x, &second), reference::fract<T>(x), 0.501)                                        \
  X(sycl::modf(x, &second), std::modf(x, &second), 0)                                              \
  X(sycl::frexp(x, &count), std::frexp(x, &count), 0)                                              \
  X(sycl::remquo(x, y, &count), std::remainder(x, y), 0)                                           \
  X((sycl::sincos(x, &second), second), std::cos(x), 4)                                            \
  X(sycl::nextafter(x, y), neighbour<T>(x, y), 0)                                                  \
  X(sycl::half_precision::divide(x, y), x / y, 8192)                                               \
  X(sycl::half_precision::recip(x), 1 / x, 8192)                                                   \
  X(sycl::half_precision::sqrt(x), std::sqrt(x), 8192)                                             \
  X(sycl::half_precision::exp(x), std::exp(x), 8192)                                               \
  X(sycl::half_precision::exp10(x), std::pow(10.0L, x), 8192)                                      \
  X(sycl::half_precision::log(x), std::log(x), 8192)                                               \
  X(sycl::half_precision::log2(x), std::log2(x), 8192)                                             \
  X(sycl::half_precision::log10(x), std::log10(x), 8192)                                           \
  X(x / y, x / y, 0.501)

#define COUNT(call, reference, ulps) +1
constexpr int function_count = 0 FUNCTIONS(COUNT);

template <typename T> struct sample {
  T x;
  T y;
  int n;
  T results[function_count];
};

// The distance between the values of T around `value`.
template <typename T> exact last_place(exact value) {
  using limits = std::numeric_limits<T>;
  const int exponent = value == 0 ? limits::min_exponent : std::ilogb(value) + 1;
  return std::ldexp(1.0L, std::clamp(exponent, limits::min_exponent, limits::max_exponent) -
                              limits::digits);
}

template <typename T> exact neighbour(exact x, exact y) {
  if (!std::islessgreater(x, y))
    return x == y ? y : reference::undefined;
  if (std::isinf(x))
    return std::copysign(exact(std::numeric_limits<T>::max()), x);
  const exact next = x + std::copysign(last_place<T>(std::nextafter(x, y)), y - x);
  return next == 0 ? std::copysign(0.0L, x) : next;
}

template <typename T> bool within(exact found, exact wanted, double ulps) {
  if (std::isnan(wanted) || std::isnan(found))
    return std::isnan(wanted) && std::isnan(found);
  if (wanted == 0 && found == 0)
    return ulps == any_zero || std::signbit(found) == std::signbit(wanted);
  if (std::isinf(wanted))
    return found == wanted;
  // Infinity stands for the power of two that follows the largest value.
  const exact beyond = std::ldexp(1.0L, std::numeric_limits<T>::max_exponent);
  return std::fabs(std::clamp(found, -beyond, beyond) - std::clamp(wanted, -beyond, beyond)) <=
         ulps * last_place<T>(wanted);
}

template <typename T> std::vector<sample<T>> samples() {
  using limits = std::numeric_limits<T>;
  std::vector<T> special{limits::quiet_NaN()};
  for (const T size : {T(0), T(0.25), T(0.5), T(1), T(1.5), T(2), T(3), T(1) + limits::epsilon(),
                       T(1) - limits::epsilon(), T(1) / limits::epsilon() + T(1),
                       limits::denorm_min(), limits::min(), limits::max(), limits::infinity()})
    special.insert(special.end(), {size, -size});
  const int powers[] = {0, 1, -1, 2, -2, 3, -3, 7, 100, -101, 100000001, -300000063, INT32_MIN};

  std::vector<sample<T>> all;
  for (const T x : special)
    for (const T y : special)
      all.push_back({x, y, powers[all.size() % std::size(powers)], {}});

  std::mt19937_64 random(2020); // NOLINT(bugprone-random-generator-seed): failures must repeat
  const auto draw = [&] {
    const int exponent = random() % 3 == 0
                             ? int(random() % (2 * limits::max_exponent)) - limits::max_exponent
                             : int(random() % 10) - 2;
    return T(std::ldexp(std::uniform_real_distribution<double>(-1, 1)(random), exponent));
  };
  for (int i = 0; i < 3000; ++i)
    all.push_back({draw(), draw(), int(random() % 41) - 20, {}});
  return all;
}

template <typename T> void compute(sample<T> &s) {
  const T x = s.x;
  const T y = s.y;
  const int n = s.n;
  T second;
  int count;
  T *result = s.results;
#define COMPUTE(call, reference, ulps) *result++ = call;
  FUNCTIONS(COMPUTE)
}

// Reports each function's first miss, and returns how many functions missed.
template <typename T> int misses(const char *type) {
  std::vector<sample<T>> all = samples<T>();
  {
    sycl::buffer buffer(all);
    sycl::queue().submit([&](sycl::handler &h) {
      const sycl::accessor each(buffer, h);
      h.parallel_for(all.size(), [=](sycl::id<1> i) { compute(each[i]); });
    });
  }

  bool missed[function_count] = {};
  for (const sample<T> &s : all) {
    const exact x = s.x;
    const exact y = s.y;
    const int n = s.n;
    exact second;
    int count;
    int index = 0;
    const auto verify = [&](const char *call, exact wanted, double ulps) {
      const exact found = s.results[index];
      if (!within<T>(found, wanted, ulps) && !std::exchange(missed[index], true))
        std::fprintf(stderr, "%s %s with x=%La y=%La n=%d: %La, not %La\n", type, call, x, y, n,
                     found, wanted);
      ++index;
    };
#define VERIFY(call, reference, ulps) verify(#call, reference, ulps);
    FUNCTIONS(VERIFY)
  }
  return std::count(std::begin(missed), std::end(missed), true);
}

int main() {
  CHECK_EQ(misses<sycl::half>("half") + misses<float>("float") + misses<double>("double"), 0);
}
