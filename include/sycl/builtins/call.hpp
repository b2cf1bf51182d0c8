// How a built-in function takes scalars, vecs, swizzles and marrays.
//
// Each function is one variadic template. That is cheap to parse, and it is less specialised than
// any function of <cmath>, <algorithm> or the program that matches as well, so opening namespace
// sycl makes no call ambiguous. Where the specification's template arguments are not the types of
// the first arguments, a second overload takes them.
#pragma once

#include <sycl/detail/declarations.hpp>
#include <sycl/detail/rounding.hpp>
#include <sycl/detail/shape.hpp>
#include <sycl/half.hpp>

namespace sycl {
inline namespace _V1 {
namespace detail {

// The number that a scalar argument is or converts to, as an atomic_ref does; else void.
template <typename T> std::enable_if_t<std::is_arithmetic_v<T>, T> as_number(T);
template <typename T>
std::enable_if_t<std::is_same_v<T, ext::oneapi::bfloat16>, float> as_number(T);
half as_number(half);
float as_number(float);
double as_number(double);
int as_number(int);
unsigned as_number(unsigned);
long as_number(long);
unsigned long as_number(unsigned long);
void as_number(...);
template <typename A> using number_t = decltype(detail::as_number(std::declval<A>()));

template <typename T> inline constexpr bool is_whole = std::is_integral_v<T>;
template <> inline constexpr bool is_whole<bool> = false;

// The floating-point types have a bit each, the widest the highest; 8 is for what is no number.
template <typename T> inline constexpr int precision_bit = std::is_integral_v<T> ? 0 : 8;
template <> inline constexpr int precision_bit<half> = 1;
template <> inline constexpr int precision_bit<float> = 2;
template <> inline constexpr int precision_bit<double> = 4;

template <int Bits>
struct widest_real
    : std::enable_if<
          (Bits > 0 && Bits < 8),
          std::conditional_t<Bits >= 4, double, std::conditional_t<Bits >= 2, float, half>>> {};

template <typename First, typename... Rest>
struct same_whole
    : std::enable_if<is_whole<First> &&
                         ((is_whole<Rest> && std::is_signed_v<Rest> == std::is_signed_v<First> &&
                           std::numeric_limits<Rest>::digits ==
                               std::numeric_limits<First>::digits) &&
                          ...),
                     First> {};

template <typename T> inline constexpr bool is_supported_real = is_real<T> && sizeof(T) <= 8;

// Scalars take the widest floating-point type among them, or must be integers of one kind. Beside
// a vec or an marray, they take its element type.
template <typename Widest, typename... A>
struct real_call
    : std::enable_if<is_supported_real<element_t<Widest>> && (fits<A, Widest> && ...), Widest> {};
template <typename Widest, typename... A>
struct whole_call
    : std::enable_if<is_whole<element_t<Widest>> && (fits<A, Widest> && ...), Widest> {};

template <typename... A> auto real_scalars(int) -> widest_real<(precision_bit<number_t<A>> | ...)>;
template <typename... A> auto real_scalars(...) -> widest_real<0>;
template <typename... A>
auto whole_scalars(int)
    -> std::enable_if_t<(is_whole<number_t<A>> && ...), same_whole<number_t<A>...>>;
template <typename... A> auto whole_scalars(...) -> std::enable_if<false>;

template <typename... A> struct real_call<void, A...> : decltype(real_scalars<A...>(0)) {};
template <typename... A> struct whole_call<void, A...> : decltype(whole_scalars<A...>(0)) {};

template <typename Widest, typename... A>
struct numeric_call : real_call<Widest, A...>, whole_call<Widest, A...> {};

// The type in which a function of `Arity` arguments works, if it takes these.
template <template <typename...> class Call, std::size_t Arity, typename... A>
using call_t = typename Call<std::enable_if_t<sizeof...(A) == Arity, widest_t<A...>>, A...>::type;
template <typename... A> using real_t = call_t<real_call, sizeof...(A), A...>;

// Whether these are scalars of several types, which the specification does not allow.
template <typename First, typename... Rest>
inline constexpr bool are_mixed =
    std::is_void_v<widest_t<First, Rest...>> && !(std::is_same_v<First, Rest> && ...);

// A parameter that takes what a `T` takes, but is a worse match.
template <typename T> struct converted {
  template <typename U, std::enable_if_t<std::is_convertible_v<const U &, T>, int> = 0>
  converted(const U &from) : value([&]() -> T { return from; }()) {}
  T value;
};

// The 16-bit floats compute in float.
template <typename V, typename T = element_t<V>>
using wide_t = std::conditional_t<is_real<T> && sizeof(T) < 4, float, T>;

template <typename Result, auto Function, typename... A> Result apply(const A &...a) {
  if constexpr (shape<Result>::lanes == 0) {
    return static_cast<Result>(Function(a...));
  } else {
    Result result{};
    for (std::size_t i = 0; i < Result::size(); ++i) {
      const auto element = Function(detail::lane(a, i)...);
      if constexpr (std::is_same_v<decltype(element), const bool>)
        result[i] = truth_in<Result>(element);
      else
        result[i] = static_cast<element_t<Result>>(element);
    }
    return result;
  }
}

} // namespace detail
} // namespace _V1
} // namespace sycl

// Defines `name` to apply `detail::scalar::name<Compute>` to each lane. `Result` and `Compute` may
// use V, the type that the rule `Call` makes of the arguments.
#define __OLSYCL_BUILTIN(name, arity, Call, Result, Compute)                                       \
  template <typename... A, typename V = detail::call_t<detail::Call, arity, A...>>                 \
  Result name(A... a) {                                                                            \
    return detail::apply<Result, detail::scalar::name<Compute>>(a...);                             \
  }
#define __OLSYCL_REAL_BUILTIN(name, arity)                                                         \
  __OLSYCL_BUILTIN(name, arity, real_call, V, detail::wide_t<V>)
#define __OLSYCL_WHOLE_BUILTIN(name, arity)                                                        \
  __OLSYCL_BUILTIN(name, arity, whole_call, V, detail::element_t<V>)
