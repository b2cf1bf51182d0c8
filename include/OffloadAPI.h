// Generated from offload-rt/api/ by `cargo run -p offload-api`. Do not edit.
//
// LLVM 22's Offload API. Every function is thread-safe, and returns `OL_SUCCESS` or an error.
// Besides the errors listed with it, a function gives `OL_ERRC_UNINITIALIZED` outside `olInit` and
// `olShutDown`; `OL_ERRC_INVALID_PLATFORM`, `OL_ERRC_INVALID_DEVICE`, `OL_ERRC_INVALID_QUEUE`,
// `OL_ERRC_INVALID_EVENT` or, for other objects, `OL_ERRC_INVALID_ARGUMENT` when a handle is
// destroyed or of the wrong kind; `OL_ERRC_UNSUPPORTED` when the host device is asked to hold
// memory or run work; and `OL_ERRC_BACKEND_FAILURE` when a driver fails.

#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifndef OL_APICALL
/// The calling convention of the functions.
#define OL_APICALL
#endif

#ifndef OL_APIEXPORT
/// The linkage attribute of the functions.
#define OL_APIEXPORT
#endif

#ifndef OL_SUCCESS
/// What a function returns when it succeeds.
#define OL_SUCCESS NULL
#endif

#ifndef OL_VERSION_MAJOR
/// The first part of the API's version.
#define OL_VERSION_MAJOR 0
#endif

#ifndef OL_VERSION_MINOR
/// The second part of the API's version.
#define OL_VERSION_MINOR 0
#endif

#ifndef OL_VERSION_PATCH
/// The third part of the API's version.
#define OL_VERSION_PATCH 1
#endif

/// Reserved: no function takes or gives one.
typedef struct ol_context_impl_t *ol_context_handle_t;

/// A back end and its devices.
typedef struct ol_platform_impl_t *ol_platform_handle_t;

/// A processor that runs kernels, or the host.
typedef struct ol_device_impl_t *ol_device_handle_t;

/// Work for one device, which runs in order while the caller goes on.
typedef struct ol_queue_impl_t *ol_queue_handle_t;

/// A point in a queue.
typedef struct ol_event_impl_t *ol_event_handle_t;

/// An image loaded on a device.
typedef struct ol_program_impl_t *ol_program_handle_t;

/// A kernel or a global variable. It lasts as long as its program.
typedef struct ol_symbol_impl_t *ol_symbol_handle_t;

/// The kinds of fault.
typedef enum ol_errc_t {
  /// No fault. No error has this code.
  OL_ERRC_SUCCESS = 0,
  /// A fault in the runtime itself.
  OL_ERRC_UNKNOWN = 1,
  /// A file could not be read or written.
  OL_ERRC_HOST_IO = 2,
  /// The image is damaged, or is not for this device.
  OL_ERRC_INVALID_BINARY = 3,
  /// A required pointer is null.
  OL_ERRC_INVALID_NULL_POINTER = 4,
  /// An argument is wrong in a way that has no code of its own.
  OL_ERRC_INVALID_ARGUMENT = 5,
  /// No symbol or allocation matches.
  OL_ERRC_NOT_FOUND = 6,
  /// Memory or another resource ran out.
  OL_ERRC_OUT_OF_RESOURCES = 7,
  /// A size is zero, too small or too large.
  OL_ERRC_INVALID_SIZE = 8,
  /// A value is not one of its enum's.
  OL_ERRC_INVALID_ENUMERATION = 9,
  /// The code generator is needed and is not installed.
  OL_ERRC_HOST_TOOL_NOT_FOUND = 10,
  /// A value is out of range.
  OL_ERRC_INVALID_VALUE = 11,
  /// The back end lacks this feature so far.
  OL_ERRC_UNIMPLEMENTED = 12,
  /// The device cannot do this.
  OL_ERRC_UNSUPPORTED = 13,
  /// Device code could not be assembled.
  OL_ERRC_ASSEMBLE_FAILURE = 14,
  /// Device code could not be compiled.
  OL_ERRC_COMPILE_FAILURE = 15,
  /// Device code could not be linked.
  OL_ERRC_LINK_FAILURE = 16,
  /// A driver call or a kernel failed.
  OL_ERRC_BACKEND_FAILURE = 17,
  /// The call came before `olInit` or after the last `olShutDown`.
  OL_ERRC_UNINITIALIZED = 18,
  /// A required handle is null.
  OL_ERRC_INVALID_NULL_HANDLE = 19,
  /// The handle is not a platform.
  OL_ERRC_INVALID_PLATFORM = 20,
  /// The handle is not a device, or is the wrong device.
  OL_ERRC_INVALID_DEVICE = 21,
  /// The handle is not a live queue.
  OL_ERRC_INVALID_QUEUE = 22,
  /// The handle is not a live event.
  OL_ERRC_INVALID_EVENT = 23,
  /// A kernel was given for a variable, or the reverse.
  OL_ERRC_SYMBOL_KIND = 24,

  OL_ERRC_LAST = 25,
  OL_ERRC_FORCE_UINT32 = 0x7fffffff
} ol_errc_t;

/// What drives a platform's devices.
typedef enum ol_platform_backend_t {
  /// None of the others.
  OL_PLATFORM_BACKEND_UNKNOWN = 0,
  /// NVIDIA's driver.
  OL_PLATFORM_BACKEND_CUDA = 1,
  /// AMD's driver.
  OL_PLATFORM_BACKEND_AMDGPU = 2,
  /// Intel's driver. The CPU's platform reports this by default.
  OL_PLATFORM_BACKEND_LEVEL_ZERO = 3,
  /// Nothing: the platform holds only the host device.
  OL_PLATFORM_BACKEND_HOST = 4,

  OL_PLATFORM_BACKEND_LAST = 5,
  OL_PLATFORM_BACKEND_FORCE_UINT32 = 0x7fffffff
} ol_platform_backend_t;

/// The properties of a platform.
typedef enum ol_platform_info_t {
  /// `char[]`: Its name.
  OL_PLATFORM_INFO_NAME = 0,
  /// `char[]`: Who makes it.
  OL_PLATFORM_INFO_VENDOR_NAME = 1,
  /// `char[]`: Its version.
  OL_PLATFORM_INFO_VERSION = 2,
  /// `ol_platform_backend_t`: What drives it.
  OL_PLATFORM_INFO_BACKEND = 3,

  OL_PLATFORM_INFO_LAST = 4,
  OL_PLATFORM_INFO_FORCE_UINT32 = 0x7fffffff
} ol_platform_info_t;

/// The kinds of device.
typedef enum ol_device_type_t {
  /// Whichever kind is preferred. No device reports this.
  OL_DEVICE_TYPE_DEFAULT = 0,
  /// Any kind. No device reports this.
  OL_DEVICE_TYPE_ALL = 1,
  /// A graphics processor.
  OL_DEVICE_TYPE_GPU = 2,
  /// The machine's own processors, running kernels.
  OL_DEVICE_TYPE_CPU = 3,
  /// The label for ordinary memory in copies. It runs nothing.
  OL_DEVICE_TYPE_HOST = 4,

  OL_DEVICE_TYPE_LAST = 5,
  OL_DEVICE_TYPE_FORCE_UINT32 = 0x7fffffff
} ol_device_type_t;

