// SYCL 2020, as olsycl implements it. docs/reference/sycl-support.md says what is and is not here.
#pragma once

#ifndef __clang__
#error "compile SYCL with olsycl++; in CMake, call add_sycl_to_target after setting any launcher"
#endif

#ifndef SYCL_LANGUAGE_VERSION
#define SYCL_LANGUAGE_VERSION 202012L
#endif
#ifndef __SYCL_UNNAMED_LAMBDA__
#define __SYCL_UNNAMED_LAMBDA__ 1
#endif
#define SYCL_IMPLEMENTATION_OLSYCL 1
#define SYCL_FEATURE_SET_FULL 1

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
#include <sycl/local_accessor.hpp>
#include <sycl/queue.hpp>
#include <sycl/sampler.hpp>
#include <sycl/usm.hpp>

#include <sycl/kernel_language.hpp>

// As with DPC++, a program asks for this one, since <complex> is slow to compile.
#ifdef SYCL_EXT_ONEAPI_COMPLEX
#include <sycl/ext/oneapi/experimental/complex/complex.hpp>
#endif
