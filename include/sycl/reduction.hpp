// sycl::reduction: names a variable that a kernel's work-items combine values into.
#pragma once

#include <sycl/detail/reduction_kernel.hpp>
#include <sycl/properties.hpp>
#include <sycl/span.hpp>

namespace sycl {
inline namespace _V1 {
namespace detail {

// Tells an operation from a property in the same place.
template <class Op>
using if_combiner = std::enable_if_t<!std::is_convertible_v<Op, property_list>, int>;

template <int Dimensions, std::size_t Extent, class Target, class Combiner>
reduction_variable<Target, Combiner, Dimensions, Extent>
make_reduction(const Target &target, const Combiner &combine, const property_list &properties) {
  static_assert(Extent != dynamic_extent,
                "a reduction's span needs a fixed extent, as in span<int, 16>(data, 16)");
  static_assert(Extent == dynamic_extent || Extent * sizeof(typename Combiner::partial) <= 1 << 18,
                "every work-item has its own copy of a reduction, so one holds at most 256 KiB; "
                "use atomic_ref for more");
  const bool overwrite = properties.has_property<property::reduction::initialize_to_identity>();
  if (overwrite && !Combiner::has_identity)
    throw_error(errc::invalid, "reduction: initialize_to_identity needs an identity, and none is "
                               "known for this operation and type; pass one");
  return {target, combine, overwrite};
}

template <class T, int Dimensions, class Allocator>
accessor<T, Dimensions, access_mode::read_write>
access_reduction(buffer<T, Dimensions, Allocator> &variable, handler &cgh) {
  if (variable.size() != 1)
    throw_error(errc::invalid, "reduction: the buffer must have exactly one element");
  return {variable, cgh};
}

} // namespace detail

template <class T, int Dimensions, class Allocator, class BinaryOperation,
          detail::if_combiner<BinaryOperation> = 0>
auto reduction(buffer<T, Dimensions, Allocator> vars, handler &cgh, BinaryOperation combiner,
               const property_list &propList = {}) {
  return detail::make_reduction<0, 1>(detail::access_reduction(vars, cgh),
                                      detail::default_combiner<T>(combiner), propList);
}

template <class T, int Dimensions, class Allocator, class BinaryOperation,
          detail::if_combiner<BinaryOperation> = 0>
auto reduction(buffer<T, Dimensions, Allocator> vars, handler &cgh,
               const detail::not_deduced<T> &identity, BinaryOperation combiner,
               const property_list &propList = {}) {
  return detail::make_reduction<0, 1>(
      detail::access_reduction(vars, cgh),
      detail::combiner<T, BinaryOperation, true>{combiner, identity}, propList);
}

template <class T, class BinaryOperation, detail::if_combiner<BinaryOperation> = 0>
auto reduction(T *var, BinaryOperation combiner, const property_list &propList = {}) {
  return detail::make_reduction<0, 1>(var, detail::default_combiner<T>(combiner), propList);
}

template <class T, class BinaryOperation, detail::if_combiner<BinaryOperation> = 0>
auto reduction(T *var, const detail::not_deduced<T> &identity, BinaryOperation combiner,
               const property_list &propList = {}) {
  return detail::make_reduction<0, 1>(
      var, detail::combiner<T, BinaryOperation, true>{combiner, identity}, propList);
}

template <class T, std::size_t Extent, class BinaryOperation,
          detail::if_combiner<BinaryOperation> = 0>
auto reduction(span<T, Extent> vars, BinaryOperation combiner, const property_list &propList = {}) {
  return detail::make_reduction<1, Extent>(vars.data(), detail::default_combiner<T>(combiner),
                                           propList);
}

template <class T, std::size_t Extent, class BinaryOperation,
          detail::if_combiner<BinaryOperation> = 0>
auto reduction(span<T, Extent> vars, const detail::not_deduced<T> &identity,
               BinaryOperation combiner, const property_list &propList = {}) {
  return detail::make_reduction<1, Extent>(
      vars.data(), detail::combiner<T, BinaryOperation, true>{combiner, identity}, propList);
}

} // namespace _V1
} // namespace sycl
