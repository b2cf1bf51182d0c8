// SYCL 2020, as olsycl implements it. docs/reference/sycl-support.md says what is and is not here.
#pragma once

#include <sycl/detail/features.hpp>

// Programs use these without including them, since other implementations do.
#include <algorithm>
#include <array>
#include <cassert>
#include <cfloat>
#include <chrono>
#include <climits>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <iostream>
#include <limits>
#include <map>
#include <memory>
#include <numeric>
#include <sstream>
#include <string>
#include <sys/types.h>
#include <unordered_map>
#include <vector>
// The rest of those that DPC++ brings in, which only a build that was written for it pays for.
#ifdef __OLSYCL_COMPAT__
#include <atomic>
#include <bitset>
#include <cfenv>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <locale>
#endif

#include <sycl/value_types.hpp>

#include <sycl/accessor.hpp>
#include <sycl/device_selector.hpp>
#include <sycl/ext/oneapi/experimental/enqueue_functions.hpp>
#include <sycl/ext/oneapi/experimental/graph.hpp>
#include <sycl/ext/oneapi/experimental/work_group_memory.hpp>
#include <sycl/host_accessor.hpp>
#include <sycl/image_accessor.hpp>
#include <sycl/interop.hpp>
#include <sycl/kernel_bundle.hpp>
#include <sycl/khr/dynamic_addrspace_cast.hpp>
#include <sycl/khr/free_function_commands.hpp>
#include <sycl/khr/group_interface.hpp>
#include <sycl/khr/max_work_group_queries.hpp>
#include <sycl/khr/static_addrspace_cast.hpp>
#include <sycl/khr/work_item_queries.hpp>
#include <sycl/local_accessor.hpp>
#include <sycl/queue.hpp>
#include <sycl/sampler.hpp>
#include <sycl/usm.hpp>

#include <sycl/kernel_language.hpp>

// As with DPC++, a program asks for this one, since <complex> is slow to compile.
#ifdef SYCL_EXT_ONEAPI_COMPLEX
#include <sycl/ext/oneapi/experimental/complex/complex.hpp>
#endif

// DPC++ declares the names of a back end's native types wherever it has that back end.
#ifdef SYCL_EXT_ONEAPI_BACKEND_CUDA
#include <sycl/backend/cuda.hpp>
#endif
#ifdef SYCL_EXT_ONEAPI_BACKEND_HIP
#include <sycl/ext/oneapi/backend/hip.hpp>
#endif