/// What a floating-point type can do on a device.
typedef enum ol_device_fp_capability_flag_t {
  /// Division and square root round correctly.
  OL_DEVICE_FP_CAPABILITY_FLAG_CORRECTLY_ROUNDED_DIVIDE_SQRT = 1,
  /// Results can round to the nearest value.
  OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_NEAREST = 2,
  /// Results can round towards zero.
  OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_ZERO = 4,
  /// Results can round towards either infinity.
  OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_INF = 8,
  /// There are infinities and NaNs.
  OL_DEVICE_FP_CAPABILITY_FLAG_INF_NAN = 16,
  /// There are subnormal values.
  OL_DEVICE_FP_CAPABILITY_FLAG_DENORM = 32,
  /// A multiplication and an addition can round once.
  OL_DEVICE_FP_CAPABILITY_FLAG_FMA = 64,
  /// Arithmetic is emulated.
  OL_DEVICE_FP_CAPABILITY_FLAG_SOFT_FLOAT = 128,

  OL_DEVICE_FP_CAPABILITY_FLAG_LAST = 256,
  OL_DEVICE_FP_CAPABILITY_FLAG_FORCE_UINT32 = 0x7fffffff
} ol_device_fp_capability_flag_t;

/// The properties of a device.
typedef enum ol_device_info_t {
  /// `ol_device_type_t`: Its kind.
  OL_DEVICE_INFO_TYPE = 0,
  /// `ol_platform_handle_t`: Its platform.
  OL_DEVICE_INFO_PLATFORM = 1,
  /// `char[]`: Its name.
  OL_DEVICE_INFO_NAME = 2,
  /// `char[]`: The name that it is sold under.
  OL_DEVICE_INFO_PRODUCT_NAME = 3,
  /// `char[]`: A name that no other device in the machine has.
  OL_DEVICE_INFO_UID = 4,
  /// `char[]`: Who makes it.
  OL_DEVICE_INFO_VENDOR = 5,
  /// `char[]`: The version of its driver.
  OL_DEVICE_INFO_DRIVER_VERSION = 6,
  /// `uint32_t`: The most work-items in a group.
  OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE = 7,
  /// `ol_dimensions_t`: A group's largest sides.
  OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE_PER_DIMENSION = 8,
  /// `uint32_t`: The most work-items in a launch, saturated.
  OL_DEVICE_INFO_MAX_WORK_SIZE = 9,
  /// `ol_dimensions_t`: A launch's largest sides.
  OL_DEVICE_INFO_MAX_WORK_SIZE_PER_DIMENSION = 10,
  /// `uint32_t`: Its maker's PCI number.
  OL_DEVICE_INFO_VENDOR_ID = 11,
  /// `uint32_t`: Its multiprocessors or threads.
  OL_DEVICE_INFO_NUM_COMPUTE_UNITS = 12,
  /// `uint32_t`: Its top clock in MHz, or 0 if unknown.
  OL_DEVICE_INFO_MAX_CLOCK_FREQUENCY = 13,
  /// `uint32_t`: Its memory's clock in MHz, or 0 if unknown.
  OL_DEVICE_INFO_MEMORY_CLOCK_RATE = 14,
  /// `uint32_t`: The width of its pointers.
  OL_DEVICE_INFO_ADDRESS_BITS = 15,
  /// `uint64_t`: The most bytes in one allocation.
  OL_DEVICE_INFO_MAX_MEM_ALLOC_SIZE = 16,
  /// `uint64_t`: The bytes of memory that it has.
  OL_DEVICE_INFO_GLOBAL_MEM_SIZE = 17,
  /// `uint64_t`: The bytes that a group can share.
  OL_DEVICE_INFO_WORK_GROUP_LOCAL_MEM_SIZE = 18,
  /// `ol_device_fp_capability_flags_t`: What 32-bit floating point can do.
  OL_DEVICE_INFO_SINGLE_FP_CONFIG = 19,
  /// `ol_device_fp_capability_flags_t`: What 64-bit floating point can do.
  OL_DEVICE_INFO_DOUBLE_FP_CONFIG = 20,
  /// `ol_device_fp_capability_flags_t`: What 16-bit floating point can do.
  OL_DEVICE_INFO_HALF_FP_CONFIG = 21,
  /// `uint32_t`: The 8-bit integers in a register.
  OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_CHAR = 22,
  /// `uint32_t`: The 16-bit integers in a register.
  OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_SHORT = 23,
  /// `uint32_t`: The 32-bit integers in a register.
  OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_INT = 24,
  /// `uint32_t`: The 64-bit integers in a register.
  OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_LONG = 25,
  /// `uint32_t`: The 32-bit floats in a register.
  OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_FLOAT = 26,
  /// `uint32_t`: The 64-bit floats in a register.
  OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_DOUBLE = 27,
  /// `uint32_t`: The 16-bit floats in a register.
  OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_HALF = 28,

  OL_DEVICE_INFO_LAST = 29,
  OL_DEVICE_INFO_FORCE_UINT32 = 0x7fffffff
} ol_device_info_t;

/// Where an allocation lives.
typedef enum ol_alloc_type_t {
  /// In pinned host memory, which the device can reach.
  OL_ALLOC_TYPE_HOST = 0,
  /// On the device. The host reaches it through `olMemcpy`.
  OL_ALLOC_TYPE_DEVICE = 1,
  /// Wherever it is used: both sides can reach it.
  OL_ALLOC_TYPE_MANAGED = 2,

  OL_ALLOC_TYPE_LAST = 3,
  OL_ALLOC_TYPE_FORCE_UINT32 = 0x7fffffff
} ol_alloc_type_t;

/// The properties of an allocation.
typedef enum ol_mem_info_t {
  /// `ol_device_handle_t`: The device that it was made for.
  OL_MEM_INFO_DEVICE = 0,
  /// `void *`: Its first byte.
  OL_MEM_INFO_BASE = 1,
  /// `size_t`: The bytes that were asked for.
  OL_MEM_INFO_SIZE = 2,
  /// `ol_alloc_type_t`: Where it lives.
  OL_MEM_INFO_TYPE = 3,

  OL_MEM_INFO_LAST = 4,
  OL_MEM_INFO_FORCE_UINT32 = 0x7fffffff
} ol_mem_info_t;

/// The properties of a queue.
typedef enum ol_queue_info_t {
  /// `ol_device_handle_t`: Its device.
  OL_QUEUE_INFO_DEVICE = 0,
  /// `bool`: Whether all its work has finished.
  OL_QUEUE_INFO_EMPTY = 1,

  OL_QUEUE_INFO_LAST = 2,
  OL_QUEUE_INFO_FORCE_UINT32 = 0x7fffffff
} ol_queue_info_t;

