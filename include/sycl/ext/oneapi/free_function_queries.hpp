// sycl_ext_oneapi_free_function_queries: a work-item's place, for code that was passed no item.
#pragma once

#include <sycl/nd_item.hpp>

namespace sycl {
inline namespace _V1 {
namespace ext::oneapi {
namespace this_work_item {

template <int Dimensions> nd_item<Dimensions> get_nd_item() {
  return sycl::detail::internals::make<nd_item<Dimensions>>(
      sycl::detail::this_item::launch_offset<Dimensions>());
}

template <int Dimensions> group<Dimensions> get_work_group() {
  return sycl::detail::internals::make<nd_item<Dimensions>>().get_group();
}

// An axis that the launch lacks has one work-item, so three dimensions suit every kernel. This is a
// template so that only programs that call it compile it.
template <int Dimensions = 3> sub_group get_sub_group() {
  return sycl::detail::internals::make<nd_item<Dimensions>>().get_sub_group();
}

} // namespace this_work_item

// The extension's earlier names.
namespace experimental {

template <int Dimensions> id<Dimensions> this_id() {
  return sycl::detail::this_item::global_id<Dimensions>();
}

template <int Dimensions> item<Dimensions, false> this_item() {
  return sycl::detail::internals::make<item<Dimensions, false>>(
      this_id<Dimensions>(), sycl::detail::this_item::global_size<Dimensions>());
}

template <int Dimensions> nd_item<Dimensions> this_nd_item() {
  return this_work_item::get_nd_item<Dimensions>();
}

template <int Dimensions> group<Dimensions> this_group() {
  return this_work_item::get_work_group<Dimensions>();
}

template <int Dimensions = 3> sub_group this_sub_group() {
  return this_work_item::get_sub_group<Dimensions>();
}

} // namespace experimental
} // namespace ext::oneapi
} // namespace _V1
} // namespace sycl
