// sycl_ext_oneapi_device_architecture: what a device is, for the host and for kernels.
#pragma once

#include <sycl/detail/device_builtins.hpp>
#include <sycl/info.hpp>

namespace sycl {
inline namespace _V1 {
namespace ext::oneapi::experimental {

// The upper half is the family. A GPU that is newer than this list still sorts into its family.
enum class architecture : std::uint64_t {
  unknown = 0,

  x86_64 = 1ULL << 32,
  intel_cpu_spr,
  intel_cpu_gnr,
  intel_cpu_dmr,

  intel_gpu_bdw = 2ULL << 32,
  intel_gpu_skl,
  intel_gpu_kbl,
  intel_gpu_cfl,
  intel_gpu_apl,
  intel_gpu_glk,
  intel_gpu_whl,
  intel_gpu_aml,
  intel_gpu_cml,
  intel_gpu_icllp,
  intel_gpu_ehl,
  intel_gpu_tgllp,
  intel_gpu_rkl,
  intel_gpu_adl_s,
  intel_gpu_adl_p,
  intel_gpu_adl_n,
  intel_gpu_dg1,
  intel_gpu_acm_g10,
  intel_gpu_acm_g11,
  intel_gpu_acm_g12,
  intel_gpu_pvc,
  intel_gpu_pvc_vg,
  intel_gpu_mtl_u,
  intel_gpu_mtl_h,
  intel_gpu_arl_h,
  intel_gpu_bmg_g21,
  intel_gpu_bmg_g31,
  intel_gpu_lnl_m,
  intel_gpu_ptl_h,
  intel_gpu_ptl_u,
  intel_gpu_wcl,
  intel_gpu_bxt = intel_gpu_apl,
  intel_gpu_icl = intel_gpu_icllp,
  intel_gpu_jsl = intel_gpu_ehl,
  intel_gpu_tgl = intel_gpu_tgllp,
  intel_gpu_rpl_s = intel_gpu_adl_s,
  intel_gpu_dg2_g10 = intel_gpu_acm_g10,
  intel_gpu_dg2_g11 = intel_gpu_acm_g11,
  intel_gpu_dg2_g12 = intel_gpu_acm_g12,
  intel_gpu_mtl_s = intel_gpu_mtl_u,
  intel_gpu_arl_u = intel_gpu_mtl_u,
  intel_gpu_arl_s = intel_gpu_mtl_u,
  intel_gpu_8_0_0 = intel_gpu_bdw,
  intel_gpu_9_0_9 = intel_gpu_skl,
  intel_gpu_9_1_9 = intel_gpu_kbl,
  intel_gpu_9_2_9 = intel_gpu_cfl,
  intel_gpu_9_3_0 = intel_gpu_apl,
  intel_gpu_9_4_0 = intel_gpu_glk,
  intel_gpu_9_5_0 = intel_gpu_whl,
  intel_gpu_9_6_0 = intel_gpu_aml,
  intel_gpu_9_7_0 = intel_gpu_cml,
  intel_gpu_11_0_0 = intel_gpu_icllp,
  intel_gpu_11_2_0 = intel_gpu_ehl,
  intel_gpu_12_0_0 = intel_gpu_tgllp,
  intel_gpu_12_1_0 = intel_gpu_rkl,
  intel_gpu_12_2_0 = intel_gpu_adl_s,
  intel_gpu_12_3_0 = intel_gpu_adl_p,
  intel_gpu_12_4_0 = intel_gpu_adl_n,
  intel_gpu_12_10_0 = intel_gpu_dg1,
  intel_gpu_12_55_8 = intel_gpu_acm_g10,
  intel_gpu_12_56_5 = intel_gpu_acm_g11,
  intel_gpu_12_57_0 = intel_gpu_acm_g12,
  intel_gpu_12_60_7 = intel_gpu_pvc,
  intel_gpu_12_61_7 = intel_gpu_pvc_vg,
  intel_gpu_12_70_4 = intel_gpu_mtl_u,
  intel_gpu_12_71_4 = intel_gpu_mtl_h,
  intel_gpu_12_74_4 = intel_gpu_arl_h,
  intel_gpu_20_1_4 = intel_gpu_bmg_g21,
  intel_gpu_20_2_0 = intel_gpu_bmg_g31,
  intel_gpu_20_4_4 = intel_gpu_lnl_m,
  intel_gpu_30_0_4 = intel_gpu_ptl_h,
  intel_gpu_30_1_1 = intel_gpu_ptl_u,
  intel_gpu_30_3_0 = intel_gpu_wcl,

#define __OLSYCL_NVIDIA(sm) nvidia_gpu_sm_##sm = (3ULL << 32) + 10ULL * (sm)
  __OLSYCL_NVIDIA(50),
  __OLSYCL_NVIDIA(52),
  __OLSYCL_NVIDIA(53),
  __OLSYCL_NVIDIA(60),
  __OLSYCL_NVIDIA(61),
  __OLSYCL_NVIDIA(62),
  __OLSYCL_NVIDIA(70),
  __OLSYCL_NVIDIA(72),
  __OLSYCL_NVIDIA(75),
  __OLSYCL_NVIDIA(80),
  __OLSYCL_NVIDIA(86),
  __OLSYCL_NVIDIA(87),
  __OLSYCL_NVIDIA(89),
  __OLSYCL_NVIDIA(90),
  nvidia_gpu_sm_90a,
  __OLSYCL_NVIDIA(100),
  __OLSYCL_NVIDIA(103),
  __OLSYCL_NVIDIA(120),
  __OLSYCL_NVIDIA(121),
#undef __OLSYCL_NVIDIA

#define __OLSYCL_AMD(gfx) amd_gpu_gfx##gfx = (4ULL << 32) + 0x##gfx
  __OLSYCL_AMD(700),
  __OLSYCL_AMD(701),
  __OLSYCL_AMD(702),
  __OLSYCL_AMD(703),
  __OLSYCL_AMD(704),
  __OLSYCL_AMD(705),
  __OLSYCL_AMD(801),
  __OLSYCL_AMD(802),
  __OLSYCL_AMD(803),
  __OLSYCL_AMD(805),
  __OLSYCL_AMD(810),
  __OLSYCL_AMD(900),
  __OLSYCL_AMD(902),
  __OLSYCL_AMD(904),
  __OLSYCL_AMD(906),
  __OLSYCL_AMD(908),
  __OLSYCL_AMD(909),
  __OLSYCL_AMD(90a),
  __OLSYCL_AMD(90c),
  __OLSYCL_AMD(940),
  __OLSYCL_AMD(941),
  __OLSYCL_AMD(942),
  __OLSYCL_AMD(950),
  __OLSYCL_AMD(1010),
  __OLSYCL_AMD(1011),
  __OLSYCL_AMD(1012),
  __OLSYCL_AMD(1013),
  __OLSYCL_AMD(1030),
  __OLSYCL_AMD(1031),
  __OLSYCL_AMD(1032),
  __OLSYCL_AMD(1033),
  __OLSYCL_AMD(1034),
  __OLSYCL_AMD(1035),
  __OLSYCL_AMD(1036),
  __OLSYCL_AMD(1100),
  __OLSYCL_AMD(1101),
  __OLSYCL_AMD(1102),
  __OLSYCL_AMD(1103),
  __OLSYCL_AMD(1150),
  __OLSYCL_AMD(1151),
  __OLSYCL_AMD(1152),
  __OLSYCL_AMD(1153),
  __OLSYCL_AMD(1200),
  __OLSYCL_AMD(1201),
#undef __OLSYCL_AMD
};

// Each is the number of its family.
enum class arch_category { intel_gpu = 2, nvidia_gpu, amd_gpu };

namespace info::device {
__OLSYCL_INFO(architecture, experimental::architecture, Result(of.architecture));
}

} // namespace ext::oneapi::experimental

namespace detail {

// The tests of a chain. `is_open` says that all before them have failed. The code generator knows
// the architecture, so it keeps only the function that is called.
#define __OLSYCL_ARCHITECTURE_TESTS(name, is_open)                                                 \
  template <ext::oneapi::experimental::architecture... Any, class Function>                        \
  auto name(Function f) {                                                                          \
    return sycl::detail::call_if(is_open, f, (sycl::detail::runs_between(Any, Any) || ...));       \
  }                                                                                                \
  template <ext::oneapi::experimental::arch_category... Any, class Function>                       \
  auto name(Function f) {                                                                          \
    return sycl::detail::call_if(is_open, f, (sycl::detail::runs_in(Any) || ...));                 \
  }                                                                                                \
  template <ext::oneapi::experimental::architecture First,                                         \
            ext::oneapi::experimental::architecture Last, class Function>                          \
  auto name##_between(Function f) {                                                                \
    static_assert(sycl::detail::family_of(First) == sycl::detail::family_of(Last),                 \
                  "the two architectures must be of one family");                                  \
    return sycl::detail::call_if(is_open, f, sycl::detail::runs_between(First, Last));             \
  }                                                                                                \
  __OLSYCL_ARCHITECTURE_TEST(name##_lt, is_open, <)                                                \
  __OLSYCL_ARCHITECTURE_TEST(name##_le, is_open, <=)                                               \
  __OLSYCL_ARCHITECTURE_TEST(name##_gt, is_open, >)                                                \
  __OLSYCL_ARCHITECTURE_TEST(name##_ge, is_open, >=)
#define __OLSYCL_ARCHITECTURE_TEST(name, is_open, compares)                                        \
  template <ext::oneapi::experimental::architecture Other, class Function> auto name(Function f) { \
    return sycl::detail::call_if(is_open, f,                                                       \
                                 sycl::detail::runs_in(sycl::detail::family_of(Other)) &&          \
                                     sycl::detail::running_architecture() compares Other);         \
  }

inline ext::oneapi::experimental::architecture running_architecture() {
#ifdef __SYCL_DEVICE_ONLY__
  return ext::oneapi::experimental::architecture(__olsycl_architecture());
#else
  return ext::oneapi::experimental::architecture::unknown;
#endif
}

constexpr auto family_of(ext::oneapi::experimental::architecture member) {
  return ext::oneapi::experimental::arch_category(static_cast<std::uint64_t>(member) >> 32);
}

inline bool runs_in(ext::oneapi::experimental::arch_category family) {
  return family_of(running_architecture()) == family;
}

template <class Architecture> bool runs_between(Architecture first, Architecture last) {
  return first <= running_architecture() && running_architecture() <= last;
}

struct architecture_else;
template <class Function> architecture_else call_if(bool is_open, Function &function, bool holds);

struct architecture_else {
  __OLSYCL_ARCHITECTURE_TESTS(else_if_architecture_is, is_open)

  template <class Function> void otherwise(Function function) {
    if (is_open)
      function();
  }

  bool is_open;
};

template <class Function> architecture_else call_if(bool is_open, Function &function, bool holds) {
  if (is_open && holds)
    function();
  return {is_open && !holds};
}

} // namespace detail

namespace ext::oneapi::experimental {
__OLSYCL_ARCHITECTURE_TESTS(if_architecture_is, true)
}

#undef __OLSYCL_ARCHITECTURE_TEST
#undef __OLSYCL_ARCHITECTURE_TESTS

} // namespace _V1
} // namespace sycl
