// range, id and nd_range: the shapes of launches and buffers, and positions within them.
#pragma once

#include <sycl/detail/shape.hpp>
#include <sycl/detail/shared.hpp>

#include <cstddef>
#include <type_traits>

namespace sycl {
inline namespace _V1 {

template <int Dimensions = 1, bool WithOffset = true> class item;

namespace detail {

template <class T>
using if_index_scalar = std::enable_if_t<std::is_integral_v<T> || std::is_enum_v<T>, int>;

// Braces would refuse to narrow an `int` to `size_t`, so integers are taken as they are.
template <int Dimensions, class... T>
using if_integers =
    std::enable_if_t<sizeof...(T) == Dimensions && (std::is_integral_v<T> && ...), int>;

#define __OLSYCL_INDEX_BINARY(OP)                                                                  \
  friend constexpr Self operator OP(const Self &lhs, const Self &rhs) noexcept {                   \
    Self result;                                                                                   \
    for (int d = 0; d < Dimensions; ++d)                                                           \
      result[d] = lhs[d] OP rhs[d];                                                                \
    return result;                                                                                 \
  }                                                                                                \
  template <class T, if_index_scalar<T> = 0>                                                       \
  friend constexpr Self operator OP(const Self &lhs, const T &rhs) noexcept {                      \
    return lhs OP splat(static_cast<std::size_t>(rhs));                                            \
  }                                                                                                \
  template <class T, if_index_scalar<T> = 0>                                                       \
  friend constexpr Self operator OP(const T &lhs, const Self &rhs) noexcept {                      \
    return splat(static_cast<std::size_t>(lhs)) OP rhs;                                            \
  }

#define __OLSYCL_INDEX_ARITHMETIC(OP, ASSIGN)                                                      \
  __OLSYCL_INDEX_BINARY(OP)                                                                        \
  friend constexpr Self &operator ASSIGN(Self &lhs, const Self &rhs) noexcept {                    \
    return lhs = lhs OP rhs;                                                                       \
  }                                                                                                \
  template <class T, if_index_scalar<T> = 0>                                                       \
  friend constexpr Self &operator ASSIGN(Self &lhs, const T &rhs) noexcept {                       \
    return lhs = lhs OP rhs;                                                                       \
  }

// What range and id share. `Self` is the derived class.
template <class Self, int Dimensions> class index_array {
  static_assert(Dimensions >= 1 && Dimensions <= 3, "SYCL index spaces have 1, 2 or 3 dimensions");

public:
  static constexpr int dimensions = Dimensions;

  constexpr std::size_t get(int dimension) const noexcept { return values_[dimension]; }
  constexpr std::size_t &operator[](int dimension) noexcept { return values_[dimension]; }
  constexpr std::size_t operator[](int dimension) const noexcept { return values_[dimension]; }

  friend constexpr bool operator==(const Self &lhs, const Self &rhs) noexcept {
    bool equal = true;
    for (int d = 0; d < Dimensions; ++d)
      equal &= lhs[d] == rhs[d];
    return equal;
  }
  friend constexpr bool operator!=(const Self &lhs, const Self &rhs) noexcept {
    return !(lhs == rhs);
  }

  __OLSYCL_INDEX_ARITHMETIC(+, +=)
  __OLSYCL_INDEX_ARITHMETIC(-, -=)
  __OLSYCL_INDEX_ARITHMETIC(*, *=)
  __OLSYCL_INDEX_ARITHMETIC(/, /=)
  __OLSYCL_INDEX_ARITHMETIC(%, %=)
  __OLSYCL_INDEX_ARITHMETIC(<<, <<=)
  __OLSYCL_INDEX_ARITHMETIC(>>, >>=)
  __OLSYCL_INDEX_ARITHMETIC(&, &=)
  __OLSYCL_INDEX_ARITHMETIC(|, |=)
  __OLSYCL_INDEX_ARITHMETIC(^, ^=)
  __OLSYCL_INDEX_BINARY(&&)
  __OLSYCL_INDEX_BINARY(||)
  __OLSYCL_INDEX_BINARY(<)
  __OLSYCL_INDEX_BINARY(>)
  __OLSYCL_INDEX_BINARY(<=)
  __OLSYCL_INDEX_BINARY(>=)

  friend constexpr Self operator+(const Self &rhs) noexcept { return rhs; }
  friend constexpr Self operator-(const Self &rhs) noexcept { return 0 - rhs; }
  friend constexpr Self &operator++(Self &rhs) noexcept { return rhs += 1; }
  friend constexpr Self &operator--(Self &rhs) noexcept { return rhs -= 1; }
  friend constexpr Self operator++(Self &lhs, int) noexcept { return ++lhs - 1; }
  friend constexpr Self operator--(Self &lhs, int) noexcept { return --lhs + 1; }

protected:
  constexpr index_array() noexcept : values_{} {}
  constexpr explicit index_array(std::size_t a) noexcept : values_{a} {}
  constexpr index_array(std::size_t a, std::size_t b) noexcept : values_{a, b} {}
  constexpr index_array(std::size_t a, std::size_t b, std::size_t c) noexcept : values_{a, b, c} {}

private:
  static constexpr Self splat(std::size_t value) noexcept {
    Self result;
    for (int d = 0; d < Dimensions; ++d)
      result[d] = value;
    return result;
  }

  std::size_t values_[Dimensions];
};

#undef __OLSYCL_INDEX_ARITHMETIC
#undef __OLSYCL_INDEX_BINARY

} // namespace detail

template <int Dimensions = 1>
class range : public detail::index_array<range<Dimensions>, Dimensions> {
  using base = detail::index_array<range, Dimensions>;

public:
  constexpr range() noexcept = default;
  template <int D = Dimensions, std::enable_if_t<D == 1, int> = 0>
  constexpr range(std::size_t dim0) noexcept : base(dim0) {}
  template <int D = Dimensions, std::enable_if_t<D == 2, int> = 0>
  constexpr range(std::size_t dim0, std::size_t dim1) noexcept : base(dim0, dim1) {}
  template <int D = Dimensions, std::enable_if_t<D == 3, int> = 0>
  constexpr range(std::size_t dim0, std::size_t dim1, std::size_t dim2) noexcept
      : base(dim0, dim1, dim2) {}
  template <class... T, detail::if_integers<Dimensions, T...> = 0>
  constexpr range(T... dims) noexcept : base(static_cast<std::size_t>(dims)...) {}

  constexpr std::size_t size() const noexcept {
    std::size_t product = 1;
    for (int d = 0; d < Dimensions; ++d)
      product *= this->get(d);
    return product;
  }
};

range(std::size_t) -> range<1>;
range(std::size_t, std::size_t) -> range<2>;
range(std::size_t, std::size_t, std::size_t) -> range<3>;

template <int Dimensions = 1> class id : public detail::index_array<id<Dimensions>, Dimensions> {
  using base = detail::index_array<id, Dimensions>;
  template <class T>
  using if_comparable = std::enable_if_t<Dimensions == 1 && sizeof(T), detail::if_index_scalar<T>>;
  template <class T>
  using if_real = std::enable_if_t<Dimensions == 1 && std::is_floating_point_v<T>, int>;

public:
  constexpr id() noexcept = default;
  template <int D = Dimensions, std::enable_if_t<D == 1, int> = 0>
  constexpr id(std::size_t dim0) noexcept : base(dim0) {}
  template <int D = Dimensions, std::enable_if_t<D == 2, int> = 0>
  constexpr id(std::size_t dim0, std::size_t dim1) noexcept : base(dim0, dim1) {}
  template <int D = Dimensions, std::enable_if_t<D == 3, int> = 0>
  constexpr id(std::size_t dim0, std::size_t dim1, std::size_t dim2) noexcept
      : base(dim0, dim1, dim2) {}
  template <class... T, detail::if_integers<Dimensions, T...> = 0>
  constexpr id(T... dims) noexcept : base(static_cast<std::size_t>(dims)...) {}
  constexpr id(const range<Dimensions> &extent) noexcept {
    for (int d = 0; d < Dimensions; ++d)
      (*this)[d] = extent[d];
  }
  template <bool WithOffset>
  constexpr id(const item<Dimensions, WithOffset> &work_item) noexcept : id(work_item.get_id()) {}

  // Not a template, so that a further conversion to `int` or `bool` can follow.
  constexpr operator detail::single_t<std::size_t, Dimensions>() const noexcept {
    return this->get(0);
  }

  // Without these, `i == 0` could convert either side.
  template <class T, if_comparable<T> = 0>
  friend constexpr bool operator==(const id &lhs, const T &rhs) noexcept {
    return lhs[0] == static_cast<std::size_t>(rhs);
  }
  template <class T, if_comparable<T> = 0>
  friend constexpr bool operator==(const T &lhs, const id &rhs) noexcept {
    return static_cast<std::size_t>(lhs) == rhs[0];
  }
  template <class T, if_comparable<T> = 0>
  friend constexpr bool operator!=(const id &lhs, const T &rhs) noexcept {
    return !(lhs == rhs);
  }
  template <class T, if_comparable<T> = 0>
  friend constexpr bool operator!=(const T &lhs, const id &rhs) noexcept {
    return !(lhs == rhs);
  }

  // Beside a floating-point number, an id of one dimension is its index, as an item is.
#define __OLSYCL_WITH_REAL(OP)                                                                     \
  template <class T, if_real<T> = 0>                                                               \
  friend constexpr auto operator OP(const id &lhs, T rhs) noexcept {                               \
    return static_cast<T>(lhs[0]) OP rhs;                                                          \
  }                                                                                                \
  template <class T, if_real<T> = 0>                                                               \
  friend constexpr auto operator OP(T lhs, const id &rhs) noexcept {                               \
    return lhs OP static_cast<T>(rhs[0]);                                                          \
  }
  __OLSYCL_WITH_REAL(+)
  __OLSYCL_WITH_REAL(-)
  __OLSYCL_WITH_REAL(*)
  __OLSYCL_WITH_REAL(/)
  __OLSYCL_WITH_REAL(<)
  __OLSYCL_WITH_REAL(>)
  __OLSYCL_WITH_REAL(<=)
  __OLSYCL_WITH_REAL(>=)
  __OLSYCL_WITH_REAL(==)
  __OLSYCL_WITH_REAL(!=)
#undef __OLSYCL_WITH_REAL
};

id(std::size_t) -> id<1>;
id(std::size_t, std::size_t) -> id<2>;
id(std::size_t, std::size_t, std::size_t) -> id<3>;

namespace detail {

// An nd_range's offset is known only at run time, and passing one would cost every kernel an
// argument. So the runtime compiles a copy of the kernel that takes it. Code that is finished ahead
// of time needs that twin from the start, and gets it in a source file that constructs an nd_range
// with an offset: doing so defines `offsets_are_used`.
template <int Dimensions> struct offset_switch {
  friend auto offsets_are_used(offset_switch);
};
template <int Dimensions> struct use_offsets {
  friend auto offsets_are_used(offset_switch<Dimensions>) { return true; }
};

} // namespace detail

template <int Dimensions = 1> class nd_range {
public:
  static constexpr int dimensions = Dimensions;

  constexpr nd_range() noexcept = default;
  constexpr nd_range(range<Dimensions> globalSize, range<Dimensions> localSize) noexcept
      : global_(globalSize), local_(localSize) {}
  constexpr nd_range(range<Dimensions> globalSize, range<Dimensions> localSize,
                     id<Dimensions> offset) noexcept
      : global_(globalSize), local_(localSize), offset_(offset) {
    static_cast<void>(detail::use_offsets<Dimensions>{});
  }

  constexpr range<Dimensions> get_global_range() const noexcept { return global_; }
  constexpr range<Dimensions> get_local_range() const noexcept { return local_; }
  constexpr range<Dimensions> get_group_range() const noexcept {
    range<Dimensions> groups;
    for (int d = 0; d < Dimensions; ++d)
      groups[d] = local_[d] ? global_[d] / local_[d] : 0;
    return groups;
  }
  constexpr id<Dimensions> get_offset() const noexcept { return offset_; }

  friend constexpr bool operator==(const nd_range &lhs, const nd_range &rhs) noexcept {
    return lhs.global_ == rhs.global_ && lhs.local_ == rhs.local_ && lhs.offset_ == rhs.offset_;
  }
  friend constexpr bool operator!=(const nd_range &lhs, const nd_range &rhs) noexcept {
    return !(lhs == rhs);
  }

private:
  friend detail::internals;
  constexpr nd_range(detail::internals, const range<Dimensions> &global,
                     const range<Dimensions> &local, const id<Dimensions> &offset) noexcept
      : global_(global), local_(local), offset_(offset) {}

  range<Dimensions> global_;
  range<Dimensions> local_;
  id<Dimensions> offset_;
};

nd_range(std::size_t, std::size_t) -> nd_range<1>;

namespace detail {

// The place of `index` in row-major order.
template <int Dimensions>
constexpr std::size_t linearize(const id<Dimensions> &index,
                                const range<Dimensions> &extent) noexcept {
  std::size_t linear = index[0];
  for (int d = 1; d < Dimensions; ++d)
    linear = linear * extent[d] + index[d];
  return linear;
}

template <int Dimensions>
constexpr id<Dimensions> delinearize(std::size_t linear, const range<Dimensions> &extent) noexcept {
  id<Dimensions> index;
  for (int d = Dimensions - 1; d > 0; --d) {
    index[d] = linear % extent[d];
    linear /= extent[d];
  }
  index[0] = linear;
  return index;
}

} // namespace detail
} // namespace _V1
} // namespace sycl
