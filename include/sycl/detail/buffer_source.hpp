// Where a buffer's first values come from, and where its last go.
#pragma once

#include <sycl/detail/callback.hpp>
#include <sycl/properties.hpp>

#include <algorithm>
#include <iterator>
#include <memory>

namespace sycl {
inline namespace _V1 {

template <class T> class buffer_allocator {
public:
  using value_type = T;

  buffer_allocator() = default;
  template <class Other> buffer_allocator(const buffer_allocator<Other> &) noexcept {}

  T *allocate(std::size_t count) { return std::allocator<T>().allocate(count); }
  void deallocate(T *memory, std::size_t count) { std::allocator<T>().deallocate(memory, count); }

  template <class Other> bool operator==(const buffer_allocator<Other> &) const noexcept {
    return true;
  }
  template <class Other> bool operator!=(const buffer_allocator<Other> &) const noexcept {
    return false;
  }
};

namespace detail {

template <class Allocator>
using if_allocator = decltype(static_cast<void>(std::declval<Allocator &>().allocate(1)), 0);

// A constructor's last parameter, which keeps a lone property from being deduced as the allocator.
template <class Allocator>
using properties_after = std::enable_if_t<if_allocator<Allocator>() == 0, property_list>;

template <class T, class Allocator> class buffer_source {
public:
  // With the default allocator, the runtime allocates only if the host needs the data.
  static buffer_source empty(const Allocator &allocator, std::size_t bytes) {
    if constexpr (std::is_same_v<Allocator, buffer_allocator<T>>)
      return {nullptr, bytes, OLSYCL_BUFFER_EMPTY};
    else
      return allocated(allocator, bytes / sizeof(T), OLSYCL_BUFFER_ALLOCATED);
  }

  template <class Data>
  static buffer_source at(Data *data, const Allocator &allocator, std::size_t bytes) {
    if (!data)
      return empty(allocator, bytes);
    return {const_cast<T *>(data), bytes,
            std::is_const_v<Data> ? OLSYCL_BUFFER_CONSTANT : OLSYCL_BUFFER_SHARED};
  }

  template <class Data>
  static buffer_source owned(const std::shared_ptr<Data> &data, const Allocator &allocator,
                             std::size_t bytes) {
    buffer_source source = at(data.get(), allocator, bytes);
    if (data)
      source.owner_ = box(data);
    return source;
  }

  template <class Iterator>
  static buffer_source copied(Iterator first, Iterator last, const Allocator &allocator) {
    using category = typename std::iterator_traits<Iterator>::iterator_category;
    if constexpr (std::is_base_of_v<std::forward_iterator_tag, category>) {
      const auto count = static_cast<std::size_t>(std::distance(first, last));
      buffer_source source = allocated(allocator, count, OLSYCL_BUFFER_COPIED);
      std::uninitialized_copy(first, last, source.data_);
      return source;
    } else {
      const std::vector<T> values(first, last);
      return copied(values.begin(), values.end(), allocator);
    }
  }

  std::size_t count() const { return bytes_ / sizeof(T); }

  shared create(const property_list &properties) const {
    const property_values &values = internals::of(properties);
    void *const mutex = values.mutex ? values.mutex->native_handle() : nullptr;
    const olsycl_buffer_source source = {data_,        bytes_,       alignof(T),          kind_,
                                         values.flags, owner_.get(), values.object.get(), mutex};
    shared buffer;
    check(olsycl_buffer_create(&source, buffer.out()));
    return buffer;
  }

private:
  using traits = typename std::allocator_traits<Allocator>::template rebind_traits<T>;

  struct deallocator {
    typename traits::allocator_type allocator;
    std::size_t count;
    void operator()(T *memory) { traits::deallocate(allocator, memory, count); }
  };

  buffer_source(T *data, std::size_t bytes, unsigned kind)
      : data_(data), bytes_(bytes), kind_(kind) {}

  static buffer_source allocated(const Allocator &allocator, std::size_t count, unsigned kind) {
    deallocator release = {typename traits::allocator_type(allocator), count};
    T *const memory = traits::allocate(release.allocator, count);
    if (!memory && count != 0)
      throw_error(errc::memory_allocation, "the buffer's allocator gave no memory");
    buffer_source source(memory, count * sizeof(T), kind);
    source.owner_ = box(std::unique_ptr<T, deallocator>(memory, release));
    return source;
  }

  T *data_;
  std::size_t bytes_;
  unsigned kind_;
  shared owner_;
};

template <class T> inline constexpr bool is_smart_pointer = false;
template <class T> inline constexpr bool is_smart_pointer<std::weak_ptr<T>> = true;
template <class T> inline constexpr bool is_smart_pointer<std::shared_ptr<T>> = true;

template <class T, class Destination> struct final_writer {
  Destination destination;
  std::size_t count;

  void operator()(void *data) {
    if constexpr (is_smart_pointer<Destination>) {
      if (const auto alive = destination.lock())
        __builtin_memmove(static_cast<void *>(alive.get()), data, count * sizeof(T));
    } else if constexpr (std::is_same_v<Destination, T *> || std::is_same_v<Destination, void *>) {
      __builtin_memmove(static_cast<void *>(destination), data, count * sizeof(T));
    } else {
      std::copy_n(static_cast<const T *>(data), count, destination);
    }
  }
};

// What copies a buffer's `count` last values to `destination`.
template <class T, class Destination>
callback writer_to([[maybe_unused]] Destination destination, [[maybe_unused]] std::size_t count) {
  if constexpr (std::is_null_pointer_v<Destination>) {
    return {};
  } else if constexpr (is_smart_pointer<Destination>) {
    using weak = decltype(std::weak_ptr(destination));
    return callback(final_writer<T, weak>{destination, count});
  } else {
    if constexpr (std::is_pointer_v<Destination>)
      if (!destination)
        return {};
    return callback(final_writer<T, Destination>{destination, count});
  }
}

} // namespace detail
} // namespace _V1
} // namespace sycl
