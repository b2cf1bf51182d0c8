// sycl_khr_work_item_queries: a work-item's place, for code that was passed no item.
#pragma once

#include <sycl/detail/features.hpp>
#include <sycl/ext/oneapi/free_function_queries.hpp>

namespace sycl {
inline namespace _V1 {
namespace khr {

using ext::oneapi::experimental::this_group;
using ext::oneapi::experimental::this_nd_item;
using ext::oneapi::experimental::this_sub_group;

} // namespace khr
} // namespace _V1
} // namespace sycl
