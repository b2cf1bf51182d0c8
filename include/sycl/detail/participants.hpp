// Which work-items take part in a collective: those that have not returned.
#pragma once

#include <sycl/detail/this_item.hpp>

#include <cstdint>

namespace sycl {
inline namespace _V1 {
namespace detail {

// A place among the participants, and their number.
struct rank {
  [[nodiscard]] bool is_first() const noexcept { return index == 0; }
  [[nodiscard]] bool is_last() const noexcept { return index + 1 == count; }

  unsigned index;
  unsigned count;
};

// Some of a sub-group's work-items, at least one.
struct lane_set {
  static lane_set first_of(unsigned count) noexcept {
    return {~std::uint64_t{0} >> (64 - count), count, true};
  }

  // Those that make this call together.
  static lane_set active() noexcept {
    const std::uint64_t mask = this_item::ballot(true);
    return {mask, static_cast<unsigned>(__builtin_popcountll(mask)), (mask & (mask + 1)) == 0};
  }

  [[nodiscard]] unsigned first() const noexcept { return is_prefix ? 0 : __builtin_ctzll(mask); }
  [[nodiscard]] unsigned last() const noexcept {
    return is_prefix ? count - 1 : 63 - __builtin_clzll(mask);
  }

  // Calls `visit` with each lane after the first, in order.
  template <class Visit> void for_each_later(const Visit &visit) const {
    for (std::uint64_t rest = mask & (mask - 1); rest != 0; rest &= rest - 1)
      visit(static_cast<unsigned>(__builtin_ctzll(rest)));
  }

  std::uint64_t mask;
  unsigned count;
  // Whether these are lanes 0 to `count - 1`, for which the faster algorithms are written.
  bool is_prefix;
};

// The rank of `own.index` among the indices that the group's remaining work-items pass. They
// must all make the call.
inline rank rank_among_remaining(rank own) noexcept {
  if (!this_item::group_may_diverge())
    return own;
  unsigned *const words = this_item::static_local<unsigned>(this_item::group_size_limit() / 32);
  const unsigned used = (own.count + 31) / 32, word = own.index / 32, bit = 1U << (own.index % 32);
  this_item::converge_work_group();
  for (unsigned i = 0; i != used; ++i)
    words[i] = 0;
  this_item::sync_work_group();
  __scoped_atomic_fetch_or(words + word, bit, __ATOMIC_RELAXED, __MEMORY_SCOPE_WRKGRP);
  this_item::sync_work_group();
  rank result{static_cast<unsigned>(__builtin_popcount(words[word] & (bit - 1))), 0};
  for (unsigned i = 0; i != used; ++i) {
    const auto members = static_cast<unsigned>(__builtin_popcount(words[i]));
    result.index += i < word ? members : 0;
    result.count += members;
  }
  return result;
}

// The calling work-item's rank in its work-group.
template <int Dimensions> rank item_rank() noexcept {
  return rank_among_remaining({static_cast<unsigned>(this_item::local_linear_id<Dimensions>()),
                               static_cast<unsigned>(this_item::local_size<Dimensions>().size())});
}

} // namespace detail
} // namespace _V1
} // namespace sycl
