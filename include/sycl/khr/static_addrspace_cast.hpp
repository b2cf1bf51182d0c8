// sycl_khr_static_addrspace_cast: a cast that trusts the program.
#pragma once

#include <sycl/detail/features.hpp>
#include <sycl/multi_ptr.hpp>

namespace sycl {
inline namespace _V1 {
namespace khr {

template <access::address_space Space, typename ElementType>
multi_ptr<ElementType, Space, access::decorated::no> static_addrspace_cast(ElementType *address) {
  return multi_ptr<ElementType, Space, access::decorated::no>(address);
}

template <access::address_space Space, typename ElementType, access::decorated DecorateAddress>
multi_ptr<ElementType, Space, DecorateAddress> static_addrspace_cast(
    multi_ptr<ElementType, access::address_space::generic_space, DecorateAddress> address) {
  return multi_ptr<ElementType, Space, DecorateAddress>(address.get());
}

} // namespace khr
} // namespace _V1
} // namespace sycl
