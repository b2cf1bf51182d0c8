// A part of sycl.hpp, as sycl_khr_split_headers defines it.
#pragma once

#include <sycl/atomic.hpp>
#include <sycl/atomic_fence.hpp>
#include <sycl/atomic_ref.hpp>
#include <sycl/detail/features.hpp>
