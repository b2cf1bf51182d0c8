// A part of sycl.hpp, as sycl_khr_split_headers defines it.
#pragma once

#include <sycl/detail/features.hpp>
#include <sycl/exception.hpp>
