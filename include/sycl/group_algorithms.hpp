// The group functions and algorithms that take one value from each work-item.
#pragma once

#include <sycl/detail/collectives.hpp>
#include <sycl/functional.hpp>

namespace sycl {
inline namespace _V1 {
namespace detail {

// A vec or an marray starts with its elements' identity in every lane.
template <class T, class Op> constexpr T scan_start() {
  if constexpr (has_known_identity_v<Op, T>) {
    return known_identity<Op, T>::value;
  } else {
    constexpr operation kind = operation_of<Op, T>();
    static_assert(has_identity<element_t<T>>(kind),
                  "this operation has no known identity for this type: pass an initial value");
    return T(identity_of<element_t<T>>(kind));
  }
}

} // namespace detail

template <class Group, class T, detail::if_group<Group> = 0>
T group_broadcast(Group g, T x, typename Group::linear_id_type local_linear_id = 0) {
  return detail::broadcast(g, x, local_linear_id);
}

template <class Group, class T, detail::if_group<Group> = 0>
T group_broadcast(Group g, T x, typename Group::id_type local_id) {
  return detail::broadcast(g, x, detail::linearize(local_id, g.get_local_range()));
}

template <class Group, detail::if_group<Group> = 0> bool any_of_group(Group g, bool pred) {
  return detail::any(g, pred);
}

template <class Group, detail::if_group<Group> = 0> bool all_of_group(Group g, bool pred) {
  return !detail::any(g, !pred);
}

template <class Group, detail::if_group<Group> = 0> bool none_of_group(Group g, bool pred) {
  return !detail::any(g, pred);
}

template <class Group, class T, class Predicate, detail::if_group<Group> = 0>
bool any_of_group(Group g, T x, Predicate pred) {
  return detail::any(g, static_cast<bool>(pred(x)));
}

template <class Group, class T, class Predicate, detail::if_group<Group> = 0>
bool all_of_group(Group g, T x, Predicate pred) {
  return !detail::any(g, !pred(x));
}

template <class Group, class T, class Predicate, detail::if_group<Group> = 0>
bool none_of_group(Group g, T x, Predicate pred) {
  return !detail::any(g, static_cast<bool>(pred(x)));
}

template <class Group, class T, std::enable_if_t<detail::is_sub_group<Group>, int> = 0>
T shift_group_left(Group, T x, typename Group::linear_id_type delta = 1) {
  return detail::this_item::shuffle(x, detail::this_item::lane() + delta);
}

template <class Group, class T, std::enable_if_t<detail::is_sub_group<Group>, int> = 0>
T shift_group_right(Group, T x, typename Group::linear_id_type delta = 1) {
  return detail::this_item::shuffle(x, detail::this_item::lane() - delta);
}

template <class Group, class T, std::enable_if_t<detail::is_sub_group<Group>, int> = 0>
T permute_group_by_xor(Group, T x, typename Group::linear_id_type mask) {
  return detail::this_item::shuffle(x, detail::this_item::lane() ^ mask);
}

template <class Group, class T, std::enable_if_t<detail::is_sub_group<Group>, int> = 0>
T select_from_group(Group, T x, typename Group::id_type remote_local_id) {
  return detail::this_item::shuffle(x, static_cast<unsigned>(remote_local_id[0]));
}

template <class Group, class T, class BinaryOperation, detail::if_group<Group> = 0>
T reduce_over_group(Group g, T x, BinaryOperation binary_op) {
  return detail::reduce(g, x, binary_op);
}

template <class Group, class V, class T, class BinaryOperation, detail::if_group<Group> = 0>
T reduce_over_group(Group g, V x, T init, BinaryOperation binary_op) {
  return static_cast<T>(binary_op(init, detail::reduce(g, static_cast<T>(x), binary_op)));
}

template <class Group, class T, class BinaryOperation, detail::if_group<Group> = 0>
T exclusive_scan_over_group(Group g, T x, BinaryOperation binary_op) {
  return detail::exclusive_scan(g, x, detail::scan_start<T, BinaryOperation>(), binary_op);
}

template <class Group, class V, class T, class BinaryOperation, detail::if_group<Group> = 0>
T exclusive_scan_over_group(Group g, V x, T init, BinaryOperation binary_op) {
  return detail::exclusive_scan(g, static_cast<T>(x), init, binary_op);
}

template <class Group, class T, class BinaryOperation, detail::if_group<Group> = 0>
T inclusive_scan_over_group(Group g, T x, BinaryOperation binary_op) {
  return detail::inclusive_scan(g, x, binary_op);
}

template <class Group, class V, class BinaryOperation, class T, detail::if_group<Group> = 0>
T inclusive_scan_over_group(Group g, V x, BinaryOperation binary_op, T init) {
  return static_cast<T>(binary_op(init, detail::inclusive_scan(g, static_cast<T>(x), binary_op)));
}

} // namespace _V1
} // namespace sycl
