// Where a C++ object becomes a kernel. olsycl++'s plug-in finds these templates by name. This
// comes before the program's own source, so it includes no standard header.
#pragma once

#include <sycl/detail/kernel_abi.h>
#include <sycl/detail/kernel_desc.hpp>

// olsycl++ defines it, so this is for editors and other tools. They know no kernel attributes.
#ifndef SYCL_EXTERNAL
#define SYCL_EXTERNAL
#ifdef __clang__
#pragma clang diagnostic ignored "-Wunknown-attributes"
#endif
#endif

namespace sycl {
inline namespace _V1 {
namespace detail {

template <unsigned Count> struct attribute_values {
  long long values[Count];
};

// A size that no `long long` holds must stay too large, and not turn negative.
template <class T> constexpr long long attribute_value(T value) {
  if constexpr (__is_unsigned(T))
    if (value > static_cast<unsigned long long>(__LONG_LONG_MAX__))
      return __LONG_LONG_MAX__;
  return static_cast<long long>(value);
}

// The plug-in repeats a kernel attribute as a call of this, to have its arguments instantiated.
template <class... Values>
constexpr attribute_values<sizeof...(Values)> kernel_attribute(Values... values) {
  return {{detail::attribute_value(values)...}};
}

// The image of the object file being compiled. olsycl++ specialises it for every `Name`, which
// only delays the lookup until then.
template <class Name, class = void> struct object_image {
  static constexpr olsycl_image *address = nullptr;
  static constexpr bool has_globals = false;
};

// The entry point of the kernel called `Name`, whichever object file holds it. A header knows
// best: DPC++'s turns a name that a function introduces into another type.
#if __has_builtin(__builtin_sycl_unique_stable_name)
template <class Name>
inline constexpr const char *kernel_entry_name __SYCL_DLL_LOCAL =
    *KernelInfo<Name>::getName() ? KernelInfo<Name>::getName()
                                 : __builtin_sycl_unique_stable_name(Name);
#else
template <class Name> inline constexpr const char *kernel_entry_name __SYCL_DLL_LOCAL = "";
#endif

#if defined(__OLSYCL_DPCPP_DEVICE)

// DPC++ gives a kernel the specialization-constants buffer if its entry takes one of these.
struct [[__sycl_detail__::sycl_type(kernel_handler)]] buffer_request {
  void __init_specialization_constants_buffer(char * = nullptr) {}
};

template <class Name, class Object, class Caller>
[[clang::sycl_kernel]] void kernel_entry(const Object &object) {
  Caller::call(object);
}

template <class Name, class Object, class Caller>
[[clang::sycl_kernel]] void kernel_entry(const Object &object, buffer_request) {
  Caller::call(object);
}

#elif defined(__SYCL_DEVICE_ONLY__)

// Clang takes only a class as a name, and only once. The plug-in renames the entry point to `Name`.
template <class Name, class Object, class Caller> struct entry_tag;

template <class Name, class Object, class Caller>
[[clang::sycl_kernel_entry_point(entry_tag<Name, Object, Caller>)]] void
kernel_entry(Object object) {
  Caller::call(object);
}

#else

template <unsigned Count> struct param_table {
  kernel_param_desc_t params[Count + 1];
};

template <class Info> constexpr param_table<Info::getNumParams()> copy_params() {
  param_table<Info::getNumParams()> table{};
  for (unsigned i = 0; i != Info::getNumParams(); ++i)
    table.params[i] = Info::getParamDesc(i);
  table.params[Info::getNumParams()] = invalid_param_desc;
  return table;
}

// Two files may specialise KernelInfoData on the same characters, and the linker would merge their
// members. So those are only read as constants, into the file's own data.
template <class Name, class Object> struct __OLSYCL_PER_FILE kernel_record {
  using info = KernelInfo<Name>;
  static constexpr auto table = copy_params<info>();
  static inline olsycl_kernel kernel = {object_image<Name>::address,
                                        info::getName(),
                                        table.params,
                                        info::getNumParams(),
                                        sizeof(Object),
                                        info::isESIMD(),
                                        nullptr};
};

#endif

// Makes a kernel called `Name`, whose body is `Caller::call(object)`, and gives the host its
// record. `WithHandler` says that the body reads specialization constants.
//
// Both passes must instantiate this, and only from templates: a kernel in sycl.hpp's own inline
// functions would be part of every program.
template <class Name, class Object, class Caller, bool WithHandler>
__OLSYCL_PER_FILE olsycl_kernel *kernel_handle([[maybe_unused]] const Object &object) {
#if defined(__OLSYCL_DPCPP_DEVICE)
  if constexpr (WithHandler)
    kernel_entry<Name, Object, Caller>(object, buffer_request());
  else
    kernel_entry<Name, Object, Caller>(object);
  return nullptr;
#elif defined(__SYCL_DEVICE_ONLY__)
  static_cast<void>(&kernel_entry<Name, Object, Caller>);
  return nullptr;
#else
  // A template's device_global exists on the host only if the host instantiates what uses it.
  if constexpr (object_image<Name>::has_globals)
    static_cast<void>([&] { Caller::call(object); });
  return &kernel_record<Name, Object>::kernel;
#endif
}

} // namespace detail
} // namespace _V1
} // namespace sycl
