// stream: text output from kernels.
#pragma once

#include <sycl/detail/kernel_desc.hpp>
#include <sycl/detail/shape.hpp>
#include <sycl/detail/stream_writer.hpp>
#include <sycl/half.hpp>
#include <sycl/nd_item.hpp>
#include <sycl/properties.hpp>

namespace sycl {
inline namespace _V1 {

enum class stream_manipulator {
  flush,
  dec,
  hex,
  oct,
  noshowbase,
  showbase,
  noshowpos,
  showpos,
  endl,
  fixed,
  scientific,
  hexfloat,
  defaultfloat,
};

inline constexpr stream_manipulator flush = stream_manipulator::flush;
inline constexpr stream_manipulator dec = stream_manipulator::dec;
inline constexpr stream_manipulator hex = stream_manipulator::hex;
inline constexpr stream_manipulator oct = stream_manipulator::oct;
inline constexpr stream_manipulator noshowbase = stream_manipulator::noshowbase;
inline constexpr stream_manipulator showbase = stream_manipulator::showbase;
inline constexpr stream_manipulator noshowpos = stream_manipulator::noshowpos;
inline constexpr stream_manipulator showpos = stream_manipulator::showpos;
inline constexpr stream_manipulator endl = stream_manipulator::endl;
inline constexpr stream_manipulator fixed = stream_manipulator::fixed;
inline constexpr stream_manipulator scientific = stream_manipulator::scientific;
inline constexpr stream_manipulator hexfloat = stream_manipulator::hexfloat;
inline constexpr stream_manipulator defaultfloat = stream_manipulator::defaultfloat;

inline detail::stream_setting setprecision(int precision) {
  return {detail::stream_fields::precision,
          precision < 0 ? 0 : static_cast<std::uint32_t>(precision) + 1};
}

inline detail::stream_setting setw(int width) {
  return {detail::stream_fields::width, width < 0 ? 0 : static_cast<std::uint32_t>(width)};
}

class __OLSYCL_SPECIAL_CLASS(stream, detail::kernel_param_kind_t::kind_stream, 144) stream {
public:
  stream(std::size_t totalBufferSize, std::size_t workItemBufferSize, detail::command_group &cgh,
         const property_list & = {}) {
    // At worst every character is a record.
    constexpr std::size_t most = detail::stream_writer::max_records;
    const std::size_t bytes =
        (totalBufferSize < most ? totalBufferSize : most) * sizeof(detail::stream_record);
    const olsycl_stream_memory memory = cgh.open_stream(bytes);
    impl_.records = {{memory.text}, bytes, bytes, 0};
    impl_.length = {{memory.length}, 1, 1, 0};
    impl_.total = {{0}, totalBufferSize, totalBufferSize, 0};
    impl_.work_item_size = workItemBufferSize;
  }

#ifdef __OLSYCL_DPCPP_DEVICE
  stream() = default;
  void __init(__OLSYCL_GLOBAL char *records, range<1> bytes, range<1>, id<1>,
              __OLSYCL_GLOBAL unsigned *length, range<1>, range<1>, id<1>, __OLSYCL_GLOBAL char *,
              range<1> total, range<1>, id<1>, std::size_t work_item_size) {
    impl_.records.address = reinterpret_cast<detail::stream_record *>(static_cast<char *>(records));
    impl_.records.access_range = bytes[0];
    impl_.length.address = length;
    impl_.total.access_range = total[0];
    impl_.work_item_size = work_item_size;
  }
#endif

  std::size_t size() const noexcept { return impl_.total.access_range; }
  std::size_t get_size() const { return size(); }
  std::size_t get_work_item_buffer_size() const { return impl_.work_item_size; }
  std::size_t get_max_statement_size() const { return get_work_item_buffer_size(); }

  __OLSYCL_PROPERTY_INTERFACE(property_list())

  friend bool operator==(const stream &lhs, const stream &rhs) noexcept {
    return lhs.impl_.length.handle == rhs.impl_.length.handle;
  }
  friend bool operator!=(const stream &lhs, const stream &rhs) noexcept { return !(lhs == rhs); }

private:
  friend detail::internals;
  detail::stream_writer impl_{};
};

static_assert(sizeof(stream) == 144);

// NOLINTBEGIN(bugprone-return-const-ref-from-parameter): as the specification declares them.

inline const stream &operator<<(const stream &os, detail::stream_setting setting) {
  detail::internals::of(os).set(setting);
  return os;
}

inline const stream &operator<<(const stream &os, stream_manipulator manipulator) {
  using namespace detail::stream_fields;
  using detail::stream_setting;
  using m = stream_manipulator;
  switch (manipulator) {
  // Holding text back until the next line or the kernel's end is allowed, and takes no record.
  case m::flush:
    break;
  case m::endl:
    detail::internals::of(os).end_line();
    break;
  case m::dec:
    return os << stream_setting{base, 0};
  case m::hex:
    return os << stream_setting{base, 1};
  case m::oct:
    return os << stream_setting{base, 2};
  case m::noshowbase:
  case m::showbase:
    return os << stream_setting{show_base, manipulator == m::showbase};
  case m::noshowpos:
  case m::showpos:
    return os << stream_setting{show_plus, manipulator == m::showpos};
  case m::defaultfloat:
    return os << stream_setting{notation, 0};
  case m::fixed:
    return os << stream_setting{notation, 1};
  case m::scientific:
    return os << stream_setting{notation, 2};
  case m::hexfloat:
    return os << stream_setting{notation, 3};
  }
  return os;
}

inline const stream &operator<<(const stream &os, const char *text) {
  detail::internals::of(os).write_text(text);
  return os;
}

inline const stream &operator<<(const stream &os, const volatile void *pointer) {
  detail::internals::of(os).write(detail::stream_value::pointer,
                                  reinterpret_cast<std::uintptr_t>(pointer));
  return os;
}

template <class T, std::enable_if_t<std::is_arithmetic_v<T> || std::is_same_v<T, half>, int> = 0>
const stream &operator<<(const stream &os, T value) {
  const detail::stream_writer &writer = detail::internals::of(os);
  if constexpr (std::is_same_v<T, bool>)
    writer.write_text(value ? "true" : "false");
  else if constexpr (std::is_same_v<T, char>)
    writer.write(detail::stream_value::character, static_cast<unsigned char>(value));
  else if constexpr (std::is_integral_v<T>)
    writer.write_integer(value);
  else
    writer.write(detail::stream_value::floating,
                 __builtin_bit_cast(std::uint64_t, static_cast<double>(value)));
  return os;
}

inline const stream &operator<<(const stream &os, std::byte value) {
  return os << static_cast<unsigned>(value);
}

template <class T, access::address_space Space, access::decorated Decorated>
const stream &operator<<(const stream &os, const multi_ptr<T, Space, Decorated> &pointer) {
  return os << static_cast<const volatile void *>(pointer.get());
}

// A vec, a swizzle or an marray.
template <class Vector, std::enable_if_t<detail::lanes_of<Vector> != 0, int> = 0>
const stream &operator<<(const stream &os, const Vector &vector) {
  const detail::value_t<Vector> value = vector;
  for (int i = 0; i != static_cast<int>(detail::lanes_of<Vector>); ++i)
    (i == 0 ? os : os << ", ") << value[i];
  return os;
}

// An id or a range.
template <class Index, int Dimensions>
const stream &operator<<(const stream &os, const detail::index_array<Index, Dimensions> &index) {
  for (int d = 0; d != Dimensions; ++d)
    os << (d == 0 ? "{" : ", ") << index[d];
  return os << '}';
}

template <int Dimensions, bool WithOffset>
const stream &operator<<(const stream &os, const item<Dimensions, WithOffset> &work_item) {
  os << "item(range: " << work_item.get_range() << ", id: " << work_item.get_id();
  if constexpr (WithOffset)
    os << ", offset: " << work_item.get_offset();
  return os << ')';
}

template <int Dimensions>
const stream &operator<<(const stream &os, const nd_range<Dimensions> &space) {
  return os << "nd_range(global_range: " << space.get_global_range()
            << ", local_range: " << space.get_local_range() << ", offset: " << space.get_offset()
            << ')';
}

template <int Dimensions>
const stream &operator<<(const stream &os, const nd_item<Dimensions> &work_item) {
  return os << "nd_item(global_id: " << work_item.get_global_id()
            << ", local_id: " << work_item.get_local_id() << ')';
}

template <int Dimensions> const stream &operator<<(const stream &os, const group<Dimensions> &g) {
  return os << "group(id: " << g.get_group_id() << ", global_range: " << g.get_global_range()
            << ", local_range: " << g.get_local_range() << ", group_range: " << g.get_group_range()
            << ')';
}

template <int Dimensions>
const stream &operator<<(const stream &os, const h_item<Dimensions> &work_item) {
  return os << "h_item(global: " << work_item.get_global()
            << ", logical_local: " << work_item.get_logical_local()
            << ", physical_local: " << work_item.get_physical_local() << ')';
}

// NOLINTEND(bugprone-return-const-ref-from-parameter)

} // namespace _V1
} // namespace sycl

template <> struct std::hash<sycl::stream> {
  std::size_t operator()(const sycl::stream &os) const noexcept {
    return sycl::detail::internals::of(os).length.handle;
  }
};
