// Index spaces, groups, atomics, reductions and output: what kernels are written in.
#pragma once

#include <sycl/atomic.hpp>
#include <sycl/atomic_ref.hpp>
#include <sycl/nd_item.hpp>
