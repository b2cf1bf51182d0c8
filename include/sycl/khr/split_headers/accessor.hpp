// A part of sycl.hpp, as sycl_khr_split_headers defines it.
#pragma once

#include <sycl/detail/features.hpp>
#include <sycl/host_accessor.hpp>
#include <sycl/local_accessor.hpp>
