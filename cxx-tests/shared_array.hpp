// An array in shared USM that frees itself. Kernels capture its `data()`.
#pragma once

#include <sycl/sycl.hpp>

#include <vector>

template <class T>
class shared_array : public std::vector<T, sycl::usm_allocator<T, sycl::usm::alloc::shared>> {
  using allocator = sycl::usm_allocator<T, sycl::usm::alloc::shared>;

public:
  shared_array(sycl::queue &q, std::size_t count, const T &value = T())
      : std::vector<T, allocator>(count, value, allocator(q)) {}
};
