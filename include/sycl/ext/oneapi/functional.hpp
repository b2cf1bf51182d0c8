// The names that the function objects had before SYCL 2020 adopted them.
#pragma once

#include <sycl/functional.hpp>

namespace sycl {
inline namespace _V1 {
namespace ext::oneapi {

using sycl::bit_and, sycl::bit_or, sycl::bit_xor, sycl::maximum, sycl::minimum, sycl::multiplies,
    sycl::plus;

} // namespace ext::oneapi
} // namespace _V1
} // namespace sycl
