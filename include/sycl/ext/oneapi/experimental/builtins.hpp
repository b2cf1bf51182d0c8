// The name under which programs written for DPC++ call printf in kernels.
#pragma once

#include <cstdio>

namespace sycl {
inline namespace _V1 {
namespace ext::oneapi::experimental {
using std::printf;
} // namespace ext::oneapi::experimental
} // namespace _V1
} // namespace sycl