/// The properties of an event.
typedef enum ol_event_info_t {
  /// `ol_queue_handle_t`: Its queue, which may since be destroyed.
  OL_EVENT_INFO_QUEUE = 0,
  /// `bool`: Whether the work before it has finished.
  OL_EVENT_INFO_IS_COMPLETE = 1,

  OL_EVENT_INFO_LAST = 2,
  OL_EVENT_INFO_FORCE_UINT32 = 0x7fffffff
} ol_event_info_t;

/// The kinds of symbol.
typedef enum ol_symbol_kind_t {
  /// A function that can be launched.
  OL_SYMBOL_KIND_KERNEL = 0,
  /// A variable in the device's memory.
  OL_SYMBOL_KIND_GLOBAL_VARIABLE = 1,

  OL_SYMBOL_KIND_LAST = 2,
  OL_SYMBOL_KIND_FORCE_UINT32 = 0x7fffffff
} ol_symbol_kind_t;

/// The properties of a symbol.
typedef enum ol_symbol_info_t {
  /// `ol_symbol_kind_t`: Its kind.
  OL_SYMBOL_INFO_KIND = 0,
  /// `void *`: A variable's address, for `olMemcpy`.
  OL_SYMBOL_INFO_GLOBAL_VARIABLE_ADDRESS = 1,
  /// `size_t`: A variable's size in bytes.
  OL_SYMBOL_INFO_GLOBAL_VARIABLE_SIZE = 2,

  OL_SYMBOL_INFO_LAST = 3,
  OL_SYMBOL_INFO_FORCE_UINT32 = 0x7fffffff
} ol_symbol_info_t;

/// `OL_SUCCESS` or an error. An error is never freed, and outlives `olShutDown`.
typedef const struct ol_error_struct_t *ol_result_t;

/// A set of `ol_device_fp_capability_flag_t` bits.
typedef uint32_t ol_device_fp_capability_flags_t;

/// Reserved: pass 0.
typedef uint32_t ol_memory_register_flags_t;

/// What `olIterateDevices` calls. It returns whether to go on.
typedef bool (*ol_device_iterate_cb_t)(ol_device_handle_t Device, void *UserData);

/// What `olLaunchHostFunction` enqueues.
typedef void (*ol_host_function_cb_t)(void *UserData);

/// Why a call failed.
typedef struct ol_error_struct_t {
  /// The kind of fault.
  ol_errc_t Code;
  /// A message for people. Never null.
  const char *Details;
} ol_error_struct_t;

/// Where a call was made. Each function has a twin, with `WithCodeLoc` after its name, that takes a
/// pointer to one last. The pointer may be null, and is ignored.
typedef struct ol_code_location_t {
  /// The calling function.
  const char *FunctionName;
  /// Its file.
  const char *SourceFile;
  /// The line of the call.
  uint32_t LineNumber;
  /// The column of the call.
  uint32_t ColumnNumber;
} ol_code_location_t;

/// A size along three axes.
typedef struct ol_dimensions_t {
  /// The axis whose index moves fastest.
  uint32_t x;
  /// The middle axis.
  uint32_t y;
  /// The axis whose index moves slowest.
  uint32_t z;
} ol_dimensions_t;

/// The shape of a launch. Set unused axes to 1.
typedef struct ol_kernel_launch_size_args_t {
  /// Ignored: all three axes count.
  size_t Dimensions;
  /// The work-groups along each axis.
  ol_dimensions_t NumGroups;
  /// A group's work-items along each axis.
  ol_dimensions_t GroupSize;
  /// Extra bytes for each group to share.
  size_t DynSharedMemory;
} ol_kernel_launch_size_args_t;

/// Starts the API. Calls are counted, and each needs its own `olShutDown`. The first reads
/// `OFFLOAD_TRACE` and `OFFLOAD_DISABLE_VALIDATION`.
OL_APIEXPORT ol_result_t OL_APICALL olInit(void);
OL_APIEXPORT ol_result_t OL_APICALL olInitWithCodeLoc(ol_code_location_t *CodeLocation);

/// Undoes one `olInit`. The last one waits for all work enqueued through this API, then destroys
/// the objects and frees the memory made through it. `olInit` may follow.
OL_APIEXPORT ol_result_t OL_APICALL olShutDown(void);
OL_APIEXPORT ol_result_t OL_APICALL olShutDownWithCodeLoc(ol_code_location_t *CodeLocation);

/// Calls a function for each device. GPUs come first, then the CPU, then the host device.
///
/// @param Callback The function. It may call this API.
/// @param UserData Passed to `Callback`. Optional.
/// @retval OL_ERRC_INVALID_NULL_POINTER `NULL == Callback`.
OL_APIEXPORT ol_result_t OL_APICALL olIterateDevices(ol_device_iterate_cb_t Callback,
                                                     void *UserData);
OL_APIEXPORT ol_result_t OL_APICALL olIterateDevicesWithCodeLoc(ol_device_iterate_cb_t Callback,
                                                                void *UserData,
                                                                ol_code_location_t *CodeLocation);

/// Reads a property, and changes nothing.
///
/// @param Platform The platform.
/// @param PropName The property.
/// @param PropSize The number of bytes at `PropValue`.
/// @param PropValue Receives the value. Bytes after it are kept.
/// @retval OL_ERRC_INVALID_SIZE `PropSize == 0`. The value does not fit. Nothing is written.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `NULL == Platform`.
/// @retval OL_ERRC_INVALID_NULL_POINTER `NULL == PropValue`.
/// @retval OL_ERRC_INVALID_ENUMERATION `PropName` is not a property.
OL_APIEXPORT ol_result_t OL_APICALL olGetPlatformInfo(ol_platform_handle_t Platform,
                                                      ol_platform_info_t PropName, size_t PropSize,
                                                      void *PropValue);
OL_APIEXPORT ol_result_t OL_APICALL olGetPlatformInfoWithCodeLoc(ol_platform_handle_t Platform,
                                                                 ol_platform_info_t PropName,
                                                                 size_t PropSize, void *PropValue,
                                                                 ol_code_location_t *CodeLocation);

/// Gives the size of a property's value, and changes nothing.
///
/// @param Platform The platform.
/// @param PropName The property.
/// @param PropSizeRet Receives the size. A string's counts its NUL.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `NULL == Platform`.
/// @retval OL_ERRC_INVALID_NULL_POINTER `NULL == PropSizeRet`.
/// @retval OL_ERRC_INVALID_ENUMERATION `PropName` is not a property.
OL_APIEXPORT ol_result_t OL_APICALL olGetPlatformInfoSize(ol_platform_handle_t Platform,
                                                          ol_platform_info_t PropName,
                                                          size_t *PropSizeRet);
