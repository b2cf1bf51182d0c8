// Broadcast, reduce and scan over a sub-group of any width and over a work-group.
//
// A work-group's collective is its sub-groups', joined through work-group memory. Where sub-groups
// run in order, every barrier is another loop over them, so there each hands a running total to the
// next, and one barrier is enough.
#pragma once

#include <sycl/detail/lane_subset.hpp>
#include <sycl/detail/participants.hpp>
#include <sycl/functional.hpp>
#include <sycl/group.hpp>

#include <new>

namespace sycl {
inline namespace _V1 {
namespace detail {

// Copies `value` into memory that may hold no object yet.
template <class T> void place(T *where, const T &value) {
  ::new (static_cast<void *>(where)) T(value);
}

// A sub-group in a collective of its work-group.
struct team {
  [[nodiscard]] bool leads() const { return lanes.get_local_linear_id() == active.first(); }

  sub_group lanes;
  lane_set active;
  // Its place among the sub-groups that have not returned.
  rank among;
};

// Starts a collective of the work-group.
template <int Dimensions> team join_team() {
  const sub_group lanes = current_sub_group<Dimensions>();
  const rank own{lanes.get_group_linear_id(), lanes.get_group_linear_range()};
  if (!this_item::group_may_diverge())
    return {lanes, lane_set::first_of(lanes.get_local_linear_range()), own};
  const rank among = rank_among_remaining(own);
  return {lanes, lane_set::active(), among};
}

// Scratch for a running total, or else for a value from each sub-group.
template <class T> [[gnu::always_inline]] inline T *sub_group_slots() {
  return this_item::group_scratch<T>(
      this_item::in_order() ? 1 : this_item::group_size_limit() / this_item::sub_group_width());
}

// The `x` of the work-items that say `is_source`, which all pass the same.
template <class T> T broadcast_from(sub_group, const T &x, bool is_source) {
  return this_item::shuffle(x, __builtin_ctzll(this_item::ballot(is_source)));
}

template <int Dimensions, class T> T broadcast_from(group<Dimensions>, const T &x, bool is_source) {
  T *const slot = this_item::group_scratch<T>(1);
  if (this_item::group_may_diverge())
    this_item::converge_work_group();
  if (is_source)
    detail::place(slot, x);
  this_item::sync_work_group();
  T result = *slot;
  this_item::sync_work_group();
  return result;
}

template <class T> T broadcast(sub_group, const T &x, std::size_t source) {
  return this_item::shuffle(x, static_cast<unsigned>(source));
}

template <int Dimensions, class T>
T broadcast(group<Dimensions> items, const T &x, std::size_t source) {
  return broadcast_from(items, x, items.get_local_linear_id() == source);
}

// What `Op` does to `T`s, also if it is a reduction's combiner.
template <class Op, class T, class = void>
inline constexpr operation operation_on = operation_of<Op, T>();
template <class Op, class T>
inline constexpr operation operation_on<Op, T, std::enable_if_t<Op::has_identity>> =
    operation_of<typename Op::binary_operation, T>();

// The number by which `reduce_lanes` knows an operation on `T`s, or -1.
template <class T> constexpr int lane_reduction(operation kind) {
  if (!std::is_integral_v<T> || std::is_same_v<T, bool> || sizeof(T) > 4)
    return -1;
  const int order = std::is_signed_v<T> ? 4 : 6;
  switch (kind) {
  case operation::add:
    return 0;
  case operation::all_bits:
    return 1;
  case operation::any_bit:
    return 2;
  case operation::odd_bits:
    return 3;
  case operation::min:
    return order;
  case operation::max:
    return order + 1;
  default:
    return -1;
  }
}

// Makes `x` the fold of the sub-group's values, if the device has an instruction for that.
template <class T, class Op> bool reduce_at_once([[maybe_unused]] T &x, Op) {
  if constexpr (constexpr int number = lane_reduction<T>(operation_on<Op, T>); number >= 0)
    if (this_item::reduces_lanes()) {
      x = static_cast<T>(this_item::reduce_lanes<number>(static_cast<unsigned>(x)));
      return true;
    }
  return false;
}

// Whether a GPU's sub-group has all its lanes, so that no step of a fold needs a guard.
inline bool is_full_warp(lane_set active) {
  return !this_item::on_cpu() &&
         active.mask == ~std::uint64_t{0} >> (64 - this_item::sub_group_width());
}

// The first lane folds in the same order as below. The others swap some operands.
template <class T, class Op> T reduce_full_warp(T x, Op op) {
  for (unsigned step = 1; step < this_item::sub_group_width(); step *= 2)
    x = static_cast<T>(op(x, this_item::shuffle(x, this_item::lane() ^ step)));
  return x;
}

// Gives the first of the `active` lanes the fold of their values.
template <class T, class Op> T reduce_to_first(sub_group lanes, lane_set active, T x, Op op) {
  if (is_full_warp(active))
    return reduce_full_warp(x, op);
  if (!active.is_prefix) {
    T all = this_item::shuffle(x, active.first());
    active.for_each_later(
        [&](unsigned lane) { all = static_cast<T>(op(all, this_item::shuffle(x, lane))); });
    return all;
  }
  const unsigned lane = lanes.get_local_linear_id();
  for (unsigned step = 1; step < this_item::sub_group_width(); step *= 2) {
    const T later = this_item::shuffle(x, this_item::lane() + step);
    if (lane + step < active.count)
      x = static_cast<T>(op(x, later));
  }
  return x;
}

// Gives every work-item the fold of the values that the teams' first lanes pass.
template <class T, class Op> T reduce_teams(const team &own, const T &x, Op op) {
  T *const slots = sub_group_slots<T>();
  // This is read after the last barrier, when the next collective may have the scratch.
  T *const total = this_item::static_local<T>();
  const unsigned count = own.among.count;
  if (this_item::in_order()) {
    const T part = this_item::shuffle(x, own.active.first());
    const T so_far = own.among.is_first() ? part : static_cast<T>(op(*slots, part));
    detail::place(slots, so_far);
    // By now the others have read the total of this call's previous round.
    if (own.among.is_last())
      detail::place(total, so_far);
  } else {
    if (own.leads())
      detail::place(slots + own.among.index, x);
    this_item::sync_work_group();
    if (own.among.is_first() && (this_item::on_cpu() || this_item::group_may_diverge())) {
      // In the same order as above, so that a debug build rounds alike. It needs only one lane.
      T all = slots[0];
      for (unsigned i = 1; i < count; ++i)
        all = static_cast<T>(op(all, slots[i]));
      detail::place(total, all);
    } else if (own.among.is_first()) {
      const unsigned lane = own.lanes.get_local_linear_id();
      const unsigned width = this_item::sub_group_width();
      T mine = slots[lane < count ? lane : 0];
      // From 32 lanes up there is one for every slot.
      if (width * width < this_item::group_size_limit())
        for (unsigned i = lane + width; i < count; i += width)
          mine = static_cast<T>(op(mine, slots[i]));
      const T all =
          reduce_to_first(own.lanes, lane_set::first_of(count < width ? count : width), mine, op);
      if (own.leads())
        detail::place(total, all);
    }
  }
  this_item::sync_work_group();
  return *total;
}

template <class T, class Op> T reduce(sub_group lanes, T x, Op op) {
  if (reduce_at_once(x, op))
    return x;
  const lane_set active = lane_set::active();
  // The order of operands shows only in a minimum or maximum of NaNs or zeros.
  constexpr operation kind = operation_on<Op, T>;
  if constexpr (std::is_arithmetic_v<T> && kind != operation::other &&
                (std::is_integral_v<T> || (kind != operation::min && kind != operation::max)))
    if (is_full_warp(active))
      return reduce_full_warp(x, op);
  return this_item::shuffle(reduce_to_first(lanes, active, x, op), active.first());
}

// Gives a team's first lane the fold of its values.
template <class T, class Op> T reduce_team(const team &own, T x, Op op) {
  return reduce_at_once(x, op) ? x : reduce_to_first(own.lanes, own.active, x, op);
}

template <int Dimensions, class T, class Op> T reduce(group<Dimensions>, const T &x, Op op) {
  const team own = join_team<Dimensions>();
  return reduce_teams(own, reduce_team(own, x, op), op);
}

inline bool any(sub_group, bool predicate) { return this_item::ballot(predicate) != 0; }

template <int Dimensions> bool any(group<Dimensions>, bool predicate) {
  const team own = join_team<Dimensions>();
  return reduce_teams(own, unsigned{detail::any(own.lanes, predicate)},
                      [](unsigned x, unsigned y) { return x | y; }) != 0;
}

// The fold of the totals, which their last lanes pass, of the teams before this one. The first team
// gets an unspecified value.
template <class T, class Op> T fold_earlier_teams(const team &own, const T &total, Op op) {
  T *const slots = sub_group_slots<T>();
  const unsigned earlier = own.among.index;
  T before = total;
  if (this_item::in_order()) {
    const T part = this_item::shuffle(total, own.active.last());
    before = earlier == 0 ? part : *slots;
    detail::place(slots, earlier == 0 ? part : static_cast<T>(op(before, part)));
  } else {
    if (own.lanes.get_local_linear_id() == own.active.last())
      detail::place(slots + earlier, total);
    this_item::sync_work_group();
    before = slots[0];
    for (unsigned i = 1; i < earlier; ++i)
      before = static_cast<T>(op(before, slots[i]));
  }
  this_item::sync_work_group();
  return before;
}

template <class T, class Op> T scan_lanes(sub_group lanes, lane_set active, T x, Op op) {
  const unsigned lane = lanes.get_local_linear_id();
  if (!active.is_prefix) {
    T through = this_item::shuffle(x, active.first());
    active.for_each_later([&](unsigned next) {
      const T value = this_item::shuffle(x, next);
      if (next <= lane)
        through = static_cast<T>(op(through, value));
    });
    return through;
  }
  for (unsigned step = 1; step < this_item::sub_group_width(); step *= 2) {
    const T earlier = this_item::shuffle(x, this_item::lane() - step);
    if (lane >= step)
      x = static_cast<T>(op(earlier, x));
  }
  return x;
}

template <class T, class Op> T inclusive_scan(sub_group lanes, const T &x, Op op) {
  return scan_lanes(lanes, lane_set::active(), x, op);
}

template <int Dimensions, class T, class Op>
T inclusive_scan(group<Dimensions>, const T &x, Op op) {
  const team own = join_team<Dimensions>();
  const T within = scan_lanes(own.lanes, own.active, x, op);
  const T before = fold_earlier_teams(own, within, op);
  return own.among.is_first() ? within : static_cast<T>(op(before, within));
}

// The `active` lanes' exclusive scan from `init`, given their inclusive one.
template <class T, class Op>
T make_exclusive(sub_group lanes, lane_set active, const T &inclusive, const T &init, Op op) {
  const unsigned lane = lanes.get_local_linear_id();
  const std::uint64_t below = (active.mask & ((std::uint64_t{1} << lane) - 1)) | 1;
  const T earlier = active.is_prefix ? this_item::shuffle(inclusive, this_item::lane() - 1)
                                     : this_item::shuffle(inclusive, 63 - __builtin_clzll(below));
  return lane == active.first() ? init : static_cast<T>(op(init, earlier));
}

template <class T, class Op> T exclusive_scan(sub_group lanes, const T &x, const T &init, Op op) {
  const lane_set active = lane_set::active();
  return make_exclusive(lanes, active, scan_lanes(lanes, active, x, op), init, op);
}

template <int Dimensions, class T, class Op>
T exclusive_scan(group<Dimensions>, const T &x, const T &init, Op op) {
  const team own = join_team<Dimensions>();
  const T within = scan_lanes(own.lanes, own.active, x, op);
  const T before = fold_earlier_teams(own, within, op);
  return make_exclusive(own.lanes, own.active, within,
                        own.among.is_first() ? init : static_cast<T>(op(init, before)), op);
}

// A work-item's rank among those that share a loop. In a sub-group they are the first run of
// neighbours, so that they read adjacent memory. Later lanes get an index past the count.
inline rank worker_rank(sub_group lanes) {
  const lane_set active = lane_set::active();
  const unsigned first = active.first();
  return {lanes.get_local_linear_id() - first,
          active.is_prefix ? active.count : __builtin_ctzll(~(active.mask >> first))};
}

template <int Dimensions> rank worker_rank(group<Dimensions>) { return item_rank<Dimensions>(); }

// The fold of `load(0)` to `load(count - 1)`, which the work-items share out.
template <class Group, class Combiner, class Load>
typename Combiner::partial reduce_indices(Group items, std::size_t count, const Combiner &combine,
                                          const Load &load) {
  const rank own = worker_rank(items);
  typename Combiner::partial mine = combine.nothing();
  if (own.index < own.count)
    for (std::size_t i = own.index; i < count; i += own.count)
      mine = combine(mine, load(i));
  return detail::reduce(items, mine, combine);
}

// Calls `work` with those of the group's work-items that best share a loop. On the CPU that is the
// first sub-group, which then walks memory once and in order; the first work-item is among them.
template <class Work> void share_loop(sub_group lanes, const Work &work) { work(lanes); }

template <int Dimensions, class Work> void share_loop(group<Dimensions> items, const Work &work) {
  if (!this_item::on_cpu())
    work(items);
  else if (const team own = join_team<Dimensions>(); own.among.is_first())
    work(own.lanes);
}

} // namespace detail
} // namespace _V1
} // namespace sycl
