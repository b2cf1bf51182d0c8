// How an image is sampled.
#pragma once

#include <sycl/detail/kernel_desc.hpp>
#include <sycl/properties.hpp>

#include <cstdint>

namespace sycl {
inline namespace _V1 {

enum class addressing_mode { mirrored_repeat, repeat, clamp_to_edge, clamp, none };
enum class filtering_mode { nearest, linear };
enum class coordinate_normalization_mode { normalized, unnormalized };

struct image_sampler {
  addressing_mode addressing;
  coordinate_normalization_mode coordinate;
  filtering_mode filtering;
};

class __OLSYCL_SPECIAL_CLASS(sampler, detail::kernel_param_kind_t::kind_sampler, 8) sampler {
public:
  sampler(coordinate_normalization_mode coordinates, addressing_mode addressing,
          filtering_mode filtering, const property_list & = {})
      : modes_(static_cast<std::uint64_t>(coordinates) |
               static_cast<std::uint64_t>(addressing) << 8 |
               static_cast<std::uint64_t>(filtering) << 16) {}

  coordinate_normalization_mode get_coordinate_normalization_mode() const {
    return static_cast<coordinate_normalization_mode>(modes_ & 0xff);
  }
  addressing_mode get_addressing_mode() const {
    return static_cast<addressing_mode>(modes_ >> 8 & 0xff);
  }
  filtering_mode get_filtering_mode() const { return static_cast<filtering_mode>(modes_ >> 16); }

  __OLSYCL_PROPERTY_INTERFACE(property_list())

#ifdef __OLSYCL_DPCPP_DEVICE
  sampler() = default;
  void __init(std::uint64_t modes) { modes_ = modes; }
#endif

  __OLSYCL_REFERENCE_SEMANTICS(sampler, modes_)

  std::uint64_t modes_ = 0;
  [[maybe_unused]] std::uint64_t padding_ = 0;
};

} // namespace _V1
} // namespace sycl

template <> struct std::hash<sycl::sampler> : sycl::detail::identity_hash {};
