// Programs include this for CUDA interoperability. It adds the names of the native types.
#pragma once

#include <sycl/sycl.hpp>

using CUdevice = int;
using CUdeviceptr = unsigned long long;
using CUcontext = CUctx_st *;
using CUevent = CUevent_st *;
using CUstream = CUstream_st *;
