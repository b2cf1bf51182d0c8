// The device builtins in SYCL's terms. The host pass compiles kernels too, so there each is a
// stand-in that nothing runs.
#pragma once

#include <sycl/detail/device_builtins.hpp>
#include <sycl/index_space.hpp>

#ifdef __SYCL_DEVICE_ONLY__
#define __OLSYCL_ON_DEVICE(call, on_host) __olsycl_##call
#else
#define __OLSYCL_ON_DEVICE(call, on_host) on_host
#endif

namespace sycl {
inline namespace _V1 {
namespace detail {

// No device has a larger work-group.
inline constexpr unsigned max_group_items = 8192;

namespace this_item {

#define __OLSYCL_AXES(Type, name)                                                                  \
  template <int Dimensions> Type<Dimensions> name() noexcept {                                     \
    Type<Dimensions> result;                                                                       \
    result[Dimensions - 1] = __OLSYCL_ON_DEVICE(name(0), 1);                                       \
    if constexpr (Dimensions > 1)                                                                  \
      result[Dimensions - 2] = __OLSYCL_ON_DEVICE(name(1), 1);                                     \
    if constexpr (Dimensions > 2)                                                                  \
      result[Dimensions - 3] = __OLSYCL_ON_DEVICE(name(2), 1);                                     \
    return result;                                                                                 \
  }

__OLSYCL_AXES(id, global_id)
__OLSYCL_AXES(range, global_size)
__OLSYCL_AXES(id, launch_offset)
__OLSYCL_AXES(id, local_id)
__OLSYCL_AXES(range, local_size)
__OLSYCL_AXES(id, group_id)
__OLSYCL_AXES(range, group_count)

#undef __OLSYCL_AXES

template <int Dimensions>
void set_launch_offset([[maybe_unused]] const id<Dimensions> &offset) noexcept {
  __OLSYCL_ON_DEVICE(set_launch_offset(0, offset[Dimensions - 1]), );
  if constexpr (Dimensions > 1) {
    __OLSYCL_ON_DEVICE(set_launch_offset(1, offset[Dimensions - 2]), );
  }
  if constexpr (Dimensions > 2) {
    __OLSYCL_ON_DEVICE(set_launch_offset(2, offset[Dimensions - 3]), );
  }
}

inline void mark_range_kernel() noexcept { __OLSYCL_ON_DEVICE(range_kernel(), ); }
inline void show_sub_groups() noexcept { __OLSYCL_ON_DEVICE(show_sub_groups(), ); }
inline unsigned sub_group_width() noexcept { return __OLSYCL_ON_DEVICE(sub_group_size(), 1); }
inline bool on_cpu() noexcept { return __OLSYCL_ON_DEVICE(is_cpu(), 1) != 0; }
inline unsigned group_size_limit() noexcept { return on_cpu() ? max_group_items : 1024; }
inline bool in_order() noexcept { return __OLSYCL_ON_DEVICE(sub_groups_in_order(), 1) != 0; }
inline void sync_work_group() noexcept { __OLSYCL_ON_DEVICE(group_barrier(), ); }
inline bool group_may_diverge() noexcept { return __OLSYCL_ON_DEVICE(group_may_diverge(), 0) != 0; }
inline void converge_work_group() noexcept { __OLSYCL_ON_DEVICE(group_converge(), ); }
inline void finish_work_item() noexcept { __OLSYCL_ON_DEVICE(group_finish(), ); }
inline void sync_sub_group() noexcept { __OLSYCL_ON_DEVICE(sub_group_barrier(), ); }

inline void mark_hierarchical_kernel([[maybe_unused]] const void *object) noexcept {
  __OLSYCL_ON_DEVICE(hierarchical_kernel(object), );
}

// The work-item's own copy of `place`, which is in a variable of a hierarchical kernel.
template <class T> T *own_copy(T *place, [[maybe_unused]] std::size_t index) noexcept {
  return static_cast<T *>(__OLSYCL_ON_DEVICE(item_memory(place, index), place));
}

template <int Dimensions> std::size_t local_linear_id() noexcept {
  // The CPU counts work-items anyway, and so knows that a vector's lanes are neighbours.
  return on_cpu() ? __OLSYCL_ON_DEVICE(local_index(), 0)
                  : linearize(local_id<Dimensions>(), local_size<Dimensions>());
}

// The work-item's number in its sub-group. A GPU has cheaper shuffles for sources that follow from
// it.
inline unsigned lane() noexcept {
  return static_cast<unsigned>(__OLSYCL_ON_DEVICE(local_index(), 0)) % sub_group_width();
}

inline bool reduces_lanes() noexcept { return __OLSYCL_ON_DEVICE(reduces_lanes(), 0) != 0; }
template <unsigned Operation> unsigned reduce_lanes(unsigned value) noexcept {
  return __OLSYCL_ON_DEVICE(reduce_lanes(value, Operation), value);
}

// Bit n is set if work-item n of the sub-group passes `true`.
inline unsigned long long ballot(bool predicate) noexcept {
  return sub_group_width() == 1 ? predicate : __OLSYCL_ON_DEVICE(ballot(predicate), 0);
}

// Passes each 32-bit word of `value` through `exchange`.
template <class T, class Exchange>
[[gnu::always_inline]] inline T exchange_words(const T &value, Exchange exchange) noexcept {
  T result = value;
  if (sub_group_width() == 1)
    return result;
  unsigned words[(sizeof(T) + 3) / 4] = {};
  __builtin_memcpy(words, static_cast<const void *>(__builtin_addressof(value)), sizeof(T));
  for (unsigned &word : words)
    exchange(word);
  __builtin_memcpy(static_cast<void *>(__builtin_addressof(result)), words, sizeof(T));
  return result;
}

// The `value` of work-item `lane` of the sub-group; unspecified if there is none.
template <class T> T shuffle(const T &value, [[maybe_unused]] unsigned lane) noexcept {
  return this_item::exchange_words(
      value, [&](unsigned &word) { word = __OLSYCL_ON_DEVICE(shuffle(word, lane), 0); });
}

// The collectives among `members`, which has a bit for each work-item that makes the call.
inline void sync_among([[maybe_unused]] unsigned long long members) noexcept {
  __OLSYCL_ON_DEVICE(barrier_among(members), );
}
inline unsigned long long ballot_among([[maybe_unused]] unsigned long long members,
                                       bool predicate) noexcept {
  return __OLSYCL_ON_DEVICE(ballot_among(members, predicate), predicate);
}
template <class T>
T shuffle_among([[maybe_unused]] unsigned long long members, const T &value,
                [[maybe_unused]] unsigned lane) noexcept {
  return this_item::exchange_words(value, [&](unsigned &word) {
    word = __OLSYCL_ON_DEVICE(shuffle_among(members, word, lane), 0);
  });
}
inline unsigned long long active_lanes() noexcept { return __OLSYCL_ON_DEVICE(active_lanes(), 1); }

// Work-group memory that is the call site's own.
template <class T>
[[gnu::always_inline]] inline T *static_local([[maybe_unused]] unsigned count = 1) noexcept {
  return static_cast<T *>(__OLSYCL_ON_DEVICE(static_local(sizeof(T) * count, alignof(T)), nullptr));
}

// Work-group memory that every collective shares, so each is done with it by its last barrier.
template <class T>
[[gnu::always_inline]] inline T *group_scratch([[maybe_unused]] unsigned count) noexcept {
  return static_cast<T *>(
      __OLSYCL_ON_DEVICE(group_scratch(sizeof(T) * count, alignof(T)), nullptr));
}

} // namespace this_item
} // namespace detail
} // namespace _V1
} // namespace sycl

#undef __OLSYCL_ON_DEVICE
