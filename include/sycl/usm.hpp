// Unified shared memory: allocations that host and kernels name by the same pointers.
#pragma once

#include <sycl/queue.hpp>

namespace sycl {
inline namespace _V1 {

namespace usm {
enum class alloc { host, device, shared, unknown };
} // namespace usm

namespace detail {

// `T` is void for the untyped functions. `where` may be null for host memory.
template <class T>
T *usm_allocate(std::size_t align, std::size_t count, const olsycl_device *where,
                const context &owner, usm::alloc kind) {
  using element = std::conditional_t<std::is_void_v<T>, char, T>;
  // An alignment that is no power of two is left as it is, to be refused.
  if ((align & (align - 1)) == 0 && align < alignof(element))
    align = alignof(element);
  void *memory = nullptr;
  check(olsycl_usm_allocate(internals::of(owner).get(), where, static_cast<int>(kind), count,
                            sizeof(element), align, &memory));
  return static_cast<T *>(memory);
}

} // namespace detail

// Each function comes typed and untyped, and with and without an alignment. Only the untyped ones
// are not templates, so that `malloc_shared(bytes, q)` and `malloc_shared<T>(count, q)` both work.
#define __OLSYCL_USM_TYPES(name, parameters, ...)                                                  \
  template <class T> T *name(__OLSYCL_UNPACK parameters, const property_list & = {}) {             \
    return detail::usm_allocate<T>(__VA_ARGS__);                                                   \
  }                                                                                                \
  inline void *name(__OLSYCL_UNPACK parameters, const property_list & = {}) {                      \
    return detail::usm_allocate<void>(__VA_ARGS__);                                                \
  }
#define __OLSYCL_USM(suffix, parameters, ...)                                                      \
  __OLSYCL_USM_TYPES(malloc##suffix, (std::size_t count, __OLSYCL_UNPACK parameters), 0, count,    \
                     __VA_ARGS__)                                                                  \
  __OLSYCL_USM_TYPES(aligned_alloc##suffix,                                                        \
                     (std::size_t align, std::size_t count, __OLSYCL_UNPACK parameters), align,    \
                     count, __VA_ARGS__)
#define __OLSYCL_USM_ON_DEVICE(suffix, kind, ...)                                                  \
  __OLSYCL_USM(suffix, (const device &where, const context &owner __VA_ARGS__),                    \
               detail::internals::of(where), owner, kind)                                          \
  __OLSYCL_USM(suffix, (const queue &where __VA_ARGS__),                                           \
               olsycl_queue_describe(detail::internals::of(where).get()).device,                   \
               where.get_context(), kind)

__OLSYCL_USM_ON_DEVICE(_device, usm::alloc::device, )
__OLSYCL_USM_ON_DEVICE(_shared, usm::alloc::shared, )
__OLSYCL_USM_ON_DEVICE(, kind, , usm::alloc kind)
__OLSYCL_USM(_host, (const context &owner), nullptr, owner, usm::alloc::host)
__OLSYCL_USM(_host, (const queue &where), nullptr, where.get_context(), usm::alloc::host)

#undef __OLSYCL_USM_ON_DEVICE
#undef __OLSYCL_USM
#undef __OLSYCL_USM_TYPES

inline void free(void *memory, const context &) { detail::check(olsycl_usm_free(memory)); }
inline void free(void *memory, const queue &) { detail::check(olsycl_usm_free(memory)); }

inline usm::alloc get_pointer_type(const void *address, const context &owner) {
  const olsycl_device *where = nullptr;
  return static_cast<usm::alloc>(
      olsycl_usm_find(detail::internals::of(owner).get(), address, &where));
}

inline device get_pointer_device(const void *address, const context &owner) {
  const olsycl_device *where = nullptr;
  olsycl_usm_find(detail::internals::of(owner).get(), address, &where);
  if (!where)
    detail::throw_error(errc::invalid, "get_pointer_device: the pointer is not in any of this "
                                       "context's USM allocations");
  return detail::internals::make<device>(where);
}

template <class T, usm::alloc Kind, std::size_t Alignment = 0> class usm_allocator {
  static_assert(Kind == usm::alloc::host || Kind == usm::alloc::shared,
                "usm_allocator makes host or shared memory, since containers use it on the host");

public:
  using value_type = T;
  using propagate_on_container_copy_assignment = std::true_type;
  using propagate_on_container_move_assignment = std::true_type;
  using propagate_on_container_swap = std::true_type;

  template <class Other> struct rebind {
    using other = usm_allocator<Other, Kind, Alignment>;
  };

  usm_allocator(const context &owner, const device &where, const property_list & = {})
      : owner_(owner), where_(where) {
    // Asking for nothing checks that the context has the device.
    static_cast<void>(allocate(0));
  }
  usm_allocator(const queue &where, const property_list & = {})
      : owner_(where.get_context()), where_(where.get_device()) {}

  // There is no move, since a container that was moved from still uses its allocator.
  usm_allocator(const usm_allocator &) noexcept = default;
  usm_allocator &operator=(const usm_allocator &) noexcept = default;

  template <class Other>
  usm_allocator(const usm_allocator<Other, Kind, Alignment> &other) noexcept
      : owner_(other.owner_), where_(other.where_) {}

  T *allocate(std::size_t count) {
    T *const memory = aligned_alloc<T>(Alignment, count, where_, owner_, Kind);
    if (!memory && count != 0)
      detail::throw_error(errc::memory_allocation, "usm_allocator: out of memory");
    return memory;
  }

  void deallocate(T *memory, std::size_t) { free(memory, owner_); }

  __OLSYCL_PROPERTY_INTERFACE(property_list())

  template <class Other, usm::alloc OtherKind, std::size_t OtherAlignment>
  bool operator==(const usm_allocator<Other, OtherKind, OtherAlignment> &other) const {
    return Kind == OtherKind && Alignment == OtherAlignment && owner_ == other.owner_ &&
           where_ == other.where_;
  }
  template <class Other, usm::alloc OtherKind, std::size_t OtherAlignment>
  bool operator!=(const usm_allocator<Other, OtherKind, OtherAlignment> &other) const {
    return !(*this == other);
  }

private:
  template <class, usm::alloc, std::size_t> friend class usm_allocator;

  context owner_;
  device where_;
};

} // namespace _V1
} // namespace sycl
