// Samples an image in software, by OpenCL's rules for addressing and filtering.
#pragma once

#include <sycl/detail/pixels.hpp>
#include <sycl/sampler.hpp>

namespace sycl {
inline namespace _V1 {
namespace detail {

// The pixels that a sample takes along one axis. Without linear filtering, it takes only the first.
struct sample_axis {
  int index[2] = {0, 0};
  // The share of the second.
  float weight = 0;

  sample_axis() = default;

  sample_axis(float place, int extent, const sampler &how) {
    const addressing_mode mode = how.get_addressing_mode();
    const bool is_linear = how.get_filtering_mode() == filtering_mode::linear;
    const auto size = static_cast<float>(extent);
    const bool is_normalized =
        how.get_coordinate_normalization_mode() == coordinate_normalization_mode::normalized;
    const float period = is_normalized ? 1 : size;
    if (mode == addressing_mode::repeat)
      place -= period * __builtin_floorf(place / period);
    else if (mode == addressing_mode::mirrored_repeat)
      place = __builtin_fabsf(place - 2 * period * __builtin_rintf(place / (2 * period)));
    place = (is_normalized ? place * size : place) - (is_linear ? 0.5F : 0);
    // This keeps any number, and any NaN, within an int.
    place = place > -2 ? (place < size + 1 ? place : size + 1) : -2;
    const float first = __builtin_floorf(place);
    weight = place - first;
    for (int i = 0; i != 2; ++i) {
      int at = static_cast<int>(first) + i;
      if (mode == addressing_mode::repeat)
        at += at < 0 ? extent : at >= extent ? -extent : 0;
      else if (mode != addressing_mode::clamp)
        at = at < 0 ? 0 : at >= extent ? extent - 1 : at;
      index[i] = at;
    }
  }
};

template <int Dimensions, class T, class Coordinates>
vec<T, 4> sample(const pixels<T> &image, const sampler &how, const Coordinates &place) {
  sample_axis axes[3];
  for (int d = 0; d != Dimensions; ++d)
    axes[d] = sample_axis(detail::lane(place, d), image.extent(d), how);
  const auto corner = [&](int bits) {
    return image.read(axes[0].index[bits & 1], axes[1].index[bits >> 1 & 1],
                      axes[2].index[bits >> 2]);
  };
  if constexpr (is_real<T>) {
    if (how.get_filtering_mode() == filtering_mode::linear) {
      vec<T, 4> sum{};
      for (int bits = 0; bits != 1 << Dimensions; ++bits) {
        float share = 1;
        for (int d = 0; d != Dimensions; ++d)
          share *= bits >> d & 1 ? axes[d].weight : 1 - axes[d].weight;
        sum += corner(bits) * share;
      }
      return sum;
    }
  }
  return corner(0);
}

} // namespace detail
} // namespace _V1
} // namespace sycl