OL_APIEXPORT ol_result_t OL_APICALL
olGetPlatformInfoSizeWithCodeLoc(ol_platform_handle_t Platform, ol_platform_info_t PropName,
                                 size_t *PropSizeRet, ol_code_location_t *CodeLocation);

/// Reads a property, and changes nothing.
///
/// @param Device The device.
/// @param PropName The property.
/// @param PropSize The number of bytes at `PropValue`.
/// @param PropValue Receives the value. Bytes after it are kept.
/// @retval OL_ERRC_INVALID_SIZE `PropSize == 0`. The value does not fit. Nothing is written.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `NULL == Device`.
/// @retval OL_ERRC_INVALID_NULL_POINTER `NULL == PropValue`.
/// @retval OL_ERRC_INVALID_ENUMERATION `PropName` is not a property.
OL_APIEXPORT ol_result_t OL_APICALL olGetDeviceInfo(ol_device_handle_t Device,
                                                    ol_device_info_t PropName, size_t PropSize,
                                                    void *PropValue);
OL_APIEXPORT ol_result_t OL_APICALL olGetDeviceInfoWithCodeLoc(ol_device_handle_t Device,
                                                               ol_device_info_t PropName,
                                                               size_t PropSize, void *PropValue,
                                                               ol_code_location_t *CodeLocation);

/// Gives the size of a property's value, and changes nothing.
///
/// @param Device The device.
/// @param PropName The property.
/// @param PropSizeRet Receives the size. A string's counts its NUL.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `NULL == Device`.
/// @retval OL_ERRC_INVALID_NULL_POINTER `NULL == PropSizeRet`.
/// @retval OL_ERRC_INVALID_ENUMERATION `PropName` is not a property.
OL_APIEXPORT ol_result_t OL_APICALL olGetDeviceInfoSize(ol_device_handle_t Device,
                                                        ol_device_info_t PropName,
                                                        size_t *PropSizeRet);
OL_APIEXPORT ol_result_t OL_APICALL
olGetDeviceInfoSizeWithCodeLoc(ol_device_handle_t Device, ol_device_info_t PropName,
                               size_t *PropSizeRet, ol_code_location_t *CodeLocation);

/// Allocates memory. Allocations of all devices lie in one address space.
///
/// @param Device The device that will use it.
/// @param Type Where it lives.
/// @param Size Its size in bytes.
/// @param AllocationOut Receives its address.
/// @retval OL_ERRC_INVALID_SIZE `Size == 0`.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `NULL == Device`.
/// @retval OL_ERRC_INVALID_NULL_POINTER `NULL == AllocationOut`.
/// @retval OL_ERRC_INVALID_ENUMERATION `Type` is not an allocation type.
/// @retval OL_ERRC_OUT_OF_RESOURCES There is not that much memory.
OL_APIEXPORT ol_result_t OL_APICALL olMemAlloc(ol_device_handle_t Device, ol_alloc_type_t Type,
                                               size_t Size, void **AllocationOut);
OL_APIEXPORT ol_result_t OL_APICALL olMemAllocWithCodeLoc(ol_device_handle_t Device,
                                                          ol_alloc_type_t Type, size_t Size,
                                                          void **AllocationOut,
                                                          ol_code_location_t *CodeLocation);

/// Frees an allocation. Work that was enqueued before the call can still use the memory.
///
/// @param Address What `olMemAlloc` gave.
/// @retval OL_ERRC_INVALID_NULL_POINTER `NULL == Address`.
/// @retval OL_ERRC_INVALID_ARGUMENT No live allocation starts at `Address`.
OL_APIEXPORT ol_result_t OL_APICALL olMemFree(void *Address);
OL_APIEXPORT ol_result_t OL_APICALL olMemFreeWithCodeLoc(void *Address,
                                                         ol_code_location_t *CodeLocation);

/// Pins the caller's own memory, for faster copies. A range inside a registered one may be
/// registered too.
///
/// @param Device The device that will use it.
/// @param Ptr Its first byte.
/// @param Size Its size in bytes.
/// @param Flags Ignored.
/// @param PinnedPtr Receives the address for copies and kernels.
/// @retval OL_ERRC_INVALID_SIZE `Size == 0`.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `NULL == Device`.
/// @retval OL_ERRC_INVALID_NULL_POINTER `NULL == Ptr`. `NULL == PinnedPtr`.
/// @retval OL_ERRC_INVALID_ARGUMENT The range partly overlaps a registered one.
OL_APIEXPORT ol_result_t OL_APICALL olMemRegister(ol_device_handle_t Device, void *Ptr, size_t Size,
                                                  ol_memory_register_flags_t Flags,
                                                  void **PinnedPtr);
OL_APIEXPORT ol_result_t OL_APICALL olMemRegisterWithCodeLoc(ol_device_handle_t Device, void *Ptr,
                                                             size_t Size,
                                                             ol_memory_register_flags_t Flags,
                                                             void **PinnedPtr,
                                                             ol_code_location_t *CodeLocation);

/// Undoes one `olMemRegister`. On a GPU, the last one waits for the work that may use the range.
///
/// @param Device The device that it was registered with.
/// @param Ptr The address that was registered.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `NULL == Device`.
/// @retval OL_ERRC_INVALID_NULL_POINTER `NULL == Ptr`.
/// @retval OL_ERRC_INVALID_ARGUMENT `Ptr` is not in a registered range.
OL_APIEXPORT ol_result_t OL_APICALL olMemUnregister(ol_device_handle_t Device, void *Ptr);
OL_APIEXPORT ol_result_t OL_APICALL olMemUnregisterWithCodeLoc(ol_device_handle_t Device, void *Ptr,
                                                               ol_code_location_t *CodeLocation);

/// Copies bytes between any two devices, the host among them.
///
/// @param Queue Where to enqueue it; null copies at once. Optional.
/// @param DstPtr Where the bytes go.
/// @param DstDevice The device of `DstPtr`.
/// @param SrcPtr Where they come from.
/// @param SrcDevice The device of `SrcPtr`.
/// @param Size How many there are. It may be 0.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `NULL == DstDevice`. `NULL == SrcDevice`.
/// @retval OL_ERRC_INVALID_NULL_POINTER `NULL == DstPtr`. `NULL == SrcPtr`.
/// @retval OL_ERRC_INVALID_SIZE A range runs past the end of its allocation.
/// @retval OL_ERRC_INVALID_ARGUMENT A device's pointer is into a recently freed allocation. The
///   ranges overlap in a GPU's memory.
OL_APIEXPORT ol_result_t OL_APICALL olMemcpy(ol_queue_handle_t Queue, void *DstPtr,
                                             ol_device_handle_t DstDevice, const void *SrcPtr,
                                             ol_device_handle_t SrcDevice, size_t Size);
OL_APIEXPORT ol_result_t OL_APICALL olMemcpyWithCodeLoc(ol_queue_handle_t Queue, void *DstPtr,
                                                        ol_device_handle_t DstDevice,
                                                        const void *SrcPtr,
                                                        ol_device_handle_t SrcDevice, size_t Size,
                                                        ol_code_location_t *CodeLocation);

