// Walks a box of elements inside a larger array, in row-major order.
#pragma once

#include <sycl/index_space.hpp>

#include <iterator>

namespace sycl {
inline namespace _V1 {
namespace detail {

template <class T, int Dimensions> class box_iterator {
public:
  using iterator_category = std::random_access_iterator_tag;
#if __cplusplus >= 202002L
  using iterator_concept =
      std::conditional_t<Dimensions == 1, std::contiguous_iterator_tag, iterator_category>;
#endif
  using value_type = std::remove_const_t<T>;
  using difference_type = std::ptrdiff_t;
  using pointer = T *;
  using reference = T &;

  box_iterator() = default;
  box_iterator(T *first, const range<Dimensions> &box, const range<Dimensions> &array,
               std::size_t position)
      : first_(first), box_(box), array_(array), position_(static_cast<difference_type>(position)) {
    for (int d = 1; d < Dimensions; ++d)
      has_gaps_ |= box[d] != array[d];
  }

  template <class Other, std::enable_if_t<std::is_same_v<const Other, T>, int> = 0>
  box_iterator(const box_iterator<Other, Dimensions> &other)
      : box_iterator(other.first_, other.box_, other.array_, other.position_) {}

  reference operator[](difference_type step) const { return *(*this + step); }
  reference operator*() const { return *operator->(); }
  pointer operator->() const {
    const auto index = static_cast<std::size_t>(position_);
    const bool skips = Dimensions > 1 && has_gaps_;
    return first_ + (skips ? linearize(delinearize(index, box_), array_) : index);
  }

  // One dimension is an array, so a pointer walks it too.
  operator single_t<pointer, Dimensions>() const { return operator->(); }

  box_iterator &operator+=(difference_type step) {
    position_ += step;
    return *this;
  }
  box_iterator &operator-=(difference_type step) { return *this += -step; }
  box_iterator &operator++() { return *this += 1; }
  box_iterator &operator--() { return *this -= 1; }
  box_iterator operator++(int) { return ++*this - 1; }
  box_iterator operator--(int) { return --*this + 1; }

  friend box_iterator operator+(box_iterator at, difference_type step) { return at += step; }
  friend box_iterator operator+(difference_type step, box_iterator at) { return at += step; }
  friend box_iterator operator-(box_iterator at, difference_type step) { return at -= step; }
  friend difference_type operator-(const box_iterator &a, const box_iterator &b) {
    return a.position_ - b.position_;
  }

  friend bool operator==(const box_iterator &a, const box_iterator &b) { return a - b == 0; }
  friend bool operator!=(const box_iterator &a, const box_iterator &b) { return a - b != 0; }
  friend bool operator<(const box_iterator &a, const box_iterator &b) { return a - b < 0; }
  friend bool operator>(const box_iterator &a, const box_iterator &b) { return a - b > 0; }
  friend bool operator<=(const box_iterator &a, const box_iterator &b) { return a - b <= 0; }
  friend bool operator>=(const box_iterator &a, const box_iterator &b) { return a - b >= 0; }

private:
  template <class, int> friend class box_iterator;

  T *first_ = nullptr;
  range<Dimensions> box_;
  range<Dimensions> array_;
  difference_type position_ = 0;
  bool has_gaps_ = false;
};

} // namespace detail
} // namespace _V1
} // namespace sycl
