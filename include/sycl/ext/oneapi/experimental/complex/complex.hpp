// sycl_ext_oneapi_complex: complex numbers of half, float and double, which compute as
// `std::complex` does. sycl.hpp includes this only if the program defines the extension's macro.
#pragma once

#include <sycl/half.hpp>
#include <sycl/marray.hpp>
#include <sycl/stream.hpp>

#include <complex>

#ifndef SYCL_EXT_ONEAPI_COMPLEX
#define SYCL_EXT_ONEAPI_COMPLEX 1
#endif

namespace sycl {
inline namespace _V1 {
namespace ext::oneapi::experimental {
template <class T> class complex;
} // namespace ext::oneapi::experimental

namespace detail::complexes {

using ext::oneapi::experimental::complex;

template <class T>
inline constexpr bool is_part =
    std::is_same_v<T, half> || std::is_same_v<T, float> || std::is_same_v<T, double>;

// The type of the parts of the complex number that an argument stands for.
template <class T, class = void> struct part {};
template <class T> struct part<T, std::enable_if_t<is_part<T> || std::is_integral_v<T>>> {
  using type = std::conditional_t<is_part<T>, T, double>;
};
template <class T> struct part<complex<T>> {
  using type = T;
};
template <class T> using part_t = typename part<T>::type;

// An integer leaves the choice to the other argument.
template <class A, class B>
using promoted_t =
    std::conditional_t<std::is_integral_v<A> ||
                           (!std::is_integral_v<B> && sizeof(part_t<B>) > sizeof(part_t<A>)),
                       part_t<B>, part_t<A>>;

template <class T> inline constexpr bool is_complex = false;
template <class T> inline constexpr bool is_complex<complex<T>> = true;
template <class T, std::size_t N> inline constexpr bool is_complex<marray<complex<T>, N>> = true;

// The standard has no complex half.
template <class T> using wide_t = std::conditional_t<std::is_same_v<T, half>, float, T>;
template <class T> constexpr std::complex<wide_t<T>> widen(const complex<T> &z) { return z; }

// An marray of `function` of the arguments' elements. A scalar goes with every element.
template <class Function, class... Args> auto map(Function function, const Args &...args) {
  constexpr std::size_t count = (lanes_of<Args> | ...);
  static_assert(((lanes_of<Args> == 0 || lanes_of<Args> == count) && ...),
                "the marrays differ in size");
  marray<decltype(function(detail::lane(args, 0)...)), count> result;
  for (std::size_t i = 0; i != count; ++i)
    result[i] = function(detail::lane(args, i)...);
  return result;
}

} // namespace detail::complexes

namespace ext::oneapi::experimental {

template <class T> class complex {
  static_assert(sycl::detail::complexes::is_part<T>,
                "a complex number is of half, float or double");
  using wide = sycl::detail::complexes::wide_t<T>;

public:
  using value_type = T;

  constexpr complex(T real = T(), T imag = T()) : real_(real), imag_(imag) {}
  template <class X>
  constexpr complex(const complex<X> &z)
      : real_(static_cast<T>(z.real())), imag_(static_cast<T>(z.imag())) {}
  template <class X>
  constexpr complex(const std::complex<X> &z)
      : real_(static_cast<T>(z.real())), imag_(static_cast<T>(z.imag())) {}
  template <class X> constexpr operator std::complex<X>() const {
    return {static_cast<X>(real_), static_cast<X>(imag_)};
  }

  constexpr T real() const { return real_; }
  constexpr T imag() const { return imag_; }
  constexpr void real(T value) { real_ = value; }
  constexpr void imag(T value) { imag_ = value; }

  constexpr complex &operator=(T x) { return *this = complex(x); }

  friend constexpr complex operator+(const complex &z) { return z; }
  friend constexpr complex operator-(const complex &z) { return {-z.real_, -z.imag_}; }

#define __OLSYCL_ARITHMETIC(op)                                                                    \
  friend complex operator op(const complex &z, const complex &w) {                                 \
    return z.widened() op w.widened();                                                             \
  }                                                                                                \
  friend complex operator op(const complex &z, T y) {                                              \
    return z.widened() op static_cast<wide>(y);                                                    \
  }                                                                                                \
  friend complex operator op(T x, const complex &w) {                                              \
    return static_cast<wide>(x) op w.widened();                                                    \
  }                                                                                                \
  friend complex &operator op## = (complex & z, T y) { return z = z op y; }                        \
  template <class X> friend complex &operator op## = (complex & z, const complex<X> &w) {          \
    return z = z op complex(w);                                                                    \
  }
  __OLSYCL_ARITHMETIC(+)
  __OLSYCL_ARITHMETIC(-)
  __OLSYCL_ARITHMETIC(*)
  __OLSYCL_ARITHMETIC(/)
#undef __OLSYCL_ARITHMETIC

  friend constexpr bool operator==(const complex &z, const complex &w) {
    return z.real_ == w.real_ && z.imag_ == w.imag_;
  }
  friend constexpr bool operator==(const complex &z, T y) { return z == complex(y); }
  friend constexpr bool operator==(T x, const complex &w) { return complex(x) == w; }
  friend constexpr bool operator!=(const complex &z, const complex &w) { return !(z == w); }
  friend constexpr bool operator!=(const complex &z, T y) { return !(z == y); }
  friend constexpr bool operator!=(T x, const complex &w) { return !(x == w); }

  template <class Char, class Traits>
  friend std::basic_istream<Char, Traits> &operator>>(std::basic_istream<Char, Traits> &in,
                                                      complex &z) {
    if (std::complex<wide> read; in >> read)
      z = read;
    return in;
  }
  template <class Char, class Traits>
  friend std::basic_ostream<Char, Traits> &operator<<(std::basic_ostream<Char, Traits> &out,
                                                      const complex &z) {
    return out << z.widened();
  }
  friend const stream &operator<<(const stream &out, const complex &z) {
    return out << '(' << z.real_ << ',' << z.imag_ << ')';
  }

private:
  constexpr std::complex<wide> widened() const { return *this; }

  T real_;
  T imag_;
};

#define __OLSYCL_ON_ELEMENTS(name, Element)                                                        \
  template <class T, std::size_t N> auto name(const marray<Element, N> &x) {                       \
    return sycl::detail::complexes::map([](const Element &z) { return experimental::name(z); },    \
                                        x);                                                        \
  }
#define __OLSYCL_FUNCTION(Result, name)                                                            \
  template <class T> Result name(const complex<T> &z) {                                            \
    return static_cast<Result>(std::name(sycl::detail::complexes::widen(z)));                      \
  }                                                                                                \
  __OLSYCL_ON_ELEMENTS(name, complex<T>)
// Also of a real number, whose imaginary part is zero.
#define __OLSYCL_OF_REAL(name)                                                                     \
  template <class X, class T = sycl::detail::complexes::part_t<X>,                                 \
            std::enable_if_t<!sycl::detail::complexes::is_complex<X>, int> = 0>                    \
  constexpr auto name(X x) {                                                                       \
    return experimental::name(complex<T>(static_cast<T>(x)));                                      \
  }

template <class T> constexpr T real(const complex<T> &z) { return z.real(); }
template <class T> constexpr T imag(const complex<T> &z) { return z.imag(); }
__OLSYCL_ON_ELEMENTS(real, complex<T>)
__OLSYCL_ON_ELEMENTS(imag, complex<T>)
__OLSYCL_FUNCTION(T, abs)
__OLSYCL_FUNCTION(T, arg)
__OLSYCL_FUNCTION(T, norm)
// clang-format off
#define __OLSYCL_FUNCTIONS(X)                                                                      \
  X(conj) X(proj) X(log) X(log10) X(sqrt) X(exp) X(sin) X(cos) X(tan) X(asin) X(acos) X(atan)      \
  X(sinh) X(cosh) X(tanh) X(asinh) X(acosh) X(atanh)
// clang-format on
#define __OLSYCL_COMPLEX_RESULT(name) __OLSYCL_FUNCTION(complex<T>, name)
__OLSYCL_FUNCTIONS(__OLSYCL_COMPLEX_RESULT)
__OLSYCL_OF_REAL(real)
__OLSYCL_OF_REAL(imag)
__OLSYCL_OF_REAL(arg)
__OLSYCL_OF_REAL(norm)
__OLSYCL_OF_REAL(conj)
__OLSYCL_OF_REAL(proj)
__OLSYCL_ON_ELEMENTS(proj, T)

#undef __OLSYCL_COMPLEX_RESULT
#undef __OLSYCL_FUNCTIONS
#undef __OLSYCL_OF_REAL
#undef __OLSYCL_FUNCTION
#undef __OLSYCL_ON_ELEMENTS

template <class T, std::enable_if_t<sycl::detail::complexes::is_part<T>, int> = 0>
complex<T> polar(const T &rho, const T &theta = T()) {
  return std::polar<sycl::detail::complexes::wide_t<T>>(rho, theta);
}

template <class A, class B = sycl::detail::element_t<A>,
          std::enable_if_t<(sycl::detail::lanes_of<A> | sycl::detail::lanes_of<B>) != 0, int> = 0>
auto polar(const A &rho, const B &theta = B()) {
  using T = sycl::detail::element_t<std::conditional_t<sycl::detail::lanes_of<A> != 0, A, B>>;
  return sycl::detail::complexes::map([](T r, T angle) { return experimental::polar(r, angle); },
                                      rho, theta);
}

template <
    class A, class B,
    std::enable_if_t<
        sycl::detail::complexes::is_complex<A> || sycl::detail::complexes::is_complex<B>, int> = 0>
auto pow(const A &base, const B &exponent) {
  using namespace sycl::detail::complexes;
  if constexpr ((sycl::detail::lanes_of<A> | sycl::detail::lanes_of<B>) != 0) {
    return map([](const auto &x, const auto &y) { return experimental::pow(x, y); }, base,
               exponent);
  } else {
    using result = complex<promoted_t<A, B>>;
    return result(std::pow(widen(result(base)), widen(result(exponent))));
  }
}

} // namespace ext::oneapi::experimental
} // namespace _V1
} // namespace sycl