/// Fills memory with a repeated pattern.
///
/// @param Queue Where to enqueue it; null fills at once. Optional.
/// @param Ptr The first byte to write.
/// @param PatternSize The bytes in the pattern.
/// @param PatternPtr The pattern, which the call copies.
/// @param FillSize The bytes to write. It may be 0.
/// @retval OL_ERRC_INVALID_SIZE `PatternSize == 0`. `FillSize % PatternSize != 0`. The range runs
///   past the end of its allocation.
/// @retval OL_ERRC_INVALID_NULL_POINTER `NULL == Ptr`. `NULL == PatternPtr`.
OL_APIEXPORT ol_result_t OL_APICALL olMemFill(ol_queue_handle_t Queue, void *Ptr,
                                              size_t PatternSize, const void *PatternPtr,
                                              size_t FillSize);
OL_APIEXPORT ol_result_t OL_APICALL olMemFillWithCodeLoc(ol_queue_handle_t Queue, void *Ptr,
                                                         size_t PatternSize, const void *PatternPtr,
                                                         size_t FillSize,
                                                         ol_code_location_t *CodeLocation);

/// Reads a property, and changes nothing.
///
/// @param Ptr Any byte of the allocation.
/// @param PropName The property.
/// @param PropSize The number of bytes at `PropValue`.
/// @param PropValue Receives the value. Bytes after it are kept.
/// @retval OL_ERRC_INVALID_SIZE `PropSize == 0`. The value does not fit. Nothing is written.
/// @retval OL_ERRC_INVALID_NULL_POINTER `NULL == Ptr`. `NULL == PropValue`.
/// @retval OL_ERRC_INVALID_ENUMERATION `PropName` is not a property.
/// @retval OL_ERRC_NOT_FOUND No allocation holds `Ptr`.
OL_APIEXPORT ol_result_t OL_APICALL olGetMemInfo(const void *Ptr, ol_mem_info_t PropName,
                                                 size_t PropSize, void *PropValue);
OL_APIEXPORT ol_result_t OL_APICALL olGetMemInfoWithCodeLoc(const void *Ptr, ol_mem_info_t PropName,
                                                            size_t PropSize, void *PropValue,
                                                            ol_code_location_t *CodeLocation);

/// Gives the size of a property's value, and changes nothing.
///
/// @param Ptr Any byte of the allocation.
/// @param PropName The property.
/// @param PropSizeRet Receives the size. A string's counts its NUL.
/// @retval OL_ERRC_INVALID_NULL_POINTER `NULL == Ptr`. `NULL == PropSizeRet`.
/// @retval OL_ERRC_INVALID_ENUMERATION `PropName` is not a property.
/// @retval OL_ERRC_NOT_FOUND No allocation holds `Ptr`.
OL_APIEXPORT ol_result_t OL_APICALL olGetMemInfoSize(const void *Ptr, ol_mem_info_t PropName,
                                                     size_t *PropSizeRet);
OL_APIEXPORT ol_result_t OL_APICALL olGetMemInfoSizeWithCodeLoc(const void *Ptr,
                                                                ol_mem_info_t PropName,
                                                                size_t *PropSizeRet,
                                                                ol_code_location_t *CodeLocation);

/// Creates a queue.
///
/// @param Device The device that runs its work.
/// @param Queue Receives the queue.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `NULL == Device`.
/// @retval OL_ERRC_INVALID_NULL_POINTER `NULL == Queue`.
OL_APIEXPORT ol_result_t OL_APICALL olCreateQueue(ol_device_handle_t Device,
                                                  ol_queue_handle_t *Queue);
OL_APIEXPORT ol_result_t OL_APICALL olCreateQueueWithCodeLoc(ol_device_handle_t Device,
                                                             ol_queue_handle_t *Queue,
                                                             ol_code_location_t *CodeLocation);

/// Destroys a queue, without waiting. Its work still runs, and its events stay usable.
///
/// @param Queue The queue.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `NULL == Queue`.
OL_APIEXPORT ol_result_t OL_APICALL olDestroyQueue(ol_queue_handle_t Queue);
OL_APIEXPORT ol_result_t OL_APICALL olDestroyQueueWithCodeLoc(ol_queue_handle_t Queue,
                                                              ol_code_location_t *CodeLocation);

/// Waits for the work that a queue holds.
///
/// @param Queue The queue.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `NULL == Queue`.
/// @retval OL_ERRC_BACKEND_FAILURE A kernel faulted.
OL_APIEXPORT ol_result_t OL_APICALL olSyncQueue(ol_queue_handle_t Queue);
OL_APIEXPORT ol_result_t OL_APICALL olSyncQueueWithCodeLoc(ol_queue_handle_t Queue,
                                                           ol_code_location_t *CodeLocation);

/// Holds back a queue's later work until some events complete. The caller does not wait. The events
/// may come from any device.
///
/// @param Queue The queue.
/// @param Events The events.
/// @param NumEvents How many there are. It may be 0.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `NULL == Queue`. One of the events is null.
/// @retval OL_ERRC_INVALID_NULL_POINTER `NULL == Events`.
OL_APIEXPORT ol_result_t OL_APICALL olWaitEvents(ol_queue_handle_t Queue, ol_event_handle_t *Events,
                                                 size_t NumEvents);
OL_APIEXPORT ol_result_t OL_APICALL olWaitEventsWithCodeLoc(ol_queue_handle_t Queue,
                                                            ol_event_handle_t *Events,
                                                            size_t NumEvents,
                                                            ol_code_location_t *CodeLocation);

/// Enqueues a call to a function of the caller's. It runs on another thread, after earlier work and
/// before later work. It may call this API, but not wait for its own queue.
///
/// @param Queue The queue.
/// @param Callback The function.
/// @param UserData Passed to `Callback`. Optional.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `NULL == Queue`.
/// @retval OL_ERRC_INVALID_NULL_POINTER `NULL == Callback`.
OL_APIEXPORT ol_result_t OL_APICALL olLaunchHostFunction(ol_queue_handle_t Queue,
                                                         ol_host_function_cb_t Callback,
                                                         void *UserData);
OL_APIEXPORT ol_result_t OL_APICALL
olLaunchHostFunctionWithCodeLoc(ol_queue_handle_t Queue, ol_host_function_cb_t Callback,
                                void *UserData, ol_code_location_t *CodeLocation);

/// Marks the present end of a queue.
///
/// @param Queue The queue.
/// @param Event Receives the event.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `NULL == Queue`.
/// @retval OL_ERRC_INVALID_NULL_POINTER `NULL == Event`.
OL_APIEXPORT ol_result_t OL_APICALL olCreateEvent(ol_queue_handle_t Queue,
                                                  ol_event_handle_t *Event);
OL_APIEXPORT ol_result_t OL_APICALL olCreateEventWithCodeLoc(ol_queue_handle_t Queue,
                                                             ol_event_handle_t *Event,
                                                             ol_code_location_t *CodeLocation);

