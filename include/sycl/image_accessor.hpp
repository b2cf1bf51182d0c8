// Access to an image from a kernel, a host task or the program itself.
#pragma once

#include <sycl/accessor.hpp>
#include <sycl/detail/sampling.hpp>
#include <sycl/image.hpp>

namespace sycl {
inline namespace _V1 {
namespace detail {

// Colours of `half` are computed in `float`.
template <class DataT>
using channel_t =
    std::conditional_t<is_real<typename DataT::value_type>, float, typename DataT::value_type>;

// The olsycl_access bits of an accessor of `image`.
template <class DataT, access_mode Mode>
unsigned image_access_bits(const image_core &image, const property_list &properties) {
  static_assert(!std::is_const_v<DataT> || Mode == access_mode::read,
                "an accessor to const data must have access_mode::read");
  if (!suits_format<channel_t<DataT>>(image_format(image.shape.format)))
    throw_error(errc::invalid,
                "the accessor's data type does not suit the image's format; use int4 for sint, "
                "uint4 for uint, and float4 or half4 for unorm and sfloat");
  // Padding is not the accessor's to discard.
  return mode_bits<Mode>(properties.has_property<property::no_init>(), !image.has_padding());
}

// An image in a command group. DPC++ reads the descriptor's `info` from these template parameters.
template <class Byte, int Dimensions, access_mode Mode, target Target>
class __OLSYCL_SPECIAL_CLASS(accessor, kernel_param_kind_t::kind_accessor,
                             accessor_info(Target, Dimensions)) bound_image {
public:
  bound_image() = default;

  bound_image(const image_core &image, unsigned bits, command_group &group) : shape(image.shape) {
    std::uint64_t handle = 0;
    check(olsycl_accessor_create(image.object.get(), group.command(), bits, &handle));
    shape.data = reinterpret_cast<decltype(shape.data)>(handle);
  }

  std::size_t identity() const { return reinterpret_cast<std::size_t>(shape.data); }

#ifdef __SYCL_DEVICE_ONLY__
  void *start() const { return shape.data; }
  unsigned flags() const { return 0; }
#else
  void *start() const { return olsycl_accessor_host_data(identity()); }
  unsigned flags() const { return identity() & OLSYCL_HANDLE_NO_INIT ? no_init_flag : 0U; }
#endif

#ifdef __OLSYCL_DPCPP_DEVICE
  void __init(image_fields given) { shape = given; }
#endif

  image_fields shape;
};

template <int Dimensions, access_mode Mode>
using command_image = bound_image<unsigned char, Dimensions, Mode, target::image>;

constexpr unsigned target_bit(image_target kind) {
  return kind == image_target::host_task ? OLSYCL_ACCESS_HOST_TASK : 0;
}

// An image that the program itself is using.
class leased_image {
public:
  leased_image(const image_core &image, unsigned bits)
      : shape(image.shape), flags_(bits & OLSYCL_ACCESS_NO_INIT ? no_init_flag : 0U) {
    check(olsycl_buffer_lease(image.object.get(), bits, &start_, lease_.out()));
  }

  std::size_t identity() const { return reinterpret_cast<std::size_t>(lease_.get()); }
  void *start() const { return start_; }
  unsigned flags() const { return flags_; }

  image_fields shape;

private:
  unsigned flags_;
  void *start_ = nullptr;
  shared lease_;
};

// What all image accessors share. `Image` is a bound_image or a leased_image.
template <class DataT, int Dimensions, access_mode Mode, class Image> class image_view {
  using color = std::remove_const_t<DataT>;
  static_assert(std::is_same_v<color, vec<int, 4>> || std::is_same_v<color, vec<unsigned, 4>> ||
                    std::is_same_v<color, vec<float, 4>> || std::is_same_v<color, vec<half, 4>>,
                "an image accessor's data type is int4, uint4, float4 or half4");

public:
  using value_type = accessed_t<Mode, DataT>;
  using reference = value_type &;
  using const_reference = const DataT &;

  std::size_t size() const noexcept {
    return std::size_t{impl_.shape.width} * impl_.shape.height * impl_.shape.depth;
  }
  __OLSYCL_PROPERTY_INTERFACE(internals::make<property_list>(impl_.flags()))

  __OLSYCL_REFERENCE_SEMANTICS(image_view, impl_.identity())

protected:
  explicit image_view(const Image &image) : impl_(image) {}

  template <class CoordT> pixels<channel_t<DataT>> pixels_for(const CoordT &) const {
    static_assert(Dimensions == 1 || lanes_of<CoordT> >= Dimensions,
                  "an image's coordinates are a vec with an element for each dimension, such as "
                  "int2 or float4");
    return {impl_.shape, static_cast<unsigned char *>(impl_.start())};
  }

  Image impl_;
};

template <class DataT, int Dimensions, access_mode Mode, class Image>
class unsampled_view : public image_view<DataT, Dimensions, Mode, Image> {
  static_assert(Mode == access_mode::read || Mode == access_mode::write ||
                    Mode == access_mode::read_write,
                "an image accessor's mode is read, write or read_write");

public:
  template <class CoordT, access_mode M = Mode, std::enable_if_t<M != access_mode::write, int> = 0>
  DataT read(const CoordT &place) const noexcept {
    return this->pixels_for(place)
        .read(along<0>(place), along<1>(place), along<2>(place))
        .template convert<typename DataT::value_type>();
  }

  template <class CoordT, access_mode M = Mode, std::enable_if_t<M != access_mode::read, int> = 0>
  void write(const CoordT &place, const DataT &color) const {
    this->pixels_for(place).write(along<0>(place), along<1>(place), along<2>(place),
                                  color.template convert<channel_t<DataT>>());
  }

protected:
  using image_view<DataT, Dimensions, Mode, Image>::image_view;

private:
  template <int Axis, class CoordT> static int along(const CoordT &place) {
    return Axis < Dimensions ? static_cast<int>(detail::lane(place, Axis)) : 0;
  }
};

template <class DataT, int Dimensions, class Image>
class sampled_view : public image_view<DataT, Dimensions, access_mode::read, Image> {
public:
  template <class CoordT> DataT read(const CoordT &place) const noexcept {
    return detail::sample<Dimensions>(this->pixels_for(place), sampler_, place)
        .template convert<typename DataT::value_type>();
  }

protected:
  template <class, int, class> friend class sampled_view;

  sampled_view(const Image &image, const sampler &how)
      : image_view<DataT, Dimensions, access_mode::read, Image>(image), sampler_(how) {
    if (!is_real<channel_t<DataT>> && how.get_filtering_mode() == filtering_mode::linear)
      throw_error(errc::invalid, "an image of integers cannot have filtering_mode::linear");
  }

  template <class T>
  explicit sampled_view(const sampled_view<T, Dimensions, Image> &other)
      : image_view<DataT, Dimensions, access_mode::read, Image>(internals::of(other)),
        sampler_(other.sampler_) {}

private:
  sampler sampler_;
};

} // namespace detail

template <class DataT, int Dimensions, access_mode AccessMode, image_target AccessTarget>
class unsampled_image_accessor
    : public detail::unsampled_view<DataT, Dimensions, AccessMode,
                                    detail::command_image<Dimensions, AccessMode>> {
  using view = detail::unsampled_view<DataT, Dimensions, AccessMode,
                                      detail::command_image<Dimensions, AccessMode>>;

public:
  template <class AllocatorT>
  unsampled_image_accessor(unsampled_image<Dimensions, AllocatorT> &from,
                           detail::command_group &group, const property_list &properties = {})
      : view(
            {detail::internals::of(from),
             detail::image_access_bits<DataT, AccessMode>(detail::internals::of(from), properties) |
                 detail::target_bit(AccessTarget),
             group}) {}

  template <class T, detail::if_readable_as<T, AccessMode, DataT, AccessMode> = 0>
  unsampled_image_accessor(
      const unsampled_image_accessor<T, Dimensions, AccessMode, AccessTarget> &other)
      : view(detail::internals::of(other)) {}
};

template <class DataT, int Dimensions, access_mode AccessMode>
class host_unsampled_image_accessor
    : public detail::unsampled_view<DataT, Dimensions, AccessMode, detail::leased_image> {
  using view = detail::unsampled_view<DataT, Dimensions, AccessMode, detail::leased_image>;

public:
  template <class AllocatorT>
  host_unsampled_image_accessor(unsampled_image<Dimensions, AllocatorT> &from,
                                const property_list &properties = {})
      : view({detail::internals::of(from), detail::image_access_bits<DataT, AccessMode>(
                                               detail::internals::of(from), properties)}) {}

  template <class T, access_mode Mode, detail::if_readable_as<T, Mode, DataT, AccessMode> = 0>
  host_unsampled_image_accessor(const host_unsampled_image_accessor<T, Dimensions, Mode> &other)
      : view(detail::internals::of(other)) {}
};

template <class DataT, int Dimensions, image_target AccessTarget>
class sampled_image_accessor
    : public detail::sampled_view<DataT, Dimensions,
                                  detail::command_image<Dimensions, access_mode::read>> {
  using view =
      detail::sampled_view<DataT, Dimensions, detail::command_image<Dimensions, access_mode::read>>;

public:
  template <class AllocatorT>
  sampled_image_accessor(sampled_image<Dimensions, AllocatorT> &from, detail::command_group &group,
                         const property_list &properties = {})
      : view({detail::internals::of(from),
              detail::image_access_bits<DataT, access_mode::read>(detail::internals::of(from),
                                                                  properties) |
                  detail::target_bit(AccessTarget),
              group},
             from.sampler_) {}

  template <class T, std::enable_if_t<std::is_same_v<const T, const DataT>, int> = 0>
  sampled_image_accessor(const sampled_image_accessor<T, Dimensions, AccessTarget> &other)
      : view(other) {}
};

template <class DataT, int Dimensions>
class host_sampled_image_accessor
    : public detail::sampled_view<DataT, Dimensions, detail::leased_image> {
  using view = detail::sampled_view<DataT, Dimensions, detail::leased_image>;

public:
  template <class AllocatorT>
  host_sampled_image_accessor(sampled_image<Dimensions, AllocatorT> &from,
                              const property_list &properties = {})
      : view({detail::internals::of(from), detail::image_access_bits<DataT, access_mode::read>(
                                               detail::internals::of(from), properties)},
             from.sampler_) {}

  template <class T, std::enable_if_t<std::is_same_v<const T, const DataT>, int> = 0>
  host_sampled_image_accessor(const host_sampled_image_accessor<T, Dimensions> &other)
      : view(other) {}
};

namespace detail {
template <class T, int D, access_mode M, image_target G>
inline constexpr unsigned properties_of<unsampled_image_accessor<T, D, M, G>> = no_init_flag;
template <class T, int D, access_mode M>
inline constexpr unsigned properties_of<host_unsampled_image_accessor<T, D, M>> = no_init_flag;
} // namespace detail

} // namespace _V1
} // namespace sycl

template <class T, int D, sycl::access_mode Mode, sycl::image_target Target>
struct std::hash<sycl::unsampled_image_accessor<T, D, Mode, Target>> : sycl::detail::identity_hash {
};
template <class T, int D, sycl::access_mode Mode>
struct std::hash<sycl::host_unsampled_image_accessor<T, D, Mode>> : sycl::detail::identity_hash {};
template <class T, int D, sycl::image_target Target>
struct std::hash<sycl::sampled_image_accessor<T, D, Target>> : sycl::detail::identity_hash {};
template <class T, int D>
struct std::hash<sycl::host_sampled_image_accessor<T, D>> : sycl::detail::identity_hash {};
