// SYCL's ranges as the runtime's launch shapes.
#pragma once

#include <sycl/exception.hpp>
#include <sycl/index_space.hpp>

#include <cstdio>

namespace sycl {
inline namespace _V1 {
namespace detail {

template <int Dimensions> olsycl_geometry range_geometry(const range<Dimensions> &items) {
  olsycl_geometry geometry = {{1, 1, 1}, {0, 0, 0}};
  for (int axis = 0; axis < Dimensions; ++axis)
    geometry.count[axis] = items[Dimensions - 1 - axis];
  return geometry;
}

template <int Dimensions>
olsycl_geometry group_geometry(const range<Dimensions> &groups, const range<Dimensions> &local) {
  olsycl_geometry geometry = range_geometry(groups);
  for (int axis = 0; axis < 3; ++axis)
    geometry.group_size[axis] = axis < Dimensions ? local[Dimensions - 1 - axis] : 1;
  return geometry;
}

[[noreturn, gnu::cold, gnu::noinline]] inline void
throw_uneven_nd_range(int dimension, std::size_t global, std::size_t local) {
  char message[192];
  std::snprintf(message, sizeof message,
                "nd_range: in dimension %d the global size %zu is not a multiple of the local "
                "size %zu; %s",
                dimension, global, local,
                local ? "round the global size up" : "a work-group cannot be empty");
  throw_error(errc::nd_range, message);
}

template <int Dimensions> olsycl_geometry nd_geometry(const nd_range<Dimensions> &space) {
  const range<Dimensions> global = space.get_global_range();
  const range<Dimensions> groups = space.get_group_range();
  range<Dimensions> local = space.get_local_range();
  bool empty = false;
  for (int d = 0; d < Dimensions; ++d)
    empty |= global[d] == 0;
  for (int d = 0; d < Dimensions; ++d) {
    if (!empty && groups[d] * local[d] != global[d])
      throw_uneven_nd_range(d, global[d], local[d]);
    // Only an empty nd_range gets here with a zero, which would mean a range kernel.
    if (local[d] == 0)
      local[d] = 1;
  }
  return group_geometry(groups, local);
}

} // namespace detail
} // namespace _V1
} // namespace sycl
