// Makes nd_ranges with offsets for a file that makes none.
#include <sycl/index_space.hpp>

sycl::nd_range<1> row_from(std::size_t start) { return {4, 4, start}; }

sycl::nd_range<3> box_from(sycl::id<3> start) { return {{2, 2, 8}, {1, 2, 4}, start}; }
