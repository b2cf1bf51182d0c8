// What integration headers of the `cl::sycl` era include first.
#pragma once

#include <sycl/detail/defines_elementary.hpp>

// Those headers specialise templates inside `__SYCL_INLINE_NAMESPACE(cl) { namespace sycl {`. A
// linkage block takes the braces and opens no namespace, so they land in today's `::sycl`.
#define __SYCL_INLINE_NAMESPACE(name) extern "C++"
