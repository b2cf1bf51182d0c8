// Collectives among some of a sub-group's work-items, which the others need not reach.
#pragma once

#include <sycl/detail/participants.hpp>
#include <sycl/group.hpp>

namespace sycl {
inline namespace _V1 {
namespace detail {

// The base of the groups that a program makes by partitioning a sub-group.
class lane_subset {
public:
  using id_type = id<1>;
  using range_type = range<1>;
  using linear_id_type = std::uint32_t;
  static constexpr int dimensions = 1;
  static constexpr memory_scope fence_scope = memory_scope::sub_group;

  struct layout {
    // A bit for each member, which the calling work-item is.
    std::uint64_t members;
    // The size if the members are known to be that many neighbours, and otherwise zero.
    unsigned run;
    // The place among the groups that the partition made.
    rank among;
  };

  lane_subset(internals, const layout &shape) noexcept : impl_(shape) {}

  id<1> get_group_id() const noexcept { return get_group_linear_id(); }
  id<1> get_local_id() const noexcept { return get_local_linear_id(); }
  range<1> get_group_range() const noexcept { return get_group_linear_range(); }
  range<1> get_local_range() const noexcept { return get_local_linear_range(); }

  std::uint32_t get_group_linear_id() const noexcept { return impl_.among.index; }
  std::uint32_t get_group_linear_range() const noexcept { return impl_.among.count; }
  std::uint32_t get_local_linear_id() const noexcept {
    const unsigned lane = this_item::lane();
    return impl_.run != 0 ? lane % impl_.run
                          : __builtin_popcountll(impl_.members & ((1ULL << lane) - 1));
  }
  std::uint32_t get_local_linear_range() const noexcept {
    return impl_.run != 0 ? impl_.run : __builtin_popcountll(impl_.members);
  }

  bool leader() const noexcept { return get_local_linear_id() == 0; }

private:
  friend internals;
  layout impl_;
};

// The lane of member `index`; unspecified if there is none.
inline unsigned lane_of_member(const lane_subset::layout &subset, unsigned index) noexcept {
  if (subset.run != 0)
    return this_item::lane() / subset.run * subset.run + index % subset.run;
  unsigned lane = 0;
  for (unsigned step = 32; step != 0; step /= 2)
    if (step < this_item::sub_group_width() &&
        static_cast<unsigned>(
            __builtin_popcountll(subset.members & ((1ULL << (lane + step)) - 1))) <= index)
      lane += step;
  return lane;
}

template <class T> T broadcast(const lane_subset &items, const T &x, std::size_t source) {
  const lane_subset::layout &subset = internals::of(items);
  return this_item::shuffle_among(subset.members, x,
                                  lane_of_member(subset, static_cast<unsigned>(source)));
}

template <class T> T broadcast_from(const lane_subset &items, const T &x, bool is_source) {
  const std::uint64_t members = internals::of(items).members;
  return this_item::shuffle_among(members, x,
                                  __builtin_ctzll(this_item::ballot_among(members, is_source)));
}

inline bool any(const lane_subset &items, bool predicate) {
  return this_item::ballot_among(internals::of(items).members, predicate) != 0;
}

template <class T, class Op> T inclusive_scan(const lane_subset &items, T x, Op op) {
  const unsigned own = items.get_local_linear_id(), run = internals::of(items).run;
  // A constant, so that the loop unrolls.
  const unsigned most = run != 0 ? run : this_item::sub_group_width();
  for (unsigned step = 1; step < most; step *= 2) {
    const T earlier = detail::broadcast(items, x, own >= step ? own - step : own);
    if (own >= step)
      x = static_cast<T>(op(earlier, x));
  }
  return x;
}

template <class T, class Op>
T exclusive_scan(const lane_subset &items, const T &x, const T &init, Op op) {
  const unsigned own = items.get_local_linear_id();
  const T earlier =
      detail::broadcast(items, detail::inclusive_scan(items, x, op), own == 0 ? 0 : own - 1);
  return own == 0 ? init : static_cast<T>(op(init, earlier));
}

template <class T, class Op> T reduce(const lane_subset &items, const T &x, Op op) {
  return detail::broadcast(items, detail::inclusive_scan(items, x, op),
                           items.get_local_linear_range() - 1);
}

inline rank worker_rank(const lane_subset &items) {
  return {items.get_local_linear_id(), items.get_local_linear_range()};
}

template <class Group, class Work, std::enable_if_t<is_lane_subset<Group>, int> = 0>
void share_loop(Group items, const Work &work) {
  work(items);
}

} // namespace detail
} // namespace _V1
} // namespace sycl
