// printf in kernels, under DPC++'s name.
#pragma once

#include <sycl/half.hpp>

namespace sycl {
inline namespace _V1 {
namespace ext::oneapi::experimental {

template <class... Args> int printf(const char *format, Args... args) {
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wformat-security"
#pragma clang diagnostic ignored "-Wformat-nonliteral"
  return __builtin_printf(
      format, static_cast<std::conditional_t<std::is_same_v<Args, half>, double, Args>>(args)...);
#pragma clang diagnostic pop
}

} // namespace ext::oneapi::experimental
} // namespace _V1
} // namespace sycl
