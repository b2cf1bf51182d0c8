// sycl::span, which is the standard's where there is one, so that both namespaces can be open.
#pragma once

#include <array>
#include <cstddef>
#include <type_traits>
#if __cplusplus >= 202002L
#include <span>
#endif

namespace sycl {
inline namespace _V1 {

#ifdef __cpp_lib_span
using std::as_bytes;
using std::as_writable_bytes;
using std::dynamic_extent;
using std::span;
#else

inline constexpr std::size_t dynamic_extent = static_cast<std::size_t>(-1);

template <typename T, std::size_t Extent = dynamic_extent> class span;

namespace detail {

// A fixed length takes no room.
template <std::size_t Extent> struct span_length {
  constexpr explicit span_length(std::size_t) noexcept {}
  constexpr std::size_t size() const noexcept { return Extent; }
};

template <> struct span_length<dynamic_extent> {
  constexpr explicit span_length(std::size_t length) noexcept : length_(length) {}
  constexpr std::size_t size() const noexcept { return length_; }

private:
  std::size_t length_;
};

template <typename Range> inline constexpr std::size_t range_extent = dynamic_extent;
template <typename T, std::size_t N> inline constexpr std::size_t range_extent<T[N]> = N;
template <typename T, std::size_t N>
inline constexpr std::size_t range_extent<std::array<T, N>> = N;
template <typename T, std::size_t N> inline constexpr std::size_t range_extent<span<T, N>> = N;

template <typename Range>
inline constexpr std::size_t range_extent_of =
    range_extent<std::remove_cv_t<std::remove_reference_t<Range>>>;

template <typename Range>
using range_element_t = std::remove_pointer_t<decltype(std::size(std::declval<Range &>()),
                                                       std::data(std::declval<Range &>()))>;

template <typename Iterator>
using iterator_element_t = std::remove_reference_t<decltype(std::declval<Iterator &>()[0])>;

template <typename Iterator> constexpr auto *address_in(Iterator position) noexcept {
  if constexpr (std::is_pointer_v<Iterator>)
    return position;
  else
    return position.operator->();
}

} // namespace detail

template <typename T, std::size_t Extent> class span : public detail::span_length<Extent> {
  using length = detail::span_length<Extent>;

  template <typename U>
  using if_viewable = std::enable_if_t<std::is_convertible_v<U (*)[], T (*)[]>, int>;

  template <typename Range>
  static constexpr bool always_fits =
      Extent == dynamic_extent || Extent == detail::range_extent_of<Range>;

public:
  using element_type = T;
  using value_type = std::remove_cv_t<T>;
  using size_type = std::size_t;
  using difference_type = std::ptrdiff_t;
  using pointer = T *;
  using const_pointer = const T *;
  using reference = T &;
  using const_reference = const T &;
  using iterator = T *;
  using reverse_iterator = std::reverse_iterator<T *>;

  static constexpr size_type extent = Extent;

  template <size_type E = Extent, std::enable_if_t<E == 0 || E == dynamic_extent, int> = 0>
  constexpr span() noexcept : length(0), data_(nullptr) {}

  constexpr span(pointer first, size_type count) : length(count), data_(first) {}

  template <typename Iterator, if_viewable<detail::iterator_element_t<Iterator>> = 0>
  constexpr span(Iterator first, size_type count)
      : length(count), data_(detail::address_in(first)) {}

  template <typename Iterator, if_viewable<detail::iterator_element_t<Iterator>> = 0>
  constexpr span(Iterator first, Iterator last)
      : span(first, static_cast<size_type>(last - first)) {}

  template <typename Range, if_viewable<detail::range_element_t<Range>> = 0,
            std::enable_if_t<always_fits<Range>, int> = 0>
  constexpr span(Range &&range) : length(std::size(range)), data_(std::data(range)) {}

  template <typename Range, if_viewable<detail::range_element_t<Range>> = 0,
            std::enable_if_t<
                !always_fits<Range> && detail::range_extent_of<Range> == dynamic_extent, int> = 0>
  constexpr explicit span(Range &&range) : length(std::size(range)), data_(std::data(range)) {}

  using length::size;
  constexpr size_type size_bytes() const noexcept { return size() * sizeof(T); }
  [[nodiscard]] constexpr bool empty() const noexcept { return size() == 0; }

  constexpr pointer data() const noexcept { return data_; }
  constexpr reference operator[](size_type index) const { return data_[index]; }
  constexpr reference front() const { return data_[0]; }
  constexpr reference back() const { return data_[size() - 1]; }

  constexpr iterator begin() const noexcept { return data_; }
  constexpr iterator end() const noexcept { return data_ + size(); }
  constexpr reverse_iterator rbegin() const noexcept { return reverse_iterator(end()); }
  constexpr reverse_iterator rend() const noexcept { return reverse_iterator(begin()); }

  template <size_type Count> constexpr span<T, Count> first() const { return subspan<0, Count>(); }
  template <size_type Count> constexpr span<T, Count> last() const {
    static_assert(Count <= Extent, "the span is shorter than the part asked for");
    return {end() - Count, Count};
  }
  template <size_type Offset, size_type Count = dynamic_extent> constexpr auto subspan() const {
    constexpr size_type rest = Extent == dynamic_extent ? dynamic_extent : Extent - Offset;
    static_assert(Offset <= Extent && (Count == dynamic_extent || Count <= rest),
                  "the span is shorter than the part asked for");
    constexpr size_type part = Count == dynamic_extent ? rest : Count;
    return span<T, part>(subspan(Offset, Count));
  }

  constexpr span<T> first(size_type count) const { return {data_, count}; }
  constexpr span<T> last(size_type count) const { return {end() - count, count}; }
  constexpr span<T> subspan(size_type offset, size_type count = dynamic_extent) const {
    return {data_ + offset, count == dynamic_extent ? size() - offset : count};
  }

private:
  pointer data_;
};

template <typename Iterator, typename End>
span(Iterator, End) -> span<detail::iterator_element_t<Iterator>>;
template <typename Range>
span(Range &&) -> span<detail::range_element_t<Range>, detail::range_extent_of<Range>>;

template <typename T, std::size_t N>
span<const std::byte, N == dynamic_extent ? N : N * sizeof(T)> as_bytes(span<T, N> view) noexcept {
  return {reinterpret_cast<const std::byte *>(view.data()), view.size_bytes()};
}

template <typename T, std::size_t N, std::enable_if_t<!std::is_const_v<T>, int> = 0>
span<std::byte, N == dynamic_extent ? N : N * sizeof(T)>
as_writable_bytes(span<T, N> view) noexcept {
  return {reinterpret_cast<std::byte *>(view.data()), view.size_bytes()};
}

#endif

} // namespace _V1
} // namespace sycl
