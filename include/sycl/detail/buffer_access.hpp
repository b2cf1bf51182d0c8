// What the constructors of buffer accessors take.
#pragma once

#include <sycl/buffer.hpp>
#include <sycl/detail/element_view.hpp>

namespace sycl {
inline namespace _V1 {
namespace detail {

// Any buffer that an accessor of `DataT` in this mode may be made from.
template <class DataT, int Dimensions, access_mode Mode> struct buffer_ref {
  static constexpr int stored = stored_dimensions<Dimensions>;

  template <class T, class Allocator,
            std::enable_if_t<std::is_same_v<const T, const DataT>, int> = 0>
  buffer_ref(buffer<T, stored, Allocator> &source) : core(internals::of(source)) {
    static_assert(!std::is_const_v<T> || Mode == access_mode::read,
                  "a buffer of const data can only be read");
  }

  // A zero-dimensional accessor reaches only the first element.
  range<stored> whole() const {
    range<stored> extent = core.extent;
    if (Dimensions == 0 && extent[0] > 1)
      extent[0] = 1;
    return extent;
  }

  const buffer_core<stored> &core;
};

// The deduction tag for this mode and target, which says nothing more once the type is known.
template <access_mode Mode, target Target> struct access_tag {
  access_tag(mode_tag_t<Mode>) {}
  access_tag(mode_target_tag_t<Mode, Target>) {}
};

// The olsycl_access bits of an accessor, which `is_whole` if it covers every byte of its buffer.
template <access_mode Mode> unsigned mode_bits(bool no_init, bool is_whole) {
  if (Mode == access_mode::read) {
    if (no_init)
      throw_error(errc::invalid, "no_init cannot be used with access_mode::read");
    return 0;
  }
  const bool discards =
      no_init || Mode == access_mode::discard_write || Mode == access_mode::discard_read_write;
  return OLSYCL_ACCESS_WRITE | (no_init ? OLSYCL_ACCESS_NO_INIT : 0) |
         (discards && is_whole ? OLSYCL_ACCESS_DISCARD : 0);
}

template <access_mode Mode, class Fields> unsigned access_bits(const Fields &fields, bool no_init) {
  return mode_bits<Mode>(no_init, fields.access == fields.memory);
}

constexpr unsigned target_bit(target kind) {
  return kind == target::host_task ? OLSYCL_ACCESS_HOST_TASK : OLSYCL_ACCESS_DEVICE;
}

// Gives `fields` their shape, and returns their olsycl_access bits.
template <access_mode Mode, class T, int Dimensions>
unsigned shape_access(accessor_fields<T, Dimensions> &fields, const range<Dimensions> &whole,
                      const range<Dimensions> &size, const id<Dimensions> &offset,
                      const property_list &properties) {
  check_inside(whole, size, offset, "the accessor's range and offset reach outside its buffer");
  fields = {nullptr, size, whole, offset};
  return access_bits<Mode>(fields, properties.has_property<property::no_init>());
}

// The constructors that lead to `Class(buffer, group, size, offset, properties)`, where `group` is
// a parameter and its comma in parentheses, or nothing.
#define __OLSYCL_ACCESSOR_CONSTRUCTORS(Class, parameter, argument)                                 \
  Class(source from, __OLSYCL_UNPACK parameter const property_list &properties = {})               \
      : Class(from, __OLSYCL_UNPACK argument from.whole(), stored_id(), properties) {}             \
  Class(source from, __OLSYCL_UNPACK parameter tag, const property_list &properties = {})          \
      : Class(from, __OLSYCL_UNPACK argument from.whole(), stored_id(), properties) {}             \
  Class(source from, __OLSYCL_UNPACK parameter stored_range size,                                  \
        const property_list &properties = {})                                                      \
      : Class(from, __OLSYCL_UNPACK argument size, stored_id(), properties) {}                     \
  Class(source from, __OLSYCL_UNPACK parameter stored_range size, tag,                             \
        const property_list &properties = {})                                                      \
      : Class(from, __OLSYCL_UNPACK argument size, stored_id(), properties) {}                     \
  Class(source from, __OLSYCL_UNPACK parameter stored_range size, stored_id offset, tag,           \
        const property_list &properties = {})                                                      \
      : Class(from, __OLSYCL_UNPACK argument size, offset, properties) {}

// The deduction guides for a buffer, then `parameters`, then perhaps a tag, then properties.
// `from_tag` is the template arguments that the tag gives.
#define __OLSYCL_ACCESSOR_GUIDE(Class, from_tag, parameters)                                       \
  template <class T, int D, class A>                                                               \
  Class(buffer<T, D, A> &, __OLSYCL_UNPACK parameters const property_list & = {}) -> Class<T, D>;  \
  template <class T, int D, class A, class Tag>                                                    \
  Class(buffer<T, D, A> &, __OLSYCL_UNPACK parameters Tag, const property_list & = {})             \
      ->Class<T, D, __OLSYCL_UNPACK from_tag>

#define __OLSYCL_ACCESSOR_GUIDES(Class, from_tag, group)                                           \
  __OLSYCL_ACCESSOR_GUIDE(Class, from_tag, group);                                                 \
  __OLSYCL_ACCESSOR_GUIDE(Class, from_tag,                                                         \
                          (__OLSYCL_UNPACK group detail::not_deduced<range<D>>, ));                \
  __OLSYCL_ACCESSOR_GUIDE(                                                                         \
      Class, from_tag,                                                                             \
      (__OLSYCL_UNPACK group detail::not_deduced<range<D>>, detail::not_deduced<id<D>>, ))

} // namespace detail
} // namespace _V1
} // namespace sycl
