// How and where memory is accessed. Integration headers include this before the program's own
// source, so it includes no standard header.
#pragma once

namespace sycl {
inline namespace _V1 {

// The numbers are those in kernel descriptors and in mangled kernel names.
enum class access_mode {
  read = 1024,
  write,
  read_write,
  discard_write,
  discard_read_write,
  atomic,
};

enum class target {
  device = 2014,
  global_buffer = device,
  constant_buffer,
  local,
  image,
  host_buffer,
  host_image,
  image_array,
  host_task,
};

namespace access {

using mode = access_mode;
using sycl::target;

enum class placeholder { false_t, true_t };

enum class address_space {
  private_space,
  global_space,
  constant_space,
  local_space,
  ext_intel_global_device_space,
  ext_intel_global_host_space,
  generic_space,
};

enum class decorated { no, yes, legacy };

enum class fence_space { local_space, global_space, global_and_local };

} // namespace access

// Tags from which an accessor's mode and target are deduced.
template <access_mode Mode> struct mode_tag_t {
  static constexpr access_mode deduced_mode = Mode;
  static constexpr target deduced_target = target::device;
  explicit mode_tag_t() = default;
};

template <access_mode Mode, target Target> struct mode_target_tag_t {
  static constexpr access_mode deduced_mode = Mode;
  static constexpr target deduced_target = Target;
  explicit mode_target_tag_t() = default;
};

inline constexpr mode_tag_t<access_mode::read> read_only{};
inline constexpr mode_tag_t<access_mode::read_write> read_write{};
inline constexpr mode_tag_t<access_mode::write> write_only{};
inline constexpr mode_target_tag_t<access_mode::read, target::constant_buffer> read_constant{};
inline constexpr mode_target_tag_t<access_mode::read, target::host_task> read_only_host_task{};
inline constexpr mode_target_tag_t<access_mode::read_write, target::host_task>
    read_write_host_task{};
inline constexpr mode_target_tag_t<access_mode::write, target::host_task> write_only_host_task{};

} // namespace _V1
} // namespace sycl
