// Buffers: data that the runtime moves to wherever it is accessed.
#pragma once

#include <sycl/detail/buffer_source.hpp>
#include <sycl/index_space.hpp>

namespace sycl {
inline namespace _V1 {
namespace detail {

// What accessors need of a buffer.
template <int Dimensions> struct buffer_core {
  shared object;
  range<Dimensions> extent;
};

template <int Dimensions>
void check_inside(const range<Dimensions> &whole, const range<Dimensions> &part,
                  const id<Dimensions> &offset, const char *message) {
  for (int d = 0; d < Dimensions; ++d)
    if (part[d] > whole[d] || offset[d] > whole[d] - part[d])
      throw_error(errc::invalid, message);
}

// Whether a box of `part` is one run of elements in `whole`.
template <int Dimensions>
constexpr bool is_contiguous(const range<Dimensions> &whole, const range<Dimensions> &part) {
  bool spans_rows = false;
  for (int d = 0; d < Dimensions; ++d) {
    if (spans_rows && part[d] != whole[d])
      return false;
    spans_rows |= part[d] > 1;
  }
  return true;
}

template <class Container, class T>
using if_container_of = std::enable_if_t<
    std::is_convertible_v<decltype(std::data(std::declval<Container &>())), const T *>,
    decltype(static_cast<void>(std::size(std::declval<Container &>())), 0)>;

template <class Iterator>
using if_iterator = decltype(typename std::iterator_traits<Iterator>::iterator_category(), 0);

} // namespace detail

template <class T, int Dimensions, class AllocatorT> class buffer {
  using element = std::remove_const_t<T>;
  using source = detail::buffer_source<element, AllocatorT>;
  using extent = range<Dimensions>;
  using properties_after = detail::properties_after<AllocatorT>;
  template <class Other, int OtherDimensions>
  using rebound = buffer<Other, OtherDimensions,
                         typename std::allocator_traits<AllocatorT>::template rebind_alloc<
                             std::remove_const_t<Other>>>;

public:
  using value_type = T;
  using reference = value_type &;
  using const_reference = const value_type &;
  using allocator_type = AllocatorT;

  buffer(const extent &size, AllocatorT allocator, const properties_after &properties = {})
      : buffer(source::empty(allocator, bytes_of(size)), size, allocator, properties) {}
  buffer(const extent &size, const property_list &properties = {})
      : buffer(size, AllocatorT(), properties) {}

  buffer(T *data, const extent &size, AllocatorT allocator, const properties_after &properties = {})
      : buffer(source::at(data, allocator, bytes_of(size)), size, allocator, properties) {}
  buffer(T *data, const extent &size, const property_list &properties = {})
      : buffer(data, size, AllocatorT(), properties) {}

  template <class = void>
  buffer(const T *data, const extent &size, AllocatorT allocator,
         const properties_after &properties = {})
      : buffer(source::at(data, allocator, bytes_of(size)), size, allocator, properties) {}
  template <class = void>
  buffer(const T *data, const extent &size, const property_list &properties = {})
      : buffer(data, size, AllocatorT(), properties) {}

  template <class Container, detail::if_container_of<Container, T> = 0, int D = Dimensions,
            std::enable_if_t<D == 1, int> = 0>
  buffer(Container &container, AllocatorT allocator, const properties_after &properties = {})
      : buffer(std::data(container), extent(std::size(container)), allocator, properties) {}
  template <class Container, detail::if_container_of<Container, T> = 0, int D = Dimensions,
            std::enable_if_t<D == 1, int> = 0>
  buffer(Container &container, const property_list &properties = {})
      : buffer(container, AllocatorT(), properties) {}

  buffer(const std::shared_ptr<T> &data, const extent &size, AllocatorT allocator,
         const properties_after &properties = {})
      : buffer(source::owned(data, allocator, bytes_of(size)), size, allocator, properties) {}
  buffer(const std::shared_ptr<T> &data, const extent &size, const property_list &properties = {})
      : buffer(data, size, AllocatorT(), properties) {}

  template <class = void>
  buffer(const std::shared_ptr<T[]> &data, const extent &size, AllocatorT allocator,
         const properties_after &properties = {})
      : buffer(source::owned(data, allocator, bytes_of(size)), size, allocator, properties) {}
  template <class = void>
  buffer(const std::shared_ptr<T[]> &data, const extent &size, const property_list &properties = {})
      : buffer(data, size, AllocatorT(), properties) {}

  template <class Iterator, detail::if_iterator<Iterator> = 0, int D = Dimensions,
            std::enable_if_t<D == 1, int> = 0>
  buffer(Iterator first, Iterator last, AllocatorT allocator,
         const properties_after &properties = {})
      : buffer(source::copied(first, last, allocator), {}, allocator, properties) {}
  template <class Iterator, detail::if_iterator<Iterator> = 0, int D = Dimensions,
            std::enable_if_t<D == 1, int> = 0>
  buffer(Iterator first, Iterator last, const property_list &properties = {})
      : buffer(first, last, AllocatorT(), properties) {}

  buffer(buffer &parent, const id<Dimensions> &offset, const extent &size)
      : impl_{{}, size}, allocator_(parent.allocator_), properties_(parent.properties_) {
    const extent whole = parent.get_range();
    detail::check_inside(whole, size, offset, "the sub-buffer reaches outside its buffer");
    if (size.size() != 0 && !detail::is_contiguous(whole, size))
      detail::throw_error(errc::invalid, "a sub-buffer must be one contiguous run of its buffer");
    const std::size_t first = size.size() != 0 ? detail::linearize(offset, whole) : 0;
    detail::check(olsycl_buffer_create_part(parent.object(), first * sizeof(T), byte_size(),
                                            impl_.object.out()));
  }

  extent get_range() const { return impl_.extent; }
  std::size_t size() const noexcept { return impl_.extent.size(); }
  std::size_t byte_size() const noexcept { return size() * sizeof(T); }
  std::size_t get_count() const { return size(); }
  std::size_t get_size() const { return byte_size(); }
  AllocatorT get_allocator() const { return allocator_; }
  bool is_sub_buffer() const { return olsycl_buffer_is_part(object()) != 0; }
  __OLSYCL_PROPERTY_INTERFACE(properties_)

  template <access_mode Mode = detail::default_access_mode<T>, target Target = target::device>
  accessor<T, Dimensions, Mode, Target> get_access(handler &group) {
    return {*this, group};
  }
  template <access_mode Mode = detail::default_access_mode<T>, target Target = target::device>
  accessor<T, Dimensions, Mode, Target> get_access(handler &group, extent size,
                                                   id<Dimensions> offset = {}) {
    return {*this, group, size, offset};
  }
  template <access_mode Mode> accessor<T, Dimensions, Mode, target::host_buffer> get_access() {
    return {*this};
  }
  template <access_mode Mode>
  accessor<T, Dimensions, Mode, target::host_buffer> get_access(extent size,
                                                                id<Dimensions> offset = {}) {
    return {*this, size, offset};
  }
  template <class... Args> auto get_access(Args &&...args) { return accessor(*this, args...); }
  template <class... Args> auto get_host_access(Args &&...args) {
    return host_accessor(*this, args...);
  }

  template <class Destination = std::nullptr_t>
  void set_final_data(Destination destination = nullptr) {
    olsycl_buffer_set_final_data(object(), detail::writer_to<T>(destination, size()).get());
  }
  void set_write_back(bool enabled = true) { olsycl_buffer_set_write_back(object(), enabled); }

  template <class Other, int OtherDimensions>
  rebound<Other, OtherDimensions> reinterpret(range<OtherDimensions> size) const {
    using result = rebound<Other, OtherDimensions>;
    if (result::bytes_of(size) != byte_size())
      detail::throw_error(errc::invalid, "reinterpret: the new type and range must have exactly "
                                         "the buffer's size in bytes");
    if constexpr (alignof(Other) > alignof(T))
      olsycl_buffer_align(object(), alignof(Other));
    return result({impl_.object, size}, typename result::allocator_type(allocator_), properties_);
  }

  template <class Other, int OtherDimensions = Dimensions>
  rebound<Other, OtherDimensions> reinterpret() const {
    if constexpr (OtherDimensions == 1) {
      return reinterpret<Other>(range<1>(byte_size() / sizeof(Other)));
    } else {
      static_assert(OtherDimensions == Dimensions && sizeof(Other) == sizeof(T),
                    "reinterpret needs a range to change the shape of a buffer");
      return reinterpret<Other>(get_range());
    }
  }

  friend bool operator==(const buffer &a, const buffer &b) {
    return a.object() == b.object() && a.get_range() == b.get_range();
  }
  friend bool operator!=(const buffer &a, const buffer &b) { return !(a == b); }

private:
  friend detail::internals;
  template <class, int, class> friend class buffer;

  buffer(detail::buffer_core<Dimensions> &&core, AllocatorT allocator,
         const property_list &properties)
      : impl_(std::move(core)), allocator_(allocator), properties_(properties) {}

  // Only its source knows the length of a buffer that was read from iterators.
  buffer(source &&from, const extent &size, AllocatorT allocator, const property_list &properties)
      : impl_{from.create(properties), size}, allocator_(allocator), properties_(properties) {
    if constexpr (Dimensions == 1)
      impl_.extent[0] = from.count();
  }

  static std::size_t bytes_of(const extent &size) {
    std::size_t bytes = sizeof(T);
    for (int d = 0; d < Dimensions; ++d)
      if (__builtin_mul_overflow(bytes, size[d], &bytes))
        detail::throw_error(errc::memory_allocation, "the buffer's size in bytes overflows size_t");
    return bytes;
  }

  olsycl_object *object() const { return impl_.object.get(); }
  std::size_t identity() const { return reinterpret_cast<std::size_t>(object()); }

  detail::buffer_core<Dimensions> impl_;
  AllocatorT allocator_;
  property_list properties_;
};

template <class Iterator, class AllocatorT, detail::if_allocator<AllocatorT> = 0>
buffer(Iterator, Iterator, AllocatorT, const property_list & = {})
    -> buffer<typename std::iterator_traits<Iterator>::value_type, 1, AllocatorT>;
template <class Iterator>
buffer(Iterator, Iterator, const property_list & = {})
    -> buffer<typename std::iterator_traits<Iterator>::value_type, 1>;
template <class T, int Dimensions, class AllocatorT, detail::if_allocator<AllocatorT> = 0>
buffer(const T *, const range<Dimensions> &, AllocatorT, const property_list & = {})
    -> buffer<T, Dimensions, AllocatorT>;
template <class T, int Dimensions>
buffer(const T *, const range<Dimensions> &, const property_list & = {}) -> buffer<T, Dimensions>;
template <class T>
buffer(T *, std::size_t, const property_list & = {}) -> buffer<std::remove_const_t<T>, 1>;
template <class T, int Dimensions>
buffer(const std::shared_ptr<T> &, const range<Dimensions> &, const property_list & = {})
    -> buffer<std::remove_extent_t<T>, Dimensions>;
template <class Container, class AllocatorT, detail::if_allocator<AllocatorT> = 0>
buffer(Container &, AllocatorT, const property_list & = {})
    -> buffer<typename Container::value_type, 1, AllocatorT>;
template <class Container, detail::if_container_of<Container, typename Container::value_type> = 0>
buffer(Container &, const property_list & = {}) -> buffer<typename Container::value_type, 1>;

} // namespace _V1
} // namespace sycl

template <class T, int Dimensions, class AllocatorT>
struct std::hash<sycl::buffer<T, Dimensions, AllocatorT>> : sycl::detail::identity_hash {};
