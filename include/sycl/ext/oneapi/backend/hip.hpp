// Programs include this for HIP interoperability. It adds DPC++'s names for the native types.
#pragma once

#include <sycl/sycl.hpp>

using HIPcontext = struct ihipCtx_t *;
using HIPdevice = int;
using HIPdeviceptr = void *;
using HIPevent = ihipEvent_t *;
using HIPstream = ihipStream_t *;
