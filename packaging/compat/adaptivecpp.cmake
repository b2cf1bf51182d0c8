# What find_package(AdaptiveCpp) loads, under that name and its earlier ones, OpenSYCL and hipSYCL.

include("${CMAKE_CURRENT_LIST_DIR}/../../../share/common.cmake")
if(NOT TARGET olsycl::olsycl)
  return()
endif()

set(ACPP_COMPILER "${_olsycl_compat}/bin/acpp")
set(HIPSYCL_SYCLCC "${_olsycl_compat}/bin/syclcc")
_olsycl_stand_in_targets(
  AdaptiveCpp::acpp-rt AdaptiveCpp::acpp-common OpenSYCL::hipSYCL-rt hipSYCL::hipSYCL-rt)

# Projects give add_sycl_to_target more flags in these variables.
set_property(GLOBAL PROPERTY _OLSYCL_FLAG_VARIABLES ACPP_EXTRA_ARGS ACPP_EXTRA_COMPILE_OPTIONS
  HIPSYCL_SYCLCC_EXTRA_ARGS HIPSYCL_SYCLCC_EXTRA_COMPILE_OPTIONS)
