// A binary operation as something that can fold any number of values, none included.
#pragma once

#include <sycl/functional.hpp>

#include <optional>

namespace sycl {
inline namespace _V1 {
namespace detail {

// `op(x, y)`, written so that a loop of them can be vectorised. SYCL leaves the order of a
// reduction open, but not that of the arithmetic around it, so only this may be reassociated.
template <class T, class Op> T combine_in_any_order(Op op, const T &x, const T &y) {
#pragma clang fp reassociate(on)
  constexpr bool is_float = std::is_same_v<T, float>;
  constexpr operation kind =
      is_float || std::is_same_v<T, double> ? operation_of<Op, T>() : operation::other;
  if constexpr (kind == operation::add)
    return x + y;
  else if constexpr (kind == operation::multiply)
    return x * y;
  else if constexpr (kind == operation::min)
    return is_float ? __builtin_fminf(x, y) : __builtin_fmin(x, y);
  else if constexpr (kind == operation::max)
    return is_float ? __builtin_fmaxf(x, y) : __builtin_fmax(x, y);
  else
    return static_cast<T>(op(x, y));
}

// `partial` is the fold of some values, and `nothing()` that of none.
template <class T, class Op, bool HasIdentity> struct combiner {
  using value_type = T;
  using binary_operation = Op;
  using partial = T;
  static constexpr bool has_identity = true;

  partial nothing() const { return identity; }
  partial operator()(const partial &x, const partial &y) const {
    return combine_in_any_order(op, x, y);
  }
  // `init` combined with what `values` holds.
  T fold_into(const T &init, const partial &values) const { return (*this)(init, values); }

  Op op;
  T identity;
};

template <class T, class Op> struct combiner<T, Op, false> {
  using value_type = T;
  using binary_operation = Op;
  using partial = std::optional<T>;
  static constexpr bool has_identity = false;

  partial nothing() const { return std::nullopt; }
  partial operator()(const partial &x, const partial &y) const {
    return x ? partial(fold_into(*x, y)) : y;
  }
  T fold_into(const T &init, const partial &values) const {
    return values ? combine_in_any_order(op, init, *values) : init;
  }

  Op op;
};

// A combiner with `Op`'s known identity for `T`, if it has one.
template <class T, class Op> auto default_combiner(const Op &op) {
  if constexpr (has_known_identity_v<Op, T>)
    return combiner<T, Op, true>{op, known_identity<Op, T>::value};
  else
    return combiner<T, Op, false>{op};
}

} // namespace detail
} // namespace _V1
} // namespace sycl
