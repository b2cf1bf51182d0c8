// Images: buffers of pixels, in rows and slices.
#pragma once

#include <sycl/backend.hpp>
#include <sycl/detail/buffer_source.hpp>
#include <sycl/detail/pixels.hpp>
#include <sycl/index_space.hpp>
#include <sycl/sampler.hpp>

namespace sycl {
inline namespace _V1 {

enum class image_target { device, host_task };

using image_allocator = buffer_allocator<std::byte>;

template <class DataT, int Dimensions, access_mode AccessMode,
          image_target AccessTarget = image_target::device>
class unsampled_image_accessor;
template <class DataT, int Dimensions = 1,
          access_mode AccessMode = detail::default_access_mode<DataT>>
class host_unsampled_image_accessor;
template <class DataT, int Dimensions, image_target AccessTarget = image_target::device>
class sampled_image_accessor;
template <class DataT, int Dimensions> class host_sampled_image_accessor;

namespace detail {

// What accessors need of an image.
struct image_core {
  shared object;
  image_fields shape;

  std::size_t row_bytes() const { return shape.width * pixel_bytes(image_format(shape.format)); }
  std::size_t size() const { return std::size_t{shape.width} * shape.height * shape.depth; }

  // Nothing after the last pixel is touched, so an image may be a corner of a larger one.
  std::size_t span() const {
    return size() == 0 ? 0
                       : std::size_t{shape.slice_pitch} * (shape.depth - 1) +
                             std::size_t{shape.row_pitch} * (shape.height - 1) + row_bytes();
  }
  bool has_padding() const { return span() != row_bytes() * shape.height * shape.depth; }

  // Copies the pixels alone.
  void copy(void *to, const void *from) const {
    for (std::size_t z = 0; z != shape.depth; ++z)
      for (std::size_t y = 0; y != shape.height; ++y) {
        const std::size_t at = z * shape.slice_pitch + y * shape.row_pitch;
        __builtin_memmove(static_cast<char *>(to) + at, static_cast<const char *>(from) + at,
                          row_bytes());
      }
  }
};

template <class... Values> [[noreturn]] void refuse_image(const char *format, Values... values) {
  char message[192];
  // NOLINTNEXTLINE(cert-err33-c): every message fits.
  std::snprintf(message, sizeof message, format, values...);
  throw_error(errc::invalid, message);
}

// A pitch of zero is the least that will do.
inline image_fields image_shape(image_format format, int dimensions, range<3> extent,
                                range<2> pitch) {
  const std::size_t pixel = pixel_bytes(format);
  const range<2> least(extent[0] * pixel, extent[1] * (pitch[0] ? pitch[0] : extent[0] * pixel));
  for (int d = 0; d != 2; ++d) {
    pitch[d] = pitch[d] ? pitch[d] : least[d];
    if (pitch[d] < least[d] || pitch[d] % pixel != 0)
      refuse_image("an image's %s pitch is %zu bytes, and must be a multiple of %zu that is at "
                   "least %zu",
                   d == 0 ? "row" : "slice", pitch[d], pixel, least[d]);
  }
  if (extent[0] > 1U << 27 || (extent[1] | extent[2]) > UINT16_MAX || pitch[0] > UINT32_MAX ||
      (dimensions == 3 && pitch[1] > UINT32_MAX))
    refuse_image("an image of %zu by %zu by %zu pixels is too large; see image2d_max_width and the "
                 "like, and keep each pitch below 4 GiB",
                 extent[0], extent[1], extent[2]);
  return {nullptr,
          static_cast<std::uint32_t>(pitch[0]),
          static_cast<std::uint32_t>(pitch[1]),
          static_cast<std::uint32_t>(extent[0]),
          static_cast<std::uint32_t>(format),
          static_cast<std::uint16_t>(extent[1]),
          static_cast<std::uint16_t>(extent[2])};
}

// What an output iterator takes. One that does not say takes bytes.
template <class Iterator, class = void> struct written_through {
  using type = std::byte;
};
template <class Iterator>
struct written_through<Iterator, std::void_t<typename Iterator::container_type::value_type>> {
  using type = typename Iterator::container_type::value_type;
};
template <class Iterator>
struct written_through<Iterator, std::enable_if_t<!std::is_void_v<typename Iterator::value_type>>> {
  using type = typename Iterator::value_type;
};

// What copies an image's last pixels to `destination`. Memory keeps what it has between the rows,
// and an iterator gets zeroes there.
template <class Destination>
callback image_writer([[maybe_unused]] Destination destination, const image_core &image) {
  const image_core rows{{}, image.shape};
  if constexpr (std::is_null_pointer_v<Destination>) {
    return {};
  } else if constexpr (std::is_pointer_v<Destination>) {
    return destination ? callback([=](void *from) { rows.copy(destination, from); }) : callback();
  } else if constexpr (is_smart_pointer<Destination>) {
    return callback([rows, weak = std::weak_ptr(destination)](void *from) {
      if (const auto alive = weak.lock())
        rows.copy(alive.get(), from);
    });
  } else {
    return callback([=](void *from) {
      using unit = typename written_through<Destination>::type;
      std::vector<std::byte> bytes(rows.span());
      rows.copy(bytes.data(), from);
      std::copy_n(reinterpret_cast<const unit *>(bytes.data()), bytes.size() / sizeof(unit),
                  destination);
    });
  }
}

// An image of one dimension has no pitch, and no argument converts to this.
struct no_pitch {
  explicit no_pitch() = default;
};
template <int Dimensions>
using image_pitch = std::conditional_t<Dimensions == 1, no_pitch, range<Dimensions - 1>>;

template <int Dimensions, class AllocatorT> class image_base {
  static_assert(Dimensions >= 1 && Dimensions <= 3, "an image has from 1 to 3 dimensions");
  using extent = range<Dimensions>;
  using pitches = image_pitch<Dimensions>;

public:
  extent get_range() const {
    const range<3> all(impl_.shape.width + 0, impl_.shape.height, impl_.shape.depth);
    extent result;
    for (int d = 0; d != Dimensions; ++d)
      result[d] = all[d];
    return result;
  }

  template <int D = Dimensions, std::enable_if_t<(D > 1), int> = 0> pitches get_pitch() const {
    if constexpr (D == 2)
      return impl_.shape.row_pitch;
    else
      return {impl_.shape.row_pitch, impl_.shape.slice_pitch};
  }

  std::size_t size() const noexcept { return impl_.size(); }
  std::size_t byte_size() const noexcept {
    const image_fields &shape = impl_.shape;
    return Dimensions == 3 ? std::size_t{shape.slice_pitch} * shape.depth
                           : std::size_t{shape.row_pitch} * shape.height;
  }
  AllocatorT get_allocator() const { return allocator_; }
  __OLSYCL_PROPERTY_INTERFACE(properties_)

protected:
  friend internals;

  // `Void` is const if the data is never written back.
  template <class Void>
  image_base(Void *data, const std::shared_ptr<Void> &owner, image_format format,
             const extent &size, [[maybe_unused]] const pitches &pitch, AllocatorT allocator,
             const property_list &properties)
      : allocator_(allocator), properties_(properties) {
    range<3> full_size(1, 1, 1);
    range<2> full_pitch;
    for (int d = 0; d != Dimensions; ++d)
      full_size[d] = size[d];
    if constexpr (Dimensions > 1)
      for (int d = 0; d != Dimensions - 1; ++d)
        full_pitch[d] = pitch[d];
    impl_.shape = detail::image_shape(format, Dimensions, full_size, full_pitch);

    using source = buffer_source<std::byte, AllocatorT>;
    using byte = std::conditional_t<std::is_const_v<Void>, const std::byte, std::byte>;
    property_list for_buffer = properties;
    if (has_property<property::image::use_host_ptr>())
      internals::of(for_buffer).flags |= use_host_ptr_flag;
    const std::shared_ptr<byte> bytes(owner, static_cast<byte *>(data));
    const auto create = [&](const auto &initial) {
      impl_.object = source::owned(initial, allocator, impl_.span()).create(for_buffer);
    };
    if (std::is_const_v<Void> || !data || !impl_.has_padding() ||
        has_property<property::image::use_host_ptr>() ||
        has_property<property::image::use_mutex>()) {
      create(bytes);
    } else {
      // The padding may be another image's pixels, and a buffer would write it back.
      create(std::shared_ptr<const std::byte>(bytes));
      olsycl_buffer_set_final_data(impl_.object.get(),
                                   detail::image_writer(const_cast<void *>(data), impl_).get());
    }
    olsycl_buffer_align(impl_.object.get(), pixel_bytes(format));
  }

  image_core impl_;

private:
  AllocatorT allocator_;
  property_list properties_;
};

} // namespace detail

// The four constructors that start with `parameters`, which `arguments` passes on to the one that
// ends with a range, a pitch, an allocator and properties.
#define __OLSYCL_IMAGE_CONSTRUCTORS(Class, parameters, arguments)                                  \
  Class(__OLSYCL_UNPACK parameters, const extent &size, const property_list &properties = {})      \
      : Class(detail::internals(), __OLSYCL_UNPACK arguments, size, pitches(), AllocatorT(),       \
              properties) {}                                                                       \
  Class(__OLSYCL_UNPACK parameters, const extent &size, AllocatorT allocator,                      \
        const detail::properties_after<AllocatorT> &properties = {})                               \
      : Class(detail::internals(), __OLSYCL_UNPACK arguments, size, pitches(), allocator,          \
              properties) {}                                                                       \
  Class(__OLSYCL_UNPACK parameters, const extent &size, const pitches &pitch,                      \
        const property_list &properties = {})                                                      \
      : Class(detail::internals(), __OLSYCL_UNPACK arguments, size, pitch, AllocatorT(),           \
              properties) {}                                                                       \
  Class(__OLSYCL_UNPACK parameters, const extent &size, const pitches &pitch,                      \
        AllocatorT allocator, const detail::properties_after<AllocatorT> &properties = {})         \
      : Class(detail::internals(), __OLSYCL_UNPACK arguments, size, pitch, allocator,              \
              properties) {}

template <int Dimensions = 1, class AllocatorT = image_allocator>
class unsampled_image : public detail::image_base<Dimensions, AllocatorT> {
  using base = detail::image_base<Dimensions, AllocatorT>;
  using extent = range<Dimensions>;
  using pitches = detail::image_pitch<Dimensions>;

public:
  __OLSYCL_IMAGE_CONSTRUCTORS(unsampled_image, (image_format format), (nullptr, {}, format))
  __OLSYCL_IMAGE_CONSTRUCTORS(unsampled_image, (void *data, image_format format),
                              (data, {}, format))
  __OLSYCL_IMAGE_CONSTRUCTORS(unsampled_image,
                              (const std::shared_ptr<void> &data, image_format format),
                              (data.get(), data, format))

  template <class DataT, access_mode Mode = detail::default_access_mode<DataT>,
            image_target Target = image_target::device>
  unsampled_image_accessor<DataT, Dimensions, Mode, Target>
  get_access(handler &group, const property_list &properties = {}) {
    return {*this, group, properties};
  }

  template <class DataT, access_mode Mode = detail::default_access_mode<DataT>>
  host_unsampled_image_accessor<DataT, Dimensions, Mode>
  get_host_access(const property_list &properties = {}) {
    return {*this, properties};
  }

  template <class Destination = std::nullptr_t>
  void set_final_data(Destination destination = nullptr) {
    olsycl_buffer_set_final_data(this->impl_.object.get(),
                                 detail::image_writer(destination, this->impl_).get());
  }
  void set_write_back(bool enabled = true) {
    olsycl_buffer_set_write_back(this->impl_.object.get(), enabled);
  }

  __OLSYCL_REFERENCE_SEMANTICS(unsampled_image, this->impl_.object.get())

  unsampled_image(detail::internals, void *data, const std::shared_ptr<void> &owner,
                  image_format format, const extent &size, const pitches &pitch,
                  AllocatorT allocator, const property_list &properties)
      : base(data, owner, format, size, pitch, allocator, properties) {}
};

template <int Dimensions = 1, class AllocatorT = image_allocator>
class sampled_image : public detail::image_base<Dimensions, AllocatorT> {
  using base = detail::image_base<Dimensions, AllocatorT>;
  using extent = range<Dimensions>;
  using pitches = detail::image_pitch<Dimensions>;

public:
  __OLSYCL_IMAGE_CONSTRUCTORS(sampled_image,
                              (const void *data, image_format format, image_sampler how),
                              (data, {}, format, how))
  __OLSYCL_IMAGE_CONSTRUCTORS(sampled_image,
                              (const std::shared_ptr<const void> &data, image_format format,
                               image_sampler how),
                              (data.get(), data, format, how))

  template <class DataT, image_target Target = image_target::device>
  sampled_image_accessor<DataT, Dimensions, Target>
  get_access(handler &group, const property_list &properties = {}) {
    return {*this, group, properties};
  }

  template <class DataT>
  host_sampled_image_accessor<DataT, Dimensions>
  get_host_access(const property_list &properties = {}) {
    return {*this, properties};
  }

  __OLSYCL_REFERENCE_SEMANTICS(sampled_image, this->impl_.object.get())

  template <class, int, image_target> friend class sampled_image_accessor;
  template <class, int> friend class host_sampled_image_accessor;

  sampled_image(detail::internals, const void *data, const std::shared_ptr<const void> &owner,
                image_format format, image_sampler how, const extent &size, const pitches &pitch,
                AllocatorT allocator, const property_list &properties)
      : base(data, owner, format, size, pitch, allocator, properties),
        sampler_(how.coordinate, how.addressing, how.filtering) {}

  sampler sampler_;
};

#undef __OLSYCL_IMAGE_CONSTRUCTORS

// SYCL 2020 removed this class. Its name is here so that a program which uses it is told that.
template <int Dimensions = 1, class = image_allocator> struct image {
  static_assert(detail::unsupported<Dimensions>,
                "olsycl does not have SYCL 1.2.1's image; use unsampled_image or sampled_image");
  template <class... Args> image(const Args &...);
};

namespace detail {
inline constexpr unsigned image_flags =
    image_use_host_ptr_flag | image_use_mutex_flag | image_context_bound_flag;
template <int D, class A>
inline constexpr unsigned properties_of<unsampled_image<D, A>> = image_flags;
template <int D, class A>
inline constexpr unsigned properties_of<sampled_image<D, A>> = image_flags;
} // namespace detail

} // namespace _V1
} // namespace sycl

template <int Dimensions, class AllocatorT>
struct std::hash<sycl::unsampled_image<Dimensions, AllocatorT>> : sycl::detail::identity_hash {};
template <int Dimensions, class AllocatorT>
struct std::hash<sycl::sampled_image<Dimensions, AllocatorT>> : sycl::detail::identity_hash {};
