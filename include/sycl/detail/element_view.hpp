// What all accessors share: their layout, and the ways to reach their elements.
#pragma once

#include <sycl/detail/box_iterator.hpp>
#include <sycl/detail/device_builtins.hpp>
#include <sycl/detail/shared.hpp>
#include <sycl/multi_ptr.hpp>

#include <cstdint>

namespace sycl {
inline namespace _V1 {

template <class T, access::address_space Space> class atomic;

namespace detail {

// A zero-dimensional accessor is laid out as a one-dimensional one.
template <int Dimensions> inline constexpr int stored_dimensions = Dimensions > 0 ? Dimensions : 1;

// Programs read local arrays of scalars through vectors, as they may on other implementations, and
// a GPU loads neighbours together.
inline constexpr std::size_t local_array_align = 16;

// What an accessor's first word is on the host.
enum class first_word { handle, local_offset, pointer };

template <class T, int Dimensions> struct accessor_fields {
  T *data = nullptr;
  range<Dimensions> access;
  range<Dimensions> memory;
  id<Dimensions> offset;

  std::uint64_t word() const { return reinterpret_cast<std::uintptr_t>(data); }
  void set_word(std::uint64_t value) { data = reinterpret_cast<T *>(value); }
};

// What an accessor of one or more dimensions converts to, which nothing takes.
struct no_element {};

// The first `Given` subscripts of `a[i][j][k]`.
template <class View, int Dimensions, int Given> struct subscripts {
  View view;
  id<Dimensions> index;

  decltype(auto) operator[](std::size_t next) const {
    id<Dimensions> longer = index;
    longer[Given] = next;
    if constexpr (Given + 1 == Dimensions)
      return view[longer];
    else
      return subscripts<View, Dimensions, Given + 1>{view, longer};
  }
};

// Whether an accessor of `From` in mode `FromMode` converts to a read-only one of `To`.
template <class From, access_mode FromMode, class To, access_mode ToMode>
using if_readable_as =
    std::enable_if_t<std::is_same_v<const From, const To> && ToMode == access_mode::read &&
                         (FromMode == access_mode::read || FromMode == access_mode::read_write),
                     int>;

template <class DataT, int Dimensions, access_mode Mode, first_word Word> class element_view {
  static_assert(Dimensions >= 0 && Dimensions <= 3, "an accessor has from 0 to 3 dimensions");
  static_assert(!std::is_const_v<DataT> || Mode == access_mode::read,
                "an accessor to const data must have access_mode::read");

  static constexpr int stored = stored_dimensions<Dimensions>;
  static constexpr bool is_local = Word == first_word::local_offset;
  static constexpr access::address_space space =
      is_local ? access::address_space::local_space : access::address_space::global_space;
  // Work-group memory, like any single dimension, has no gaps. But programs name kernels after
  // iterators, and expect an accessor's to differ from a local_accessor's.
  static constexpr bool has_pointers = is_local || (stored == 1 && Word == first_word::pointer);

public:
  using value_type = accessed_t<Mode, DataT>;
  using reference = value_type &;
  using const_reference = const DataT &;
  using iterator = std::conditional_t<has_pointers, value_type *, box_iterator<value_type, stored>>;
  using const_iterator =
      std::conditional_t<has_pointers, const DataT *, box_iterator<const DataT, stored>>;
  using reverse_iterator = std::reverse_iterator<iterator>;
  using const_reverse_iterator = std::reverse_iterator<const_iterator>;
  using difference_type = std::ptrdiff_t;
  using size_type = std::size_t;

protected:
  using element = std::conditional_t<Mode == access_mode::atomic, atomic<DataT, space>, reference>;
  using stored_range = range<stored>;
  using stored_id = id<stored>;

public:
  size_type size() const noexcept { return impl_.access.size(); }
  size_type byte_size() const noexcept { return size() * sizeof(DataT); }
  size_type max_size() const noexcept { return PTRDIFF_MAX / sizeof(DataT); }
  bool empty() const noexcept { return size() == 0; }
  size_type get_count() const noexcept { return size(); }
  size_type get_size() const noexcept { return byte_size(); }
  stored_range get_range() const { return impl_.access; }
  stored_id get_offset() const { return impl_.offset; }

  element operator[](stored_id index) const {
    value_type *const address = first() + linearize(index, is_local ? impl_.access : impl_.memory);
    if constexpr (Mode == access_mode::atomic)
      return element(multi_ptr<DataT, space>(address));
    else
      return *address;
  }

  // An item converts both to an id and to a number, and the id is meant.
  template <class Index, std::enable_if_t<std::is_convertible_v<const Index &, std::size_t> &&
                                              !std::is_convertible_v<const Index &, stored_id>,
                                          int> = 0>
  decltype(auto) operator[](const Index &index) const {
    return subscripts<element_view, stored, 0>{*this, {}}[static_cast<std::size_t>(index)];
  }

  // Not a template, so that built-in operators find it.
  operator std::conditional_t<Dimensions == 0, element, const no_element &>() const {
    static_assert(Dimensions == 0, "only a zero-dimensional accessor converts to its element");
    return (*this)[stored_id()];
  }

  iterator begin() const noexcept { return iterator_at(0); }
  iterator end() const noexcept { return iterator_at(size()); }
  const_iterator cbegin() const noexcept { return begin(); }
  const_iterator cend() const noexcept { return end(); }
  reverse_iterator rbegin() const noexcept { return reverse_iterator(end()); }
  reverse_iterator rend() const noexcept { return reverse_iterator(begin()); }
  const_reverse_iterator crbegin() const noexcept { return const_reverse_iterator(cend()); }
  const_reverse_iterator crend() const noexcept { return const_reverse_iterator(cbegin()); }

protected:
  friend internals;

  // The start of the whole buffer.
  value_type *data() const {
#ifndef __SYCL_DEVICE_ONLY__
    if constexpr (Word == first_word::handle)
      return static_cast<value_type *>(olsycl_accessor_host_data(impl_.word()));
#else
    if (is_local && __olsycl_is_cpu() == 0)
      return static_cast<value_type *>(__builtin_assume_aligned(impl_.data, local_array_align));
#endif
    return impl_.data;
  }

  bool same_as(const element_view &other) const {
    return impl_.data == other.impl_.data && impl_.access == other.impl_.access &&
           impl_.offset == other.impl_.offset;
  }
  std::size_t identity() const { return impl_.word(); }

  accessor_fields<std::remove_const_t<DataT>, stored> impl_;

private:
  value_type *first() const {
    return is_local ? data() : data() + linearize(impl_.offset, impl_.memory);
  }

  iterator iterator_at(std::size_t position) const {
    if constexpr (has_pointers)
      return first() + position;
    else
      return iterator(first(), impl_.access, impl_.memory, position);
  }
};

template <class View, int Dimensions>
using if_assignable =
    std::enable_if_t<Dimensions == 0 && !std::is_const_v<typename View::value_type>, int>;

// The members that each accessor class must have in its own name.
#define __OLSYCL_ACCESSOR_MEMBERS(Class)                                                           \
  void swap(Class &other) noexcept { std::swap(*this, other); }                                    \
  template <class View = view, detail::if_assignable<View, Dimensions> = 0>                        \
  const Class &operator=(const typename view::value_type &value) const {                           \
    *this->begin() = value;                                                                        \
    return *this;                                                                                  \
  }                                                                                                \
  template <class View = view, detail::if_assignable<View, Dimensions> = 0>                        \
  const Class &operator=(typename view::value_type &&value) const {                                \
    *this->begin() = std::move(value);                                                             \
    return *this;                                                                                  \
  }                                                                                                \
  friend bool operator==(const Class &a, const Class &b) { return a.same_as(b); }                  \
  friend bool operator!=(const Class &a, const Class &b) { return !a.same_as(b); }

} // namespace detail
} // namespace _V1
} // namespace sycl
