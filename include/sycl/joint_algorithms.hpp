// The group algorithms in which a group works through one range of memory together. Each waits for
// the whole group before it reads, and again after it writes.
#pragma once

#include <sycl/detail/combiner.hpp>
#include <sycl/group_algorithms.hpp>

namespace sycl {
inline namespace _V1 {
namespace detail {

template <class Ptr>
using pointee_t = std::remove_cv_t<std::remove_reference_t<decltype(*std::declval<Ptr>())>>;

// The fold of `transform(x)` for each `x` of the range.
template <class Group, class Ptr, class Combiner, class Transform>
typename Combiner::partial joint_fold(Group g, Ptr first, Ptr last, const Combiner &combine,
                                      Transform transform) {
  const auto load = [&](std::size_t i) {
    return static_cast<typename Combiner::value_type>(
        transform(first[static_cast<std::ptrdiff_t>(i)]));
  };
  typename Combiner::partial total = combine.nothing();
  bool has_total = false;
  group_barrier(g);
  detail::share_loop(g, [&](auto workers) {
    total = reduce_indices(workers, static_cast<std::size_t>(last - first), combine, load);
    has_total = true;
  });
  return this_item::on_cpu() && !is_sub_group<Group> ? detail::broadcast_from(g, total, has_total)
                                                     : total;
}

struct unchanged {
  template <class T> T operator()(const T &x) const { return x; }
};

// Scans one value per work-item at a time. A work-item writes only what it has read, so the output
// may be the input.
template <bool Inclusive, class Group, class InPtr, class OutPtr, class T, class Op>
void scan_in_rounds(Group items, InPtr first, std::ptrdiff_t count, OutPtr result, T carry, Op op) {
  const rank own = detail::worker_rank(items);
  for (std::ptrdiff_t start = 0; start < count; start += own.count) {
    const std::ptrdiff_t i = start + own.index;
    const bool has_value = i < count && own.index < own.count;
    // What the work-items past the end pass reaches only each other.
    const T x = has_value ? static_cast<T>(first[i]) : carry;
    const T before = detail::exclusive_scan(items, x, carry, op);
    const T through = has_value ? static_cast<T>(op(before, x)) : before;
    if (has_value)
      result[i] = Inclusive ? through : before;
    carry = detail::broadcast_from(items, through, own.is_last());
  }
}

template <bool Inclusive, class Group, class InPtr, class OutPtr, class T, class Op>
OutPtr joint_scan(Group g, InPtr first, InPtr last, OutPtr result, const T &init, Op op) {
  const std::ptrdiff_t count = last - first;
  group_barrier(g);
  detail::share_loop(
      g, [&](auto workers) { scan_in_rounds<Inclusive>(workers, first, count, result, init, op); });
  group_barrier(g);
  return result + count;
}

} // namespace detail

template <class Group, class Ptr, class Predicate, detail::if_group<Group> = 0>
bool joint_any_of(Group g, Ptr first, Ptr last, Predicate pred) {
  return detail::joint_fold(g, first, last, detail::default_combiner<bool>(logical_or<bool>()),
                            pred);
}

template <class Group, class Ptr, class Predicate, detail::if_group<Group> = 0>
bool joint_all_of(Group g, Ptr first, Ptr last, Predicate pred) {
  return detail::joint_fold(g, first, last, detail::default_combiner<bool>(logical_and<bool>()),
                            pred);
}

template <class Group, class Ptr, class Predicate, detail::if_group<Group> = 0>
bool joint_none_of(Group g, Ptr first, Ptr last, Predicate pred) {
  return !sycl::joint_any_of(g, first, last, pred);
}

// An empty range gives the operation's identity, or `T()` if none is known.
template <class Group, class Ptr, class BinaryOperation, detail::if_group<Group> = 0>
detail::pointee_t<Ptr> joint_reduce(Group g, Ptr first, Ptr last, BinaryOperation binary_op) {
  using T = detail::pointee_t<Ptr>;
  const auto total = detail::joint_fold(g, first, last, detail::default_combiner<T>(binary_op),
                                        detail::unchanged());
  if constexpr (has_known_identity_v<BinaryOperation, T>)
    return total;
  else
    return total ? *total : T();
}

template <class Group, class Ptr, class T, class BinaryOperation, detail::if_group<Group> = 0>
T joint_reduce(Group g, Ptr first, Ptr last, T init, BinaryOperation binary_op) {
  const auto combine = detail::default_combiner<T>(binary_op);
  return combine.fold_into(init, detail::joint_fold(g, first, last, combine, detail::unchanged()));
}

template <class Group, class InPtr, class OutPtr, class BinaryOperation,
          detail::if_group<Group> = 0>
OutPtr joint_exclusive_scan(Group g, InPtr first, InPtr last, OutPtr result,
                            BinaryOperation binary_op) {
  return detail::joint_scan<false>(g, first, last, result,
                                   detail::scan_start<detail::pointee_t<OutPtr>, BinaryOperation>(),
                                   binary_op);
}

template <class Group, class InPtr, class OutPtr, class T, class BinaryOperation,
          detail::if_group<Group> = 0>
OutPtr joint_exclusive_scan(Group g, InPtr first, InPtr last, OutPtr result, T init,
                            BinaryOperation binary_op) {
  return detail::joint_scan<false>(g, first, last, result, init, binary_op);
}

// The first value starts the scan, so the operation needs no identity.
template <class Group, class InPtr, class OutPtr, class BinaryOperation,
          detail::if_group<Group> = 0>
OutPtr joint_inclusive_scan(Group g, InPtr first, InPtr last, OutPtr result,
                            BinaryOperation binary_op) {
  const std::ptrdiff_t count = last - first;
  group_barrier(g);
  detail::share_loop(g, [&](auto workers) {
    if (count == 0)
      return;
    const auto head = static_cast<detail::pointee_t<OutPtr>>(*first);
    group_barrier(workers);
    if (detail::worker_rank(workers).is_first())
      *result = head;
    constexpr std::ptrdiff_t next = 1;
    detail::scan_in_rounds<true>(workers, first + next, count - 1, result + next, head, binary_op);
  });
  group_barrier(g);
  return result + count;
}

template <class Group, class InPtr, class OutPtr, class BinaryOperation, class T,
          detail::if_group<Group> = 0>
OutPtr joint_inclusive_scan(Group g, InPtr first, InPtr last, OutPtr result,
                            BinaryOperation binary_op, T init) {
  return detail::joint_scan<true>(g, first, last, result, init, binary_op);
}

} // namespace _V1
} // namespace sycl