/// Destroys an event. Queues that wait for it still do.
///
/// @param Event The event.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `NULL == Event`.
OL_APIEXPORT ol_result_t OL_APICALL olDestroyEvent(ol_event_handle_t Event);
OL_APIEXPORT ol_result_t OL_APICALL olDestroyEventWithCodeLoc(ol_event_handle_t Event,
                                                              ol_code_location_t *CodeLocation);

/// Waits for the work before an event.
///
/// @param Event The event.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `NULL == Event`.
/// @retval OL_ERRC_BACKEND_FAILURE A kernel faulted.
OL_APIEXPORT ol_result_t OL_APICALL olSyncEvent(ol_event_handle_t Event);
OL_APIEXPORT ol_result_t OL_APICALL olSyncEventWithCodeLoc(ol_event_handle_t Event,
                                                           ol_code_location_t *CodeLocation);

/// Reads a property, and changes nothing.
///
/// @param Queue The queue.
/// @param PropName The property.
/// @param PropSize The number of bytes at `PropValue`.
/// @param PropValue Receives the value. Bytes after it are kept.
/// @retval OL_ERRC_INVALID_SIZE `PropSize == 0`. The value does not fit. Nothing is written.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `NULL == Queue`.
/// @retval OL_ERRC_INVALID_NULL_POINTER `NULL == PropValue`.
/// @retval OL_ERRC_INVALID_ENUMERATION `PropName` is not a property.
OL_APIEXPORT ol_result_t OL_APICALL olGetQueueInfo(ol_queue_handle_t Queue,
                                                   ol_queue_info_t PropName, size_t PropSize,
                                                   void *PropValue);
OL_APIEXPORT ol_result_t OL_APICALL olGetQueueInfoWithCodeLoc(ol_queue_handle_t Queue,
                                                              ol_queue_info_t PropName,
                                                              size_t PropSize, void *PropValue,
                                                              ol_code_location_t *CodeLocation);

/// Gives the size of a property's value, and changes nothing.
///
/// @param Queue The queue.
/// @param PropName The property.
/// @param PropSizeRet Receives the size. A string's counts its NUL.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `NULL == Queue`.
/// @retval OL_ERRC_INVALID_NULL_POINTER `NULL == PropSizeRet`.
/// @retval OL_ERRC_INVALID_ENUMERATION `PropName` is not a property.
OL_APIEXPORT ol_result_t OL_APICALL olGetQueueInfoSize(ol_queue_handle_t Queue,
                                                       ol_queue_info_t PropName,
                                                       size_t *PropSizeRet);
OL_APIEXPORT ol_result_t OL_APICALL olGetQueueInfoSizeWithCodeLoc(ol_queue_handle_t Queue,
                                                                  ol_queue_info_t PropName,
                                                                  size_t *PropSizeRet,
                                                                  ol_code_location_t *CodeLocation);

/// Reads a property, and changes nothing.
///
/// @param Event The event.
/// @param PropName The property.
/// @param PropSize The number of bytes at `PropValue`.
/// @param PropValue Receives the value. Bytes after it are kept.
/// @retval OL_ERRC_INVALID_SIZE `PropSize == 0`. The value does not fit. Nothing is written.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `NULL == Event`.
/// @retval OL_ERRC_INVALID_NULL_POINTER `NULL == PropValue`.
/// @retval OL_ERRC_INVALID_ENUMERATION `PropName` is not a property.
OL_APIEXPORT ol_result_t OL_APICALL olGetEventInfo(ol_event_handle_t Event,
                                                   ol_event_info_t PropName, size_t PropSize,
                                                   void *PropValue);
OL_APIEXPORT ol_result_t OL_APICALL olGetEventInfoWithCodeLoc(ol_event_handle_t Event,
                                                              ol_event_info_t PropName,
                                                              size_t PropSize, void *PropValue,
                                                              ol_code_location_t *CodeLocation);

/// Gives the size of a property's value, and changes nothing.
///
/// @param Event The event.
/// @param PropName The property.
/// @param PropSizeRet Receives the size. A string's counts its NUL.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `NULL == Event`.
/// @retval OL_ERRC_INVALID_NULL_POINTER `NULL == PropSizeRet`.
/// @retval OL_ERRC_INVALID_ENUMERATION `PropName` is not a property.
OL_APIEXPORT ol_result_t OL_APICALL olGetEventInfoSize(ol_event_handle_t Event,
                                                       ol_event_info_t PropName,
                                                       size_t *PropSizeRet);
OL_APIEXPORT ol_result_t OL_APICALL olGetEventInfoSizeWithCodeLoc(ol_event_handle_t Event,
                                                                  ol_event_info_t PropName,
                                                                  size_t *PropSizeRet,
                                                                  ol_code_location_t *CodeLocation);

/// Loads an image on a device. Its global constructors run before any of its kernels.
///
/// @param Device The device.
/// @param ProgData The image, which the call copies.
/// @param ProgDataSize Its size in bytes.
/// @param Program Receives the program.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `NULL == Device`.
/// @retval OL_ERRC_INVALID_NULL_POINTER `NULL == ProgData`. `NULL == Program`.
/// @retval OL_ERRC_INVALID_BINARY The image is damaged, or is not for this device.
/// @retval OL_ERRC_HOST_TOOL_NOT_FOUND The image needs the code generator, which is absent.
/// @retval OL_ERRC_COMPILE_FAILURE The code generator could not compile the image.
OL_APIEXPORT ol_result_t OL_APICALL olCreateProgram(ol_device_handle_t Device, const void *ProgData,
                                                    size_t ProgDataSize,
                                                    ol_program_handle_t *Program);
OL_APIEXPORT ol_result_t OL_APICALL olCreateProgramWithCodeLoc(ol_device_handle_t Device,
                                                               const void *ProgData,
                                                               size_t ProgDataSize,
                                                               ol_program_handle_t *Program,
                                                               ol_code_location_t *CodeLocation);

/// Destroys a program and its symbols. Kernels that are already enqueued still run.
///
/// @param Program The program.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `NULL == Program`.
OL_APIEXPORT ol_result_t OL_APICALL olDestroyProgram(ol_program_handle_t Program);
OL_APIEXPORT ol_result_t OL_APICALL olDestroyProgramWithCodeLoc(ol_program_handle_t Program,
                                                                ol_code_location_t *CodeLocation);

/// Says whether an image is for a device, without loading it.
///
/// @param Device The device.
/// @param ProgData The image.
/// @param ProgDataSize Its size in bytes.
/// @param Valid Receives the answer.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `NULL == Device`.
/// @retval OL_ERRC_INVALID_NULL_POINTER `NULL == ProgData`. `NULL == Valid`.
OL_APIEXPORT ol_result_t OL_APICALL olIsValidBinary(ol_device_handle_t Device, const void *ProgData,
                                                    size_t ProgDataSize, bool *Valid);
