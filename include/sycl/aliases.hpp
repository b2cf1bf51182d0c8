// The short names of scalar, vec and marray types, with those of SYCL 1.2.1 and OpenCL.
#pragma once

#include <sycl/detail/shape.hpp>
#include <sycl/half.hpp>

#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace sycl {
inline namespace _V1 {

using byte = std::uint8_t;
using schar = signed char;
using uchar = unsigned char;
using ushort = unsigned short;
using uint = unsigned int;
using ulong = unsigned long;
using longlong = long long;
using ulonglong = unsigned long long;

#define __OLSYCL_SIZED_ALIASES(name, Template, T)                                                  \
  using name##2 = Template<T, 2>;                                                                  \
  using name##3 = Template<T, 3>;                                                                  \
  using name##4 = Template<T, 4>;                                                                  \
  using name##8 = Template<T, 8>;                                                                  \
  using name##16 = Template<T, 16>;

#define __OLSYCL_ALIASES(name, T)                                                                  \
  __OLSYCL_SIZED_ALIASES(name, vec, T)                                                             \
  __OLSYCL_SIZED_ALIASES(m##name, marray, T)                                                       \
  __OLSYCL_SIZED_ALIASES(cl_##name, vec, T)                                                        \
  using cl_##name = T;                                                                             \
  namespace opencl {                                                                               \
  using sycl::cl_##name;                                                                           \
  }

__OLSYCL_ALIASES(char, std::int8_t)
__OLSYCL_ALIASES(uchar, std::uint8_t)
__OLSYCL_ALIASES(short, std::int16_t)
__OLSYCL_ALIASES(ushort, std::uint16_t)
__OLSYCL_ALIASES(int, std::int32_t)
__OLSYCL_ALIASES(uint, std::uint32_t)
__OLSYCL_ALIASES(long, std::int64_t)
__OLSYCL_ALIASES(ulong, std::uint64_t)
__OLSYCL_ALIASES(half, half)
__OLSYCL_ALIASES(float, float)
__OLSYCL_ALIASES(double, double)
__OLSYCL_SIZED_ALIASES(mbool, marray, bool)
__OLSYCL_SIZED_ALIASES(schar, vec, schar)
__OLSYCL_SIZED_ALIASES(longlong, vec, longlong)
__OLSYCL_SIZED_ALIASES(ulonglong, vec, ulonglong)
#undef __OLSYCL_ALIASES
#undef __OLSYCL_SIZED_ALIASES

using cl_bool = bool;
namespace opencl {
using sycl::cl_bool;
} // namespace opencl

// SYCL 1.2.1's names for the standard library's classes.
template <class T, class Allocator = std::allocator<T>>
using vector_class = std::vector<T, Allocator>;
using string_class = std::string;
using mutex_class = std::mutex;
template <class Signature> using function_class = std::function<Signature>;
template <class T, class Deleter = std::default_delete<T>>
using unique_ptr_class = std::unique_ptr<T, Deleter>;
template <class T> using shared_ptr_class = std::shared_ptr<T>;
template <class T> using weak_ptr_class = std::weak_ptr<T>;
template <class T> using hash_class = std::hash<T>;
using exception_ptr_class = std::exception_ptr;

} // namespace _V1
} // namespace sycl
