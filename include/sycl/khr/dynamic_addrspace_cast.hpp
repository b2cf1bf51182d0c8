// sycl_khr_dynamic_addrspace_cast: a cast that gives null for a pointer into another space.
#pragma once

#include <sycl/detail/features.hpp>
#include <sycl/multi_ptr.hpp>

namespace sycl {
inline namespace _V1 {
namespace khr {

template <access::address_space Space, typename ElementType>
multi_ptr<ElementType, Space, access::decorated::no> dynamic_addrspace_cast(ElementType *address) {
  return address_space_cast<Space, access::decorated::no>(address);
}

template <access::address_space Space, typename ElementType, access::decorated DecorateAddress>
multi_ptr<ElementType, Space, DecorateAddress> dynamic_addrspace_cast(
    multi_ptr<ElementType, access::address_space::generic_space, DecorateAddress> address) {
  return address_space_cast<Space, DecorateAddress>(address.get());
}

} // namespace khr
} // namespace _V1
} // namespace sycl
