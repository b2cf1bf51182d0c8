// Images are not supported. Their names are here so that a program which uses one is told that.
#pragma once

#include <sycl/backend.hpp>

namespace sycl {
inline namespace _V1 {

enum class image_format {
  r8g8b8a8_unorm,
  r16g16b16a16_unorm,
  r8g8b8a8_sint,
  r16g16b16a16_sint,
  r32b32g32a32_sint,
  r8g8b8a8_uint,
  r16g16b16a16_uint,
  r32b32g32a32_uint,
  r16b16g16a16_sfloat,
  r32g32b32a32_sfloat,
  b8g8r8a8_unorm,
};

enum class image_target { device, host_task };

class image_allocator;

namespace detail {
template <int Dimensions> struct no_images {
  static_assert(unsupported<Dimensions>, "olsycl does not support images; use a buffer or USM");
};
} // namespace detail

#define __OLSYCL_IMAGE(name, ...)                                                                  \
  template <__VA_ARGS__> struct name : detail::no_images<Dimensions> {                             \
    template <class... Args> name(const Args &...);                                                \
  }

__OLSYCL_IMAGE(image, int Dimensions = 1, class = image_allocator);
__OLSYCL_IMAGE(unsampled_image, int Dimensions = 1, class = image_allocator);
__OLSYCL_IMAGE(sampled_image, int Dimensions = 1, class = image_allocator);
__OLSYCL_IMAGE(unsampled_image_accessor, class = void, int Dimensions = 1, auto...);
__OLSYCL_IMAGE(sampled_image_accessor, class = void, int Dimensions = 1, auto...);
__OLSYCL_IMAGE(host_unsampled_image_accessor, class = void, int Dimensions = 1, auto...);
__OLSYCL_IMAGE(host_sampled_image_accessor, class = void, int Dimensions = 1);

#undef __OLSYCL_IMAGE

} // namespace _V1
} // namespace sycl
