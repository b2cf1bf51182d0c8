// sub_group: the work-items of a work-group that run together, as a warp or as vector lanes.
#pragma once

#include <sycl/access/access.hpp>
#include <sycl/detail/shared.hpp>
#include <sycl/detail/this_item.hpp>
#include <sycl/memory_enums.hpp>

#include <cstdint>

namespace sycl {
inline namespace _V1 {

template <class T, int N> class vec;

class sub_group {
public:
  using id_type = id<1>;
  using range_type = range<1>;
  using linear_id_type = std::uint32_t;
  static constexpr int dimensions = 1;
  static constexpr memory_scope fence_scope = memory_scope::sub_group;

  sub_group() = delete;

  id<1> get_group_id() const noexcept { return get_group_linear_id(); }
  id<1> get_local_id() const noexcept { return get_local_linear_id(); }
  range<1> get_local_range() const noexcept { return get_local_linear_range(); }
  range<1> get_group_range() const noexcept { return get_group_linear_range(); }
  range<1> get_max_local_range() const noexcept { return width(); }

  std::uint32_t get_group_linear_id() const noexcept { return item_ / width(); }
  std::uint32_t get_local_linear_id() const noexcept { return item_ % width(); }
  std::uint32_t get_group_linear_range() const noexcept { return (items_ + width() - 1) / width(); }
  std::uint32_t get_local_linear_range() const noexcept {
    const std::uint32_t left = items_ - get_group_linear_id() * width();
    // The optimiser cannot tell that `left` is never zero.
    return width() == 1 || left > width() ? width() : left;
  }

  bool leader() const noexcept { return get_local_linear_id() == 0; }

  void barrier(access::fence_space = access::fence_space::global_and_local) const noexcept {
    detail::this_item::sync_sub_group();
  }

  // DPC++'s block transfers, in which the work-items take consecutive elements in turn.
  template <class Pointer> auto load(Pointer from) const { return from[get_local_linear_id()]; }
  template <int N, class Pointer> auto load(Pointer from) const {
    vec<decltype(load(from)), N> values;
    for (int i = 0; i != N; ++i)
      values[i] = from[i * width() + get_local_linear_id()];
    return values;
  }
  template <class Pointer, class T> void store(Pointer to, const T &value) const {
    to[get_local_linear_id()] = value;
  }
  template <int N, class Pointer, class T> void store(Pointer to, const vec<T, N> &values) const {
    for (int i = 0; i != N; ++i)
      to[i * width() + get_local_linear_id()] = values[i];
  }

  friend bool operator==(const sub_group &lhs, const sub_group &rhs) noexcept {
    return lhs.get_group_linear_id() == rhs.get_group_linear_id();
  }
  friend bool operator!=(const sub_group &lhs, const sub_group &rhs) noexcept {
    return !(lhs == rhs);
  }

private:
  friend detail::internals;
  sub_group(detail::internals, std::size_t item, std::size_t items) noexcept
      : item_(static_cast<std::uint32_t>(item)), items_(static_cast<std::uint32_t>(items)) {}

  static std::uint32_t width() noexcept { return detail::this_item::sub_group_width(); }

  // The work-item's linear place in its work-group, and that group's size.
  std::uint32_t item_;
  std::uint32_t items_;
};

namespace detail {

template <int Dimensions> sub_group current_sub_group() noexcept {
  return internals::make<sub_group>(this_item::local_linear_id<Dimensions>(),
                                    this_item::local_size<Dimensions>().size());
}

} // namespace detail
} // namespace _V1
} // namespace sycl
