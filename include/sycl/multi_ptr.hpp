// sycl::multi_ptr. Pointers are flat on every device, so a decorated pointer is a plain one and
// the address space lives only in the type.
#pragma once

#include <sycl/access/access.hpp>
#include <sycl/detail/declarations.hpp>
#include <sycl/detail/device_builtins.hpp>

#include <array> // The lightest standard header with the iterator tags.
#include <cstddef>
#include <type_traits>

namespace sycl {
inline namespace _V1 {

using addrspace = access::address_space;
inline constexpr addrspace addrspace_global = addrspace::global_space;
inline constexpr addrspace addrspace_local = addrspace::local_space;
inline constexpr addrspace addrspace_private = addrspace::private_space;
inline constexpr addrspace addrspace_generic = addrspace::generic_space;

template <typename T> struct remove_decoration {
  using type = T;
};
template <typename T> using remove_decoration_t = typename remove_decoration<T>::type;

namespace detail {

template <access_mode Mode, typename DataT>
using accessed_t = std::conditional_t<Mode == access_mode::read, const DataT, DataT>;

constexpr access::address_space space_of(target kind) {
  if (kind == target::local)
    return access::address_space::local_space;
  return kind == target::constant_buffer ? access::address_space::constant_space
                                         : access::address_space::global_space;
}

// Whether every pointer into `inner` also points into `outer`.
constexpr bool space_holds(access::address_space outer, access::address_space inner) {
  using space = access::address_space;
  if (outer == space::global_space && (inner == space::ext_intel_global_device_space ||
                                       inner == space::ext_intel_global_host_space))
    return true;
  return outer == inner || (outer == space::generic_space && inner != space::constant_space);
}

} // namespace detail

template <typename ElementType, access::address_space Space, access::decorated DecorateAddress>
class multi_ptr {
  static constexpr bool is_legacy = DecorateAddress == access::decorated::legacy;

  template <typename T, access::address_space From>
  static constexpr bool widens_from =
      std::is_convertible_v<T *, ElementType *> && detail::space_holds(Space, From);

  template <typename T, access::address_space From>
  static constexpr bool narrows_from =
      (std::is_convertible_v<T *, ElementType *> && Space != From &&
       detail::space_holds(From, Space)) ||
      (std::is_void_v<T> && !std::is_void_v<ElementType> && Space == From &&
       std::is_convertible_v<T *,
                             std::conditional_t<std::is_const_v<ElementType>, const void, void> *>);

public:
  static constexpr bool is_decorated = DecorateAddress == access::decorated::yes;
  static constexpr access::address_space address_space = Space;

  using value_type = ElementType;
  using element_type = ElementType;
  using pointer = ElementType *;
  using reference = std::add_lvalue_reference_t<ElementType>;
  using iterator_category = std::random_access_iterator_tag;
  using difference_type = std::ptrdiff_t;
  using pointer_t = pointer;
  using const_pointer_t = const ElementType *;
  using reference_t = reference;
  using const_reference_t = std::add_lvalue_reference_t<const ElementType>;

  constexpr multi_ptr() = default;
  constexpr multi_ptr(std::nullptr_t) {}

  template <bool Legacy = is_legacy, std::enable_if_t<Legacy, int> = 0>
  constexpr multi_ptr(pointer address) : address_(address) {}
  template <bool Legacy = is_legacy, std::enable_if_t<!Legacy, int> = 0>
  constexpr explicit multi_ptr(pointer address) : address_(address) {}

  template <typename T, access::address_space From, access::decorated Decorated,
            std::enable_if_t<widens_from<T, From>, int> = 0>
  constexpr multi_ptr(const multi_ptr<T, From, Decorated> &other) : address_(other.get()) {}
  template <typename T, access::address_space From, access::decorated Decorated,
            std::enable_if_t<narrows_from<T, From>, int> = 0>
  constexpr explicit multi_ptr(const multi_ptr<T, From, Decorated> &other)
      : address_(static_cast<pointer>(other.get())) {}

  // The legacy interface let a mutable pointer view a read-only accessor.
  template <typename DataT, int Dimensions, access_mode Mode, target Target,
            access::placeholder IsPlaceholder,
            std::enable_if_t<
                widens_from<std::conditional_t<is_legacy, DataT, detail::accessed_t<Mode, DataT>>,
                            Target == target::device
                                ? access::address_space::ext_intel_global_device_space
                                : detail::space_of(Target)>,
                int> = 0>
  multi_ptr(const accessor<DataT, Dimensions, Mode, Target, IsPlaceholder> &source)
      : address_(const_cast<DataT *>(static_cast<const DataT *>(source.get_pointer()))) {}

  template <typename DataT, int Dimensions,
            std::enable_if_t<widens_from<DataT, access::address_space::local_space>, int> = 0>
  multi_ptr(const local_accessor<DataT, Dimensions> &source)
      : address_(static_cast<DataT *>(source.get_pointer())) {}

  constexpr reference operator[](difference_type index) const { return address_[index]; }
  constexpr reference operator*() const { return *address_; }
  constexpr pointer operator->() const { return address_; }

  constexpr pointer get() const { return address_; }
  constexpr pointer get_raw() const { return address_; }
  constexpr pointer get_decorated() const { return address_; }

  // This also supplies the comparisons and the difference of two pointers.
  constexpr operator pointer() const { return address_; }

  void prefetch(std::size_t /*count*/) const {}

  friend constexpr multi_ptr &operator+=(multi_ptr &p, difference_type count) {
    p.address_ += count;
    return p;
  }
  friend constexpr multi_ptr &operator-=(multi_ptr &p, difference_type count) {
    p.address_ -= count;
    return p;
  }
  friend constexpr multi_ptr &operator++(multi_ptr &p) { return p += 1; }
  friend constexpr multi_ptr &operator--(multi_ptr &p) { return p -= 1; }
  friend constexpr multi_ptr operator++(multi_ptr &p, int) { return multi_ptr(p.address_++); }
  friend constexpr multi_ptr operator--(multi_ptr &p, int) { return multi_ptr(p.address_--); }
  friend constexpr multi_ptr operator+(const multi_ptr &p, difference_type count) {
    return multi_ptr(p.address_ + count);
  }
  friend constexpr multi_ptr operator+(difference_type count, const multi_ptr &p) {
    return p + count;
  }
  friend constexpr multi_ptr operator-(const multi_ptr &p, difference_type count) {
    return multi_ptr(p.address_ - count);
  }

  friend constexpr bool operator<(const multi_ptr &, std::nullptr_t) { return false; }
  friend constexpr bool operator>(std::nullptr_t, const multi_ptr &) { return false; }
  friend constexpr bool operator>=(const multi_ptr &, std::nullptr_t) { return true; }
  friend constexpr bool operator<=(std::nullptr_t, const multi_ptr &) { return true; }
  friend constexpr bool operator>(const multi_ptr &p, std::nullptr_t) { return p.address_; }
  friend constexpr bool operator<(std::nullptr_t, const multi_ptr &p) { return p.address_; }
  friend constexpr bool operator<=(const multi_ptr &p, std::nullptr_t) { return !p.address_; }
  friend constexpr bool operator>=(std::nullptr_t, const multi_ptr &p) { return !p.address_; }

private:
  pointer address_ = nullptr;
};

template <typename DataT, int Dimensions, access_mode Mode, target Target,
          access::placeholder IsPlaceholder>
multi_ptr(accessor<DataT, Dimensions, Mode, Target, IsPlaceholder>)
    -> multi_ptr<detail::accessed_t<Mode, DataT>, detail::space_of(Target), access::decorated::no>;
template <typename DataT, int Dimensions>
multi_ptr(local_accessor<DataT, Dimensions>)
    -> multi_ptr<DataT, access::address_space::local_space, access::decorated::no>;

template <access::address_space Space, access::decorated DecorateAddress, typename ElementType>
constexpr multi_ptr<ElementType, Space, DecorateAddress> address_space_cast(ElementType *address) {
#ifdef __SYCL_DEVICE_ONLY__
  if constexpr (Space != access::address_space::generic_space) {
    constexpr unsigned bit = Space == access::address_space::private_space ? 4
                             : Space == access::address_space::local_space ? 2
                                                                           : 1;
    if (!__builtin_is_constant_evaluated())
      address = __olsycl_address_space(address) & bit ? address : nullptr;
  }
#endif
  return multi_ptr<ElementType, Space, DecorateAddress>(address);
}

template <typename ElementType, access::address_space Space,
          access::decorated DecorateAddress = access::decorated::legacy>
constexpr multi_ptr<ElementType, Space, DecorateAddress>
make_ptr(typename multi_ptr<ElementType, Space, DecorateAddress>::pointer address) {
  return address_space_cast<Space, DecorateAddress>(address);
}

#define __OLSYCL_POINTER_ALIASES(space)                                                            \
  template <typename T, access::decorated IsDecorated = access::decorated::legacy>                 \
  using space##_ptr = multi_ptr<T, access::address_space::space##_space, IsDecorated>;             \
  template <typename T> using raw_##space##_ptr = space##_ptr<T, access::decorated::no>;           \
  template <typename T> using decorated_##space##_ptr = space##_ptr<T, access::decorated::yes>;
__OLSYCL_POINTER_ALIASES(global)
__OLSYCL_POINTER_ALIASES(local)
__OLSYCL_POINTER_ALIASES(private)
__OLSYCL_POINTER_ALIASES(generic)
#undef __OLSYCL_POINTER_ALIASES

template <typename T> using constant_ptr = multi_ptr<T, access::address_space::constant_space>;

} // namespace _V1
} // namespace sycl
