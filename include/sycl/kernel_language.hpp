// Index spaces, groups, atomics, reductions and output: what kernels are written in.
#pragma once

#include <sycl/atomic.hpp>
#include <sycl/atomic_ref.hpp>
#include <sycl/ext/oneapi/experimental/non_uniform_groups.hpp>
#include <sycl/ext/oneapi/experimental/printf.hpp>
#include <sycl/ext/oneapi/free_function_queries.hpp>
#include <sycl/ext/oneapi/functional.hpp>
#include <sycl/ext/oneapi/group_local_memory.hpp>
#include <sycl/ext/oneapi/sub_group_mask.hpp>
#include <sycl/ext/oneapi/work_group_static.hpp>
#include <sycl/functional.hpp>
#include <sycl/group_algorithms.hpp>
#include <sycl/joint_algorithms.hpp>
#include <sycl/nd_item.hpp>
#include <sycl/reduction.hpp>
#include <sycl/stream.hpp>
