// sycl_khr_group_interface: work-groups, sub-groups and work-items behind one short interface.
#pragma once

#include <sycl/detail/features.hpp>
#include <sycl/group.hpp>

#if __cplusplus > 202002L && __has_include(<mdspan>)
#include <mdspan>
#endif

#ifdef __cpp_lib_mdspan
// The members about the group's extents, whose type is `Extents` and whose values `sizes` gives.
#define __OLSYCL_EXTENTS(qualifier, Extents, sizes)                                                \
  using extents_type = __OLSYCL_UNPACK Extents;                                                    \
  qualifier extents_type extents() const noexcept {                                                \
    std::array<size_type, dimensions> all{};                                                       \
    for (int d = 0; d != dimensions; ++d)                                                          \
      all[d] = sizes;                                                                              \
    return extents_type(all);                                                                      \
  }                                                                                                \
  qualifier size_type extent(std::size_t r) const noexcept { return extents().extent(r); }         \
  static constexpr std::size_t rank() noexcept { return extents_type::rank(); }                    \
  static constexpr std::size_t rank_dynamic() noexcept { return extents_type::rank_dynamic(); }    \
  static constexpr std::size_t static_extent(std::size_t r) noexcept {                             \
    return extents_type::static_extent(r);                                                         \
  }
#else
#define __OLSYCL_EXTENTS(qualifier, Extents, sizes)
#endif

namespace sycl {
inline namespace _V1 {
namespace khr {

template <int Dimensions = 1> class work_group {
public:
  using id_type = sycl::id<Dimensions>;
  using linear_id_type = std::size_t;
  using range_type = sycl::range<Dimensions>;
  using size_type = std::size_t;
  static constexpr int dimensions = Dimensions;
  static constexpr memory_scope fence_scope = memory_scope::work_group;

  work_group(const group<Dimensions> &g) noexcept : impl_(g) {}
  operator group<Dimensions>() const noexcept { return impl_; }

  id_type id() const noexcept { return impl_.get_group_id(); }
  linear_id_type linear_id() const noexcept { return impl_.get_group_linear_id(); }
  range_type range() const noexcept { return impl_.get_group_range(); }
  size_type size() const noexcept { return impl_.get_local_linear_range(); }
  __OLSYCL_EXTENTS(, (std::dextents<size_type, Dimensions>), impl_.get_local_range(d))

  friend bool operator==(const work_group &a, const work_group &b) { return a.impl_ == b.impl_; }
  friend bool operator!=(const work_group &a, const work_group &b) { return !(a == b); }

private:
  friend detail::internals;
  group<Dimensions> impl_;
};

class sub_group {
public:
  using id_type = sycl::id<1>;
  using linear_id_type = std::uint32_t;
  using range_type = sycl::range<1>;
  using size_type = std::uint32_t;
  static constexpr int dimensions = 1;
  static constexpr memory_scope fence_scope = memory_scope::sub_group;

  sub_group(const sycl::sub_group &g) noexcept : impl_(g) {}
  operator sycl::sub_group() const noexcept { return impl_; }

  id_type id() const noexcept { return impl_.get_group_id(); }
  linear_id_type linear_id() const noexcept { return impl_.get_group_linear_id(); }
  range_type range() const noexcept { return impl_.get_group_range(); }
  size_type size() const noexcept { return impl_.get_local_linear_range(); }
  size_type max_size() const noexcept { return detail::this_item::sub_group_width(); }
  __OLSYCL_EXTENTS(, (std::dextents<size_type, 1>), size())

  friend bool operator==(const sub_group &a, const sub_group &b) { return a.impl_ == b.impl_; }
  friend bool operator!=(const sub_group &a, const sub_group &b) { return !(a == b); }

private:
  friend detail::internals;
  sycl::sub_group impl_;
};

template <class ParentGroup> class member_item {
public:
  using id_type = typename ParentGroup::id_type;
  using linear_id_type = typename ParentGroup::linear_id_type;
  using range_type = typename ParentGroup::range_type;
  using size_type = typename ParentGroup::size_type;
  static constexpr int dimensions = ParentGroup::dimensions;
  static constexpr memory_scope fence_scope = memory_scope::work_item;

  id_type id() const noexcept { return parent().get_local_id(); }
  linear_id_type linear_id() const noexcept { return parent().get_local_linear_id(); }
  range_type range() const noexcept { return parent().get_local_range(); }
  constexpr size_type size() const noexcept { return 1; }
  __OLSYCL_EXTENTS(
      constexpr,
      (std::conditional_t<dimensions == 1, std::extents<size_type, 1>,
                          std::conditional_t<dimensions == 2, std::extents<size_type, 1, 1>,
                                             std::extents<size_type, 1, 1, 1>>>),
      1)

  // A work-item only ever holds its own.
  friend bool operator==(const member_item &a, const member_item &b) {
    return a.group_ == b.group_;
  }
  friend bool operator!=(const member_item &a, const member_item &b) { return !(a == b); }

private:
  friend detail::internals;
  member_item(detail::internals, const ParentGroup &g) : group_(g) {}
  const auto &parent() const { return detail::internals::of(group_); }

  ParentGroup group_;
};

#undef __OLSYCL_EXTENTS

} // namespace khr

namespace detail {

template <class T> inline constexpr bool has_members = std::is_same_v<T, khr::sub_group>;
template <int Dimensions> inline constexpr bool has_members<khr::work_group<Dimensions>> = true;
template <class T> inline constexpr bool is_member_item = false;
template <class Group> inline constexpr bool is_member_item<khr::member_item<Group>> = true;

} // namespace detail

namespace khr {

template <class Group, std::enable_if_t<detail::has_members<Group>, int> = 0>
member_item<Group> get_member_item(const Group &g) noexcept {
  return detail::internals::make<member_item<Group>>(g);
}

template <class Group,
          std::enable_if_t<detail::has_members<Group> || detail::is_member_item<Group>, int> = 0>
bool leader_of([[maybe_unused]] const Group &g) noexcept {
  if constexpr (detail::is_member_item<Group>)
    return true;
  else
    return khr::get_member_item(g).linear_id() == 0;
}

} // namespace khr
} // namespace _V1
} // namespace sycl
