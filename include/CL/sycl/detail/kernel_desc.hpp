// The descriptor types under their path in the `cl::sycl` era.
#pragma once

#include <CL/sycl/detail/defines_elementary.hpp>
#include <sycl/detail/kernel_desc.hpp>

namespace cl {
namespace sycl = ::sycl;
} // namespace cl
