// <cmath>, std::complex, header-only algorithms, printf and a passing assert in kernels.
// FLAGS: -O2
// FLAGS: -O0
// OUTPUT: item 7 of 5000000000: 2.50 x text
// OUTPUT: no arguments
// NOT-DPCPP: its kernels may not recurse, as std::sort does
#include "../types/parts/expect.hpp"

#include <algorithm>
#include <array>
#include <cassert>
#include <cmath>
#include <complex>
#include <cstdio>
#include <cstring>
#include <functional>
#include <numeric>
#include <optional>
#include <tuple>

template <typename T> bool close(T found, T wanted) { return std::abs(found - wanted) < 1e-4; }

template <typename T> void cmath(checker &c) {
  const T x = T(0.5) * c.one;
  EXPECT(close(std::asin(std::sin(x)), x) && close(std::acos(std::cos(x)), x));
  EXPECT(close(std::atan(std::tan(x)), x) && close(std::atan2(x, x), T(0.785398)));
  EXPECT(close(std::asinh(std::sinh(x)), x) && close(std::acosh(std::cosh(x)), x));
  EXPECT(close(std::atanh(std::tanh(x)), x) && close(std::erf(x) + std::erfc(x), T(1)));
  EXPECT(close(std::log(std::exp(x)), x) && close(std::log1p(std::expm1(x)), x));
  EXPECT(close(std::log2(std::exp2(x)), x) && close(std::log10(std::pow(T(10), x)), x));
  EXPECT(close(std::lgamma(x), std::log(std::tgamma(x))) && close(std::cbrt(x / 4), x));
  EXPECT(close(std::hypot(6 * x, T(4)), T(5)) && close(std::hypot(2 * x, T(2), T(2)), T(3)));
  EXPECT(std::lround(x) == 1 && std::llround(-x) == -1 && std::lrint(x) == 0);
  EXPECT(std::llrint(3 * x) == 2 && std::nearbyint(x) == 0 && std::fdim(x, T(0)) == x);
  EXPECT(std::scalbn(x, 2) == 2 && std::scalbln(x, 1L) == 1 && std::ilogb(x) == -1);
  EXPECT(std::nextafter(x, T(1)) > x && std::fpclassify(x) == FP_NORMAL && std::isnan(x * NAN));
  T whole = 0;
  int quotient = 0;
  EXPECT(std::modf(3 * x, &whole) == x && whole == 1);
  EXPECT(std::remquo(T(3.125), x, &quotient) == T(0.125) && quotient % 8 == 6);
}

template <typename T> void complex_numbers(checker &c) {
  using complex = std::complex<T>;
  const complex z(3 * c.one, 4);
  EXPECT(z * z == complex(-7, 24) && close(z * z / z, z) && close(std::abs(z), T(5)));
  EXPECT(close(std::polar(T(5), std::arg(z)), z) && close(std::sqrt(z), complex(2, 1)));
  EXPECT(close(std::exp(std::log(z)), z) && close(std::pow(z, 2), z * z));
  EXPECT(close(std::pow(z, complex(0.5, 0)), complex(2, 1)) && std::proj(z) == z);
}

void algorithms(checker &c) {
  std::array<int, 6> values{5 * c.one, 3, 9, 1, 7, 3};
  EXPECT(std::accumulate(values.begin(), values.end(), 1, std::multiplies<>()) == 2835);
  EXPECT(*std::max_element(values.begin(), values.end()) == 9);
  std::make_heap(values.begin(), values.end());
  std::sort_heap(values.begin(), values.end());
  EXPECT(values == std::array{1, 3, 3, 5, 7, 9});
  EXPECT(std::lower_bound(values.begin(), values.end(), 4) - values.begin() == 3);
  std::reverse(values.begin(), values.end());
  std::sort(values.begin(), values.begin() + 5 * c.one);
  EXPECT(values == std::array{3, 3, 5, 7, 9, 1});
  std::copy_n(values.begin() + 4, 2 * c.one, values.begin());
  std::swap(values[0], values[1]);
  EXPECT(std::tie(values[0], values[1]) == std::tuple(1, 9));
  EXPECT(std::optional<int>(c.one).value_or(2) == 1 && std::gcd(12 * c.one, 18) == 6);
  EXPECT(std::strlen(&"text"[c.one]) == 3 && std::labs(-c.one) == 1);
  assert(c.one == 1);
}

int main() {
  run_on_host_and_device<cmath<float>, cmath<double>, complex_numbers<float>,
                         complex_numbers<double>, algorithms>();
  sycl::queue()
      .single_task([] {
        std::printf("item %d of %ld: %.2f %c %s\n", 7, 5000000000, 2.5F, 'x', "text");
        sycl::ext::oneapi::experimental::printf("no arguments\n");
      })
      .wait();
}