OL_APIEXPORT ol_result_t OL_APICALL olIsValidBinaryWithCodeLoc(ol_device_handle_t Device,
                                                               const void *ProgData,
                                                               size_t ProgDataSize, bool *Valid,
                                                               ol_code_location_t *CodeLocation);

/// Finds a kernel or a global variable. Asking again gives the same handle. A kernel without
/// finished code in the image is compiled now or at launch.
///
/// @param Program The program.
/// @param Name The name in the image, mangled if it is C++.
/// @param Kind What to look for.
/// @param Symbol Receives the symbol.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `NULL == Program`.
/// @retval OL_ERRC_INVALID_NULL_POINTER `NULL == Name`. `NULL == Symbol`.
/// @retval OL_ERRC_INVALID_ENUMERATION `Kind` is not a kind of symbol.
/// @retval OL_ERRC_NOT_FOUND The program has no such symbol.
/// @retval OL_ERRC_HOST_TOOL_NOT_FOUND The code generator is needed, and is absent.
/// @retval OL_ERRC_COMPILE_FAILURE The code generator could not compile the symbol.
OL_APIEXPORT ol_result_t OL_APICALL olGetSymbol(ol_program_handle_t Program, const char *Name,
                                                ol_symbol_kind_t Kind, ol_symbol_handle_t *Symbol);
OL_APIEXPORT ol_result_t OL_APICALL olGetSymbolWithCodeLoc(ol_program_handle_t Program,
                                                           const char *Name, ol_symbol_kind_t Kind,
                                                           ol_symbol_handle_t *Symbol,
                                                           ol_code_location_t *CodeLocation);

/// Runs a kernel.
///
/// @param Queue Where to enqueue it; null runs it at once. Optional.
/// @param Device The device.
/// @param Kernel The kernel.
/// @param ArgumentsData A struct of its parameters, to be copied. Optional.
/// @param ArgumentsSize The size of that struct.
/// @param LaunchSizeArgs The launch's shape.
/// @retval OL_ERRC_INVALID_ARGUMENT `ArgumentsSize > 0 && ArgumentsData == NULL`. The struct is
///   smaller than the kernel's parameters.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `NULL == Device`. `NULL == Kernel`.
/// @retval OL_ERRC_INVALID_NULL_POINTER `NULL == LaunchSizeArgs`.
/// @retval OL_ERRC_INVALID_DEVICE The queue or the kernel belongs to another device.
/// @retval OL_ERRC_INVALID_SIZE A size is zero, or more than the device allows.
/// @retval OL_ERRC_COMPILE_FAILURE The code generator could not compile the kernel.
/// @retval OL_ERRC_OUT_OF_RESOURCES The device has too little shared memory.
/// @retval OL_ERRC_SYMBOL_KIND `Kernel` is a variable.
OL_APIEXPORT ol_result_t OL_APICALL
olLaunchKernel(ol_queue_handle_t Queue, ol_device_handle_t Device, ol_symbol_handle_t Kernel,
               const void *ArgumentsData, size_t ArgumentsSize,
               const ol_kernel_launch_size_args_t *LaunchSizeArgs);
OL_APIEXPORT ol_result_t OL_APICALL olLaunchKernelWithCodeLoc(
    ol_queue_handle_t Queue, ol_device_handle_t Device, ol_symbol_handle_t Kernel,
    const void *ArgumentsData, size_t ArgumentsSize,
    const ol_kernel_launch_size_args_t *LaunchSizeArgs, ol_code_location_t *CodeLocation);

/// Suggests a group size that keeps a device busy.
///
/// @param Device The device.
/// @param Kernel The kernel.
/// @param SharedMemory The extra bytes that each group will share.
/// @param GroupSize Receives the number of work-items.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `NULL == Device`. `NULL == Kernel`.
/// @retval OL_ERRC_INVALID_NULL_POINTER `NULL == GroupSize`.
/// @retval OL_ERRC_INVALID_DEVICE The kernel belongs to another device.
/// @retval OL_ERRC_OUT_OF_RESOURCES The device has too little shared memory.
/// @retval OL_ERRC_SYMBOL_KIND `Kernel` is a variable.
OL_APIEXPORT ol_result_t OL_APICALL olCalculateOptimalOccupancy(ol_device_handle_t Device,
                                                                ol_symbol_handle_t Kernel,
                                                                size_t SharedMemory,
                                                                size_t *GroupSize);
OL_APIEXPORT ol_result_t OL_APICALL olCalculateOptimalOccupancyWithCodeLoc(
    ol_device_handle_t Device, ol_symbol_handle_t Kernel, size_t SharedMemory, size_t *GroupSize,
    ol_code_location_t *CodeLocation);

/// Reads a property, and changes nothing.
///
/// @param Symbol The symbol.
/// @param PropName The property.
/// @param PropSize The number of bytes at `PropValue`.
/// @param PropValue Receives the value. Bytes after it are kept.
/// @retval OL_ERRC_INVALID_SIZE `PropSize == 0`. The value does not fit. Nothing is written.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `NULL == Symbol`.
/// @retval OL_ERRC_INVALID_NULL_POINTER `NULL == PropValue`.
/// @retval OL_ERRC_INVALID_ENUMERATION `PropName` is not a property.
/// @retval OL_ERRC_SYMBOL_KIND The property is a variable's, and `Symbol` is a kernel.
OL_APIEXPORT ol_result_t OL_APICALL olGetSymbolInfo(ol_symbol_handle_t Symbol,
                                                    ol_symbol_info_t PropName, size_t PropSize,
                                                    void *PropValue);
OL_APIEXPORT ol_result_t OL_APICALL olGetSymbolInfoWithCodeLoc(ol_symbol_handle_t Symbol,
                                                               ol_symbol_info_t PropName,
                                                               size_t PropSize, void *PropValue,
                                                               ol_code_location_t *CodeLocation);

/// Gives the size of a property's value, and changes nothing.
///
/// @param Symbol The symbol.
/// @param PropName The property.
/// @param PropSizeRet Receives the size. A string's counts its NUL.
/// @retval OL_ERRC_INVALID_NULL_HANDLE `NULL == Symbol`.
/// @retval OL_ERRC_INVALID_NULL_POINTER `NULL == PropSizeRet`.
/// @retval OL_ERRC_INVALID_ENUMERATION `PropName` is not a property.
/// @retval OL_ERRC_SYMBOL_KIND The property is a variable's, and `Symbol` is a kernel.
OL_APIEXPORT ol_result_t OL_APICALL olGetSymbolInfoSize(ol_symbol_handle_t Symbol,
                                                        ol_symbol_info_t PropName,
                                                        size_t *PropSizeRet);
OL_APIEXPORT ol_result_t OL_APICALL
olGetSymbolInfoSizeWithCodeLoc(ol_symbol_handle_t Symbol, ol_symbol_info_t PropName,
                               size_t *PropSizeRet, ol_code_location_t *CodeLocation);

