// sycl_ext_oneapi_non_uniform_groups: parts of a sub-group that are groups themselves.
#pragma once

#include <sycl/detail/lane_subset.hpp>

#include <cassert>

namespace sycl {
inline namespace _V1 {
namespace detail {

template <class Group> using if_lane_subset = std::enable_if_t<is_lane_subset<Group>, int>;
template <class Group>
using if_divisible = std::enable_if_t<is_lane_subset<Group> || is_sub_group<Group>, int>;

// The most consecutive work-items that a group is sure to have without a gap.
template <class Group> inline constexpr std::size_t neighbours_in = is_sub_group<Group> ? 64 : 0;

// The members of `parent` whose `predicate` is the caller's.
template <class Parent> std::uint64_t like_minded(Parent parent, bool predicate) {
  group_barrier(parent);
  if constexpr (is_sub_group<Parent>) {
    const std::uint64_t all = this_item::ballot(true), ayes = this_item::ballot(predicate);
    return predicate ? ayes : all & ~ayes;
  } else {
    const std::uint64_t all = internals::of(static_cast<const lane_subset &>(parent)).members;
    const std::uint64_t ayes = this_item::ballot_among(all, predicate);
    return predicate ? ayes : all & ~ayes;
  }
}

} // namespace detail

namespace ext::oneapi::experimental {

template <class ParentGroup> class fragment : public sycl::detail::lane_subset {
public:
  using lane_subset::lane_subset;
};

template <std::size_t ChunkSize, class ParentGroup> class chunk : public sycl::detail::lane_subset {
public:
  using lane_subset::lane_subset;

  operator fragment<ParentGroup>() const {
    return {sycl::detail::internals(), sycl::detail::internals::of(*this)};
  }
};

template <class ParentGroup, sycl::detail::if_divisible<ParentGroup> = 0>
fragment<ParentGroup> binary_partition(ParentGroup parent, bool predicate) {
  return {sycl::detail::internals(),
          {sycl::detail::like_minded(parent, predicate), 0, {predicate, 2}}};
}

template <std::size_t ChunkSize, class ParentGroup, sycl::detail::if_divisible<ParentGroup> = 0>
chunk<ChunkSize, ParentGroup> chunked_partition(ParentGroup parent) {
  static_assert(ChunkSize != 0 && (ChunkSize & (ChunkSize - 1)) == 0,
                "a chunk's size is a power of two");
  static_assert(ChunkSize <= sycl::detail::neighbours_in<ParentGroup>,
                "a chunk is a part of a sub-group, or of a chunk that is no smaller");
  constexpr unsigned size = ChunkSize;
  group_barrier(parent);
  const unsigned first = sycl::detail::this_item::lane() / size * size;
  return {sycl::detail::internals(),
          {~std::uint64_t{0} >> (64 - size) << first,
           size,
           {parent.get_local_linear_id() / size, parent.get_local_linear_range() / size}}};
}

// Programs specialise templates for both this and ballot_group.
class opportunistic_group : public fragment<sub_group> {
public:
  using fragment::fragment;
};

// No device has its aspect. It is here for programs that ask for that before they use it.
template <class ParentGroup> class tangle_group : public sycl::detail::lane_subset {
public:
  using lane_subset::lane_subset;
};

template <class ParentGroup, sycl::detail::if_divisible<ParentGroup> = 0>
tangle_group<ParentGroup> get_tangle_group(ParentGroup) {
  assert(false && "no device has aspect::ext_oneapi_tangle_group");
  __builtin_trap();
}

namespace this_kernel {

template <class Group = opportunistic_group> Group get_opportunistic_group() {
  sycl::detail::this_item::show_sub_groups();
  return {sycl::detail::internals(), {sycl::detail::this_item::active_lanes(), 0, {0, 1}}};
}

} // namespace this_kernel

template <class T>
struct is_user_constructed_group : std::bool_constant<sycl::detail::is_lane_subset<T>> {};
template <class T>
inline constexpr bool is_user_constructed_group_v = is_user_constructed_group<T>::value;

template <class T>
struct is_fixed_topology_group
    : std::bool_constant<is_group_v<T> && !is_user_constructed_group_v<T>> {};
template <class T>
inline constexpr bool is_fixed_topology_group_v = is_fixed_topology_group<T>::value;

// The extension's earlier names, which DPC++ 2025 has.

template <class ParentGroup> using ballot_group = fragment<ParentGroup>;
template <std::size_t Size, class ParentGroup> using fixed_size_group = chunk<Size, ParentGroup>;

template <class ParentGroup, sycl::detail::if_divisible<ParentGroup> = 0>
ballot_group<ParentGroup> get_ballot_group(ParentGroup parent, bool predicate) {
  return experimental::binary_partition(parent, predicate);
}

template <std::size_t Size, class ParentGroup, sycl::detail::if_divisible<ParentGroup> = 0>
fixed_size_group<Size, ParentGroup> get_fixed_size_group(ParentGroup parent) {
  return experimental::chunked_partition<Size>(parent);
}

} // namespace ext::oneapi::experimental

namespace detail {
template <>
inline constexpr bool is_lane_subset<ext::oneapi::experimental::opportunistic_group> = true;
template <class Parent>
inline constexpr bool is_lane_subset<ext::oneapi::experimental::tangle_group<Parent>> = true;
template <class Parent>
inline constexpr bool is_lane_subset<ext::oneapi::experimental::fragment<Parent>> = true;
template <std::size_t Size, class Parent>
inline constexpr bool is_lane_subset<ext::oneapi::experimental::chunk<Size, Parent>> = true;
template <std::size_t Size, class Parent>
inline constexpr std::size_t neighbours_in<ext::oneapi::experimental::chunk<Size, Parent>> = Size;
} // namespace detail

template <class Group, class T, detail::if_lane_subset<Group> = 0>
T shift_group_left(Group g, T x, typename Group::linear_id_type delta = 1) {
  return detail::broadcast(g, x, g.get_local_linear_id() + delta);
}

template <class Group, class T, detail::if_lane_subset<Group> = 0>
T shift_group_right(Group g, T x, typename Group::linear_id_type delta = 1) {
  return detail::broadcast(g, x, g.get_local_linear_id() - delta);
}

template <class Group, class T, detail::if_lane_subset<Group> = 0>
T permute_group_by_xor(Group g, T x, typename Group::linear_id_type mask) {
  return detail::broadcast(g, x, g.get_local_linear_id() ^ mask);
}

template <class Group, class T, detail::if_lane_subset<Group> = 0>
T select_from_group(Group g, T x, typename Group::id_type remote_local_id) {
  return detail::broadcast(g, x, remote_local_id[0]);
}

} // namespace _V1
} // namespace sycl
