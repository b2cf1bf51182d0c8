// A part of sycl.hpp, as sycl_khr_split_headers defines it.
#pragma once

#include <sycl/builtins.hpp>
#include <sycl/detail/features.hpp>
