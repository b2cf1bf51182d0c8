// A part of sycl.hpp, as sycl_khr_split_headers defines it.
#pragma once

#include <sycl/bit_cast.hpp>
#include <sycl/detail/features.hpp>
