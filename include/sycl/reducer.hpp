// reducer: how a kernel adds to a reduction.
#pragma once

#include <sycl/detail/combiner.hpp>
#include <sycl/detail/shared.hpp>

#include <cstddef>

namespace sycl {
inline namespace _V1 {

// A view of partial results that are the work-item's own, so that combining needs no atomics, or
// else its work-group's.
template <class T, class BinaryOperation, int Dimensions, bool HasIdentity> class reducer {
  using combiner = detail::combiner<T, BinaryOperation, HasIdentity>;
  using partial = typename combiner::partial;
  using operation = detail::operation;

  template <int D, operation Kind, bool Also = true>
  using if_operation =
      std::enable_if_t<D == 0 && detail::operation_of<BinaryOperation, T>() == Kind && Also, int>;
  template <int D, operation Kind> using if_bitwise = if_operation<D, Kind, std::is_integral_v<T>>;
  template <int D>
  using if_counter =
      if_operation<D, operation::add, std::is_integral_v<T> && !std::is_same_v<T, bool>>;

public:
  using value_type = T;
  using binary_operation = BinaryOperation;
  static constexpr int dimensions = Dimensions;

  reducer(const reducer &) = delete;
  reducer &operator=(const reducer &) = delete;

  template <int D = Dimensions, std::enable_if_t<D == 0, int> = 0>
  reducer &combine(const T &value) {
    if constexpr (detail::combines_atomically<combiner>)
      if (is_shared_) {
        detail::combine_atomically<combiner>(partials_, value);
        return *this;
      }
    *partials_ = combine_(*partials_, value);
    return *this;
  }

  template <int D = Dimensions, std::enable_if_t<D == 1, int> = 0>
  reducer<T, BinaryOperation, 0, HasIdentity> operator[](std::size_t index) {
    return detail::internals::make<reducer<T, BinaryOperation, 0, HasIdentity>>(
        combine_, partials_ + index, is_shared_);
  }

  template <bool Has = HasIdentity, std::enable_if_t<Has, int> = 0> T identity() const {
    return combine_.identity;
  }

  // These are members so that they also apply to the temporary that `[]` returns.
  template <int D = Dimensions, if_operation<D, operation::add> = 0>
  reducer &operator+=(const T &value) {
    return combine(value);
  }
  template <int D = Dimensions, if_operation<D, operation::multiply> = 0>
  reducer &operator*=(const T &value) {
    return combine(value);
  }
  template <int D = Dimensions, if_bitwise<D, operation::all_bits> = 0>
  reducer &operator&=(const T &value) {
    return combine(value);
  }
  template <int D = Dimensions, if_bitwise<D, operation::any_bit> = 0>
  reducer &operator|=(const T &value) {
    return combine(value);
  }
  template <int D = Dimensions, if_bitwise<D, operation::odd_bits> = 0>
  reducer &operator^=(const T &value) {
    return combine(value);
  }
  template <int D = Dimensions, if_counter<D> = 0> reducer &operator++() { return combine(1); }
  template <int D = Dimensions, if_counter<D> = 0> void operator++(int) { combine(1); }

private:
  friend detail::internals;
  reducer(detail::internals, const combiner &with, partial *partials, bool is_shared)
      : combine_(with), partials_(partials), is_shared_(is_shared) {}

  const combiner &combine_;
  partial *partials_;
  bool is_shared_;
};

} // namespace _V1
} // namespace sycl
