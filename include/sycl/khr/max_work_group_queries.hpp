// sycl_khr_max_work_group_queries: how many work-groups a launch may have.
#pragma once

#include <sycl/detail/features.hpp>
#include <sycl/info.hpp>

namespace sycl {
inline namespace _V1 {
namespace khr::info::device {

using __olsycl_subject = sycl::device;

template <int Dimensions = 3>
__OLSYCL_INFO(max_work_group_range, range<Dimensions>,
              detail::from_x_first<Dimensions>(of.max_group_counts));
// However they are arranged, this many groups of the largest size can be numbered.
__OLSYCL_INFO(max_work_group_range_size, std::size_t,
              of.is_cpu ? PTRDIFF_MAX / of.max_group_size : of.max_group_counts[0]);

} // namespace khr::info::device
} // namespace _V1
} // namespace sycl
