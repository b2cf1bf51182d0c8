// SYCL 1.2.1's subclasses of `exception`. <sycl/sycl.hpp> leaves them out, since `runtime_error`
// would be ambiguous in programs that open both `sycl` and `std`.
#pragma once

#include <sycl/exception.hpp>

namespace sycl {
inline namespace _V1 {

#define __OLSYCL_ERROR(name, base, usual_code)                                                     \
  class __OLSYCL_PROCESS_WIDE name : public base {                                                 \
  public:                                                                                          \
    using base::base;                                                                              \
    explicit name(const std::string &what = #name) : base(errc::usual_code, what) {}               \
    name(const std::string &what, int) : name(what) {}                                             \
  }
__OLSYCL_ERROR(runtime_error, exception, runtime);
__OLSYCL_ERROR(kernel_error, runtime_error, kernel);
__OLSYCL_ERROR(accessor_error, runtime_error, accessor);
__OLSYCL_ERROR(nd_range_error, runtime_error, nd_range);
__OLSYCL_ERROR(event_error, runtime_error, event);
__OLSYCL_ERROR(invalid_parameter_error, runtime_error, kernel_argument);
__OLSYCL_ERROR(device_error, exception, kernel_not_supported);
__OLSYCL_ERROR(compile_program_error, device_error, build);
__OLSYCL_ERROR(link_program_error, device_error, build);
__OLSYCL_ERROR(invalid_object_error, device_error, invalid);
__OLSYCL_ERROR(memory_allocation_error, device_error, memory_allocation);
__OLSYCL_ERROR(platform_error, device_error, platform);
__OLSYCL_ERROR(profiling_error, device_error, profiling);
__OLSYCL_ERROR(feature_not_supported, device_error, feature_not_supported);
#undef __OLSYCL_ERROR

#if defined(__cpp_exceptions) && !defined(__SYCL_DEVICE_ONLY__)
// NOLINTNEXTLINE(misc-definitions-in-headers): it is weak.
std::exception_ptr detail::classify_error(errc code, const char *message) {
  switch (code) {
#define __OLSYCL_CASE(which, name)                                                                 \
  case errc::which:                                                                                \
    return std::make_exception_ptr(name(code, message))
    __OLSYCL_CASE(kernel, kernel_error);
    __OLSYCL_CASE(accessor, accessor_error);
    __OLSYCL_CASE(nd_range, nd_range_error);
    __OLSYCL_CASE(event, event_error);
    __OLSYCL_CASE(kernel_argument, invalid_parameter_error);
    __OLSYCL_CASE(kernel_not_supported, device_error);
    __OLSYCL_CASE(build, compile_program_error);
    __OLSYCL_CASE(invalid, invalid_object_error);
    __OLSYCL_CASE(memory_allocation, memory_allocation_error);
    __OLSYCL_CASE(platform, platform_error);
    __OLSYCL_CASE(profiling, profiling_error);
    __OLSYCL_CASE(feature_not_supported, feature_not_supported);
#undef __OLSYCL_CASE
  default:
    return std::make_exception_ptr(runtime_error(code, message));
  }
}
#endif

} // namespace _V1
} // namespace sycl
