// What launching a kernel needs of a handler.
#pragma once

#include <sycl/exception.hpp>
#include <sycl/index_space.hpp>

#include <cstddef>
#include <cstdint>

namespace sycl {
inline namespace _V1 {
namespace detail {

class command_group {
public:
  explicit command_group(olsycl_command *command) : command_(command) {}
  command_group(const command_group &) = delete;
  command_group &operator=(const command_group &) = delete;

  // Makes the kernel this command group's one action, and copies its arguments out of `object`.
  // The runtime checks the geometry against the device and the kernel's attributes. With a count
  // of zero nothing runs.
  void launch(olsycl_kernel *kernel, const void *object, const olsycl_geometry &geometry) {
    check(olsycl_command_launch(command_, kernel, object, &geometry));
  }

  // Gives the nd_range of the launch that follows an offset. The runtime then compiles a copy of
  // the kernel that takes one.
  template <int Dimensions> void set_offset(const id<Dimensions> &offset) {
    std::uint64_t axes[3] = {};
    for (int axis = 0; axis < Dimensions; ++axis)
      axes[axis] = offset[Dimensions - 1 - axis];
    olsycl_command_set_offset(command_, axes[0], axes[1], axes[2]);
  }

  // The largest work-group in which this device can run `kernel`, which is compiled for it.
  std::size_t group_limit(olsycl_kernel *kernel) {
    std::uint64_t limit = 0;
    check(olsycl_command_group_limit(command_, kernel, &limit));
    return limit;
  }

  // Fills in the real work-group size for a hierarchical kernel whose launch gives none.
  void choose_group_size(olsycl_kernel *kernel, unsigned dimensions, olsycl_geometry &geometry) {
    check(olsycl_command_choose_group_size(command_, kernel, dimensions, &geometry));
  }

  // The offset of `bytes` more of the launch's dynamic work-group memory.
  std::size_t reserve_local(std::size_t bytes, std::size_t align) {
    return olsycl_command_reserve_local(command_, bytes, align);
  }

  // Uninitialised device memory, aligned to 256 bytes, that is the kernel's own while it runs.
  void *scratch(std::size_t bytes) {
    void *memory = nullptr;
    check(olsycl_command_scratch(command_, bytes, &memory));
    return memory;
  }

  // A word of device memory that is zero when the kernel starts. The kernel leaves it zero, which
  // saves a fill before every launch.
  unsigned *counter() {
    unsigned *word = nullptr;
    check(olsycl_command_counter(command_, &word));
    return word;
  }

  // `capacity` bytes for stream_record.hpp's records, and their length as a zeroed `unsigned`.
  // The runtime prints them when the kernel has finished.
  olsycl_stream_memory open_stream(std::size_t capacity) {
    olsycl_stream_memory memory{};
    check(olsycl_command_open_stream(command_, capacity, &memory));
    return memory;
  }

  const olsycl_device &target_device() { return *olsycl_command_device(command_); }

  olsycl_command *command() const { return command_; }

private:
  olsycl_command *command_;
};

} // namespace detail
} // namespace _V1
} // namespace sycl
