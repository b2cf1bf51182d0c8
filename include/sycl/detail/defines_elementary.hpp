// The macros that integration headers and olsycl's own headers rely on.
#pragma once

// Each shared object keeps its own copy, so that one library never reads another's descriptors.
#define __SYCL_DLL_LOCAL __attribute__((visibility("hidden")))

// Takes the parentheses off a macro's argument that holds commas.
#define __OLSYCL_UNPACK(...) __VA_ARGS__

// Marks every template on the way from the user's call to a kernel's record. Two files may give
// different kernels one name and one type, and the linker and the loader must not merge those.
#if __has_attribute(internal_linkage) && !defined(__SYCL_DEVICE_ONLY__)
#define __OLSYCL_PER_FILE __attribute__((internal_linkage))
#else
#define __OLSYCL_PER_FILE __SYCL_DLL_LOCAL
#endif

#if defined(__SYCL_DEVICE_ONLY__) && defined(__INTEL_LLVM_COMPILER)
// DPC++ is compiling the device side.
#define __OLSYCL_DPCPP_DEVICE 1
// Under its own name, DPC++ would rewrite its callers for Intel's way of running hierarchies.
#define parallel_for_work_item __olsycl_parallel_for_work_item
#endif

// Marks a class that has a descriptor kind of its own. `type` is DPC++'s name for it, and `kind`
// and `info` are its descriptor's.
#ifdef __OLSYCL_DPCPP_DEVICE
#define __OLSYCL_SPECIAL_CLASS(type, kind, info)                                                   \
  [[clang::sycl_special_class]] [[__sycl_detail__::sycl_type(type)]]
#define __OLSYCL_DPCPP_TYPE(type) [[__sycl_detail__::sycl_type(type)]]
#define __OLSYCL_GLOBAL __attribute__((opencl_global))
#define __OLSYCL_LOCAL __attribute__((opencl_local))
#define __OLSYCL_DEVICE_FUNCTION __attribute__((sycl_device))
#else
#define __OLSYCL_SPECIAL_CLASS(type, kind, info)                                                   \
  [[clang::annotate("olsycl.special", static_cast<int>(kind), static_cast<int>(info))]]
#define __OLSYCL_DPCPP_TYPE(type)
#define __OLSYCL_GLOBAL
#define __OLSYCL_LOCAL
#define __OLSYCL_DEVICE_FUNCTION
#endif

// Marks the member in which one of our wrappers holds the user's kernel object, so that
// positions, attributes and capture names are the user's.
#ifdef __OLSYCL_DPCPP_DEVICE
#define __OLSYCL_USER_KERNEL
#else
#define __OLSYCL_USER_KERNEL [[clang::annotate("olsycl.user_kernel")]]
#endif
