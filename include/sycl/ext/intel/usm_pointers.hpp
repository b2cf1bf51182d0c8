// sycl_ext_intel_usm_address_spaces: pointers whose types say which kind of USM they point into.
#pragma once

#include <sycl/multi_ptr.hpp>

namespace sycl {
inline namespace _V1 {
namespace ext::intel {

template <class T, access::decorated IsDecorated = access::decorated::legacy>
using device_ptr = multi_ptr<T, access::address_space::ext_intel_global_device_space, IsDecorated>;
template <class T> using raw_device_ptr = device_ptr<T, access::decorated::no>;
template <class T> using decorated_device_ptr = device_ptr<T, access::decorated::yes>;

template <class T, access::decorated IsDecorated = access::decorated::legacy>
using host_ptr = multi_ptr<T, access::address_space::ext_intel_global_host_space, IsDecorated>;
template <class T> using raw_host_ptr = host_ptr<T, access::decorated::no>;
template <class T> using decorated_host_ptr = host_ptr<T, access::decorated::yes>;

} // namespace ext::intel

using ext::intel::device_ptr, ext::intel::host_ptr;

} // namespace _V1
} // namespace sycl
