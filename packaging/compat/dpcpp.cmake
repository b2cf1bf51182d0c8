# What find_package(IntelSYCL) and find_package(IntelDPCPP) load.

include("${CMAKE_CURRENT_LIST_DIR}/../../../share/common.cmake")
if(NOT TARGET olsycl::olsycl)
  return()
endif()

set(SYCL_COMPILER "${_olsycl_compat}/bin/icpx")
set(SYCL_IMPLEMENTATION_ID olsycl)
set(SYCL_LANGUAGE_VERSION 202012)
set(SYCL_PACKAGE_DIR "${_olsycl_compat}")
set(SYCL_INCLUDE_DIR "${_olsycl_compat}/include")
set(SYCL_INCLUDE_SYCL_DIR "${_olsycl_compat}/include/sycl")
set(SYCL_LIBRARY_DIR "${_olsycl_compat}/lib")
set(SYCL_LIBRARY "${_olsycl_compat}/lib/libsycl.so")
set(SYCL_FLAGS -fsycl)
set(SYCL_LINK_FLAGS -fsycl)
set(SYCL_CXX_FLAGS "${CMAKE_CXX_FLAGS} -fsycl")

_olsycl_stand_in_targets(IntelSYCL::SYCL_CXX)
set_property(TARGET IntelSYCL::SYCL_CXX PROPERTY INTERFACE_COMPILE_FEATURES cxx_std_17)
set_property(TARGET IntelSYCL::SYCL_CXX PROPERTY INTERFACE_INCLUDE_DIRECTORIES "${SYCL_INCLUDE_DIR}")
_olsycl_is_compiler(_olsycl_compiles)
if(_olsycl_compiles)
  set_property(TARGET IntelSYCL::SYCL_CXX PROPERTY INTERFACE_COMPILE_OPTIONS
    "$<$<COMPILE_LANGUAGE:CXX>:--compat>")
elseif(NOT ${CMAKE_FIND_PACKAGE_NAME}_FIND_QUIETLY)
  message(STATUS "With ${CMAKE_CXX_COMPILER}, only add_sycl_to_target compiles SYCL. For any other "
    "way, configure with -DCMAKE_CXX_COMPILER=${SYCL_COMPILER}")
endif()
