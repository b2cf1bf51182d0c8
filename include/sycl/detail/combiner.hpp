// A binary operation as something that can fold any number of values, none included.
#pragma once

#include <sycl/atomic_fence.hpp>
#include <sycl/functional.hpp>

#include <optional>

namespace sycl {
inline namespace _V1 {
namespace detail {

// `op(x, y)`, with the processor's own minimum and maximum. Nothing here may be reassociated, or a
// reduction would round otherwise in each version of its kernel.
template <class T, class Op> T apply_operation(Op op, const T &x, const T &y) {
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
  partial operator()(const partial &x, const partial &y) const { return apply_operation(op, x, y); }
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
    return values ? apply_operation(op, init, *values) : init;
  }

  Op op;
};

template <class Combiner>
inline constexpr operation combiner_operation =
    operation_of<typename Combiner::binary_operation, typename Combiner::value_type>();

// Whether one atomic instruction does a combiner's work, with the same result in any order.
template <class Combiner, class T = typename Combiner::partial,
          operation Kind = combiner_operation<Combiner>>
inline constexpr bool combines_atomically =
    std::is_integral_v<T> && (sizeof(T) == 4 || sizeof(T) == 8) &&
    (Kind == operation::add || Kind == operation::all_bits || Kind == operation::any_bit ||
     Kind == operation::odd_bits || Kind == operation::min || Kind == operation::max);

// `partial` is in work-group memory.
template <class Combiner, class T> void combine_atomically(T *partial, T value) {
  constexpr operation kind = combiner_operation<Combiner>;
  const scope_argument announced(memory_scope::work_group);
  constexpr int order = __ATOMIC_RELAXED, scope = __MEMORY_SCOPE_WRKGRP;
  if constexpr (kind == operation::add)
    __scoped_atomic_fetch_add(partial, value, order, scope);
  else if constexpr (kind == operation::all_bits)
    __scoped_atomic_fetch_and(partial, value, order, scope);
  else if constexpr (kind == operation::any_bit)
    __scoped_atomic_fetch_or(partial, value, order, scope);
  else if constexpr (kind == operation::odd_bits)
    __scoped_atomic_fetch_xor(partial, value, order, scope);
  else if constexpr (kind == operation::min)
    __scoped_atomic_fetch_min(partial, value, order, scope);
  else
    __scoped_atomic_fetch_max(partial, value, order, scope);
}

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
