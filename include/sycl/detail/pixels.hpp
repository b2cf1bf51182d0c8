// Image formats, and reading and writing one pixel of an image that lies in linear memory.
#pragma once

#include <sycl/detail/defines_elementary.hpp>
#include <sycl/half.hpp>
#include <sycl/vec.hpp>

#include <cstdint>
#include <limits>

namespace sycl {
inline namespace _V1 {

// Despite their names, all but the last have their channels in the order red, green, blue, alpha.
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

namespace detail {

constexpr std::size_t pixel_bytes(image_format format) {
  constexpr std::size_t sizes[] = {4, 8, 4, 8, 16, 4, 8, 16, 8, 16, 4};
  return sizes[static_cast<int>(format)];
}

// Whether colours whose channels are `T` can be read from this format and written to it.
template <class T> constexpr bool suits_format(image_format format) {
  const bool is_signed =
      format >= image_format::r8g8b8a8_sint && format <= image_format::r32b32g32a32_sint;
  const bool is_unsigned =
      format >= image_format::r8g8b8a8_uint && format <= image_format::r32b32g32a32_uint;
  return is_real<T> ? !is_signed && !is_unsigned : std::is_signed_v<T> ? is_signed : is_unsigned;
}

// An image as one kernel parameter. It is small enough that 128 fit a GPU's arguments.
struct image_fields {
  // On the host, an accessor's handle.
  __OLSYCL_GLOBAL unsigned char *data;
  std::uint32_t row_pitch;
  std::uint32_t slice_pitch;
  std::uint32_t width : 28;
  std::uint32_t format : 4;
  std::uint16_t height;
  std::uint16_t depth;
};

// What is stored as `Stored` is an integer of the colour's, or else a fraction of its largest
// value.
template <class T, class Stored> T decode_channel(Stored stored) {
  if constexpr (is_real<T> && !is_real<Stored>)
    return static_cast<T>(stored) / std::numeric_limits<Stored>::max();
  else
    return static_cast<T>(stored);
}

template <class Stored, class T> Stored encode_channel(T value) {
  using limits = std::numeric_limits<Stored>;
  if constexpr (is_real<Stored>) {
    return static_cast<Stored>(value);
  } else if constexpr (is_real<T>) {
    const T fraction = value > 0 ? (value < 1 ? value : 1) : 0;
    return static_cast<Stored>(__builtin_rintf(fraction * limits::max()));
  } else {
    constexpr T least = limits::min();
    constexpr T most = limits::max();
    return static_cast<Stored>(value < least ? least : value > most ? most : value);
  }
}

// The pixels of an image. `T` is float, or a 32-bit integer.
template <class T> struct pixels {
  using color = vec<T, 4>;

  image_fields shape;
  unsigned char *start;

  int extent(int axis) const {
    return axis == 0 ? shape.width : axis == 1 ? shape.height : shape.depth;
  }

  // Outside the image is the border, whose channels are all zero.
  color read(int x, int y, int z) const {
    color result{};
    visit(x, y, z, [&](auto &pixel, bool is_bgra) {
      const auto stored = pixel;
      for (int i = 0; i != 4; ++i)
        result[i] = detail::decode_channel<T>(stored[is_bgra && i % 2 == 0 ? 2 - i : i]);
    });
    return result;
  }

  void write(int x, int y, int z, const color &value) const {
    visit(x, y, z, [&](auto &pixel, bool is_bgra) {
      std::decay_t<decltype(pixel)> stored;
      for (int i = 0; i != 4; ++i)
        stored[i] = detail::encode_channel<element_t<decltype(stored)>>(
            value[is_bgra && i % 2 == 0 ? 2 - i : i]);
      pixel = stored;
    });
  }

private:
  // Calls `use` with the pixel as it is stored, if there is one at this place.
  template <class Use> void visit(unsigned x, unsigned y, unsigned z, Use use) const {
    if (x >= shape.width || y >= shape.height || z >= shape.depth)
      return;
    unsigned char *const row =
        start + std::size_t{y} * shape.row_pitch + std::size_t{z} * shape.slice_pitch;
    const auto as = [&](auto channel, bool is_bgra = false) {
      use(reinterpret_cast<vec<decltype(channel), 4> *>(row)[x], is_bgra);
    };
    const auto format = static_cast<image_format>(shape.format);
    if constexpr (is_real<T>) {
      if (format == image_format::r32g32b32a32_sfloat)
        as(float()); // NOLINT(bugprone-branch-clone): the types differ
      else if (format == image_format::r16b16g16a16_sfloat)
        as(half());
      else if (format == image_format::r16g16b16a16_unorm)
        as(std::uint16_t());
      else if (format == image_format::b8g8r8a8_unorm)
        as(std::uint8_t(), true);
      else
        as(std::uint8_t());
    } else if (format == image_format::r8g8b8a8_sint || format == image_format::r8g8b8a8_uint) {
      as(std::conditional_t<std::is_signed_v<T>, std::int8_t, std::uint8_t>());
    } else if (format == image_format::r16g16b16a16_sint ||
               format == image_format::r16g16b16a16_uint) {
      as(std::conditional_t<std::is_signed_v<T>, std::int16_t, std::uint16_t>());
    } else {
      as(T());
    }
  }
};

} // namespace detail
} // namespace _V1
} // namespace sycl
