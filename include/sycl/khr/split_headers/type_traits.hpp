// A part of sycl.hpp, as sycl_khr_split_headers defines it.
#pragma once

#include <sycl/aspects.hpp>
#include <sycl/detail/features.hpp>
#include <sycl/device_copyable.hpp>
#include <sycl/functional.hpp>
#include <sycl/group.hpp>
#include <sycl/multi_ptr.hpp>
#include <sycl/properties.hpp>
