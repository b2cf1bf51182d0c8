// The types that an integration header specialises. It comes before the program's own source, so
// it includes no standard header.
#pragma once

#include <sycl/detail/defines_elementary.hpp>

namespace sycl {
inline namespace _V1 {
namespace detail {

enum class kernel_param_kind_t {
  kind_accessor = 0,
  kind_std_layout = 1,
  kind_sampler = 2,
  kind_pointer = 3,
  kind_specialization_constants_buffer = 4,
  kind_stream = 5,
  kind_work_group_memory = 6,
  kind_dynamic_work_group_memory = 7,
  kind_dynamic_accessor = 8,
  kind_invalid = 0xf,
};

// One piece of a kernel object.
struct kernel_param_desc_t {
  kernel_param_kind_t kind;
  // For an accessor `target + (dimensions << 11)`, otherwise a size in bytes.
  int info;
  // The piece's byte position in the kernel object.
  int offset;
};

inline constexpr kernel_param_desc_t invalid_param_desc = {kernel_param_kind_t::kind_invalid, 0, 0};

// Specialised on the characters of a kernel's entry point. The empty name of this primary
// template says that no integration header describes the kernel.
template <char...> struct KernelInfoData {
  static constexpr const char *getName() { return ""; }
  static constexpr unsigned getNumParams() { return 0; }
  static constexpr const kernel_param_desc_t &getParamDesc(unsigned) { return invalid_param_desc; }
  static constexpr bool isESIMD() { return false; }
};

#if __has_builtin(__builtin_sycl_unique_stable_name)

// The mangled name of `T`, which the host and device passes agree on.
template <class T> struct stable_name {
  static constexpr const char *text = __builtin_sycl_unique_stable_name(T);
};

template <class Index, Index... I> struct name_characters {
  template <class Name> using data = KernelInfoData<stable_name<Name>::text[I]...>;
};

// Specialised for names that a header can declare ahead; all others are found by their spelling.
template <class Name>
struct KernelInfo
    : __make_integer_seq<name_characters, unsigned,
                         __builtin_strlen(stable_name<Name>::text)>::template data<Name> {};

// Gives a specialization constant's symbolic ID from the class that names it.
template <class Name> struct SpecConstantInfo {
  static constexpr const char *getName() { return stable_name<Name>::text; }
};

#else

template <class Name> struct KernelInfo : KernelInfoData<> {};

template <class Name> struct SpecConstantInfo {
  static constexpr const char *getName() { return ""; }
};

#endif

} // namespace detail
} // namespace _V1
} // namespace sycl