// For each function, a struct that points to its arguments, for OffloadPrint.hpp.

typedef struct ol_iterate_devices_params_t {
  ol_device_iterate_cb_t *pCallback;
  void **pUserData;
} ol_iterate_devices_params_t;

typedef struct ol_get_platform_info_params_t {
  ol_platform_handle_t *pPlatform;
  ol_platform_info_t *pPropName;
  size_t *pPropSize;
  void **pPropValue;
} ol_get_platform_info_params_t;

typedef struct ol_get_platform_info_size_params_t {
  ol_platform_handle_t *pPlatform;
  ol_platform_info_t *pPropName;
  size_t **pPropSizeRet;
} ol_get_platform_info_size_params_t;

typedef struct ol_get_device_info_params_t {
  ol_device_handle_t *pDevice;
  ol_device_info_t *pPropName;
  size_t *pPropSize;
  void **pPropValue;
} ol_get_device_info_params_t;

typedef struct ol_get_device_info_size_params_t {
  ol_device_handle_t *pDevice;
  ol_device_info_t *pPropName;
  size_t **pPropSizeRet;
} ol_get_device_info_size_params_t;

typedef struct ol_mem_alloc_params_t {
  ol_device_handle_t *pDevice;
  ol_alloc_type_t *pType;
  size_t *pSize;
  void ***pAllocationOut;
} ol_mem_alloc_params_t;

typedef struct ol_mem_free_params_t {
  void **pAddress;
} ol_mem_free_params_t;

typedef struct ol_mem_register_params_t {
  ol_device_handle_t *pDevice;
  void **pPtr;
  size_t *pSize;
  ol_memory_register_flags_t *pFlags;
  void ***pPinnedPtr;
} ol_mem_register_params_t;

typedef struct ol_mem_unregister_params_t {
  ol_device_handle_t *pDevice;
  void **pPtr;
} ol_mem_unregister_params_t;

typedef struct ol_memcpy_params_t {
  ol_queue_handle_t *pQueue;
  void **pDstPtr;
  ol_device_handle_t *pDstDevice;
  const void **pSrcPtr;
  ol_device_handle_t *pSrcDevice;
  size_t *pSize;
} ol_memcpy_params_t;

typedef struct ol_mem_fill_params_t {
  ol_queue_handle_t *pQueue;
  void **pPtr;
  size_t *pPatternSize;
  const void **pPatternPtr;
  size_t *pFillSize;
} ol_mem_fill_params_t;

typedef struct ol_get_mem_info_params_t {
  const void **pPtr;
  ol_mem_info_t *pPropName;
  size_t *pPropSize;
  void **pPropValue;
} ol_get_mem_info_params_t;

typedef struct ol_get_mem_info_size_params_t {
  const void **pPtr;
  ol_mem_info_t *pPropName;
  size_t **pPropSizeRet;
} ol_get_mem_info_size_params_t;

typedef struct ol_create_queue_params_t {
  ol_device_handle_t *pDevice;
  ol_queue_handle_t **pQueue;
} ol_create_queue_params_t;

typedef struct ol_destroy_queue_params_t {
  ol_queue_handle_t *pQueue;
} ol_destroy_queue_params_t;

typedef struct ol_sync_queue_params_t {
  ol_queue_handle_t *pQueue;
} ol_sync_queue_params_t;

typedef struct ol_wait_events_params_t {
  ol_queue_handle_t *pQueue;
  ol_event_handle_t **pEvents;
  size_t *pNumEvents;
} ol_wait_events_params_t;

typedef struct ol_launch_host_function_params_t {
  ol_queue_handle_t *pQueue;
  ol_host_function_cb_t *pCallback;
  void **pUserData;
} ol_launch_host_function_params_t;

typedef struct ol_create_event_params_t {
  ol_queue_handle_t *pQueue;
  ol_event_handle_t **pEvent;
} ol_create_event_params_t;

typedef struct ol_destroy_event_params_t {
  ol_event_handle_t *pEvent;
} ol_destroy_event_params_t;

typedef struct ol_sync_event_params_t {
  ol_event_handle_t *pEvent;
} ol_sync_event_params_t;

typedef struct ol_get_queue_info_params_t {
  ol_queue_handle_t *pQueue;
  ol_queue_info_t *pPropName;
  size_t *pPropSize;
  void **pPropValue;
} ol_get_queue_info_params_t;

typedef struct ol_get_queue_info_size_params_t {
  ol_queue_handle_t *pQueue;
  ol_queue_info_t *pPropName;
  size_t **pPropSizeRet;
} ol_get_queue_info_size_params_t;

typedef struct ol_get_event_info_params_t {
  ol_event_handle_t *pEvent;
  ol_event_info_t *pPropName;
  size_t *pPropSize;
  void **pPropValue;
} ol_get_event_info_params_t;

typedef struct ol_get_event_info_size_params_t {
  ol_event_handle_t *pEvent;
  ol_event_info_t *pPropName;
  size_t **pPropSizeRet;
} ol_get_event_info_size_params_t;

typedef struct ol_create_program_params_t {
  ol_device_handle_t *pDevice;
  const void **pProgData;
  size_t *pProgDataSize;
  ol_program_handle_t **pProgram;
} ol_create_program_params_t;

typedef struct ol_destroy_program_params_t {
  ol_program_handle_t *pProgram;
} ol_destroy_program_params_t;

typedef struct ol_is_valid_binary_params_t {
  ol_device_handle_t *pDevice;
  const void **pProgData;
  size_t *pProgDataSize;
  bool **pValid;
} ol_is_valid_binary_params_t;

typedef struct ol_get_symbol_params_t {
  ol_program_handle_t *pProgram;
  const char **pName;
  ol_symbol_kind_t *pKind;
  ol_symbol_handle_t **pSymbol;
} ol_get_symbol_params_t;

typedef struct ol_launch_kernel_params_t {
  ol_queue_handle_t *pQueue;
  ol_device_handle_t *pDevice;
  ol_symbol_handle_t *pKernel;
  const void **pArgumentsData;
  size_t *pArgumentsSize;
  const ol_kernel_launch_size_args_t **pLaunchSizeArgs;
} ol_launch_kernel_params_t;

typedef struct ol_calculate_optimal_occupancy_params_t {
  ol_device_handle_t *pDevice;
  ol_symbol_handle_t *pKernel;
  size_t *pSharedMemory;
  size_t **pGroupSize;
} ol_calculate_optimal_occupancy_params_t;

typedef struct ol_get_symbol_info_params_t {
  ol_symbol_handle_t *pSymbol;
  ol_symbol_info_t *pPropName;
  size_t *pPropSize;
  void **pPropValue;
} ol_get_symbol_info_params_t;

typedef struct ol_get_symbol_info_size_params_t {
  ol_symbol_handle_t *pSymbol;
  ol_symbol_info_t *pPropName;
  size_t **pPropSizeRet;
} ol_get_symbol_info_size_params_t;

#ifdef __cplusplus
}
#endif
