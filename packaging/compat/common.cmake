# The start of each package that stands in for another vendor's: olsycl's own package, with
# --compat. The package's config file is a link in lib/cmake/NAME of the compat folder.

get_filename_component(_olsycl_compat "${CMAKE_CURRENT_LIST_DIR}/.." REALPATH)
include("${_olsycl_compat}/../../cmake/olsycl/olsycl-config.cmake")
if(NOT TARGET olsycl::olsycl)
  set(${CMAKE_FIND_PACKAGE_NAME}_FOUND FALSE)
  set(${CMAKE_FIND_PACKAGE_NAME}_NOT_FOUND_MESSAGE "${olsycl_NOT_FOUND_MESSAGE}")
  return()
endif()
set_property(GLOBAL PROPERTY _OLSYCL_COMPAT TRUE)
if(NOT ${CMAKE_FIND_PACKAGE_NAME}_FIND_QUIETLY)
  message(STATUS "olsycl stands in for ${CMAKE_FIND_PACKAGE_NAME}: ${_olsycl_compat}")
endif()

# Makes each name a target for the headers and the runtime.
function(_olsycl_stand_in_targets)
  foreach(name IN LISTS ARGN)
    if(NOT TARGET ${name})
      add_library(${name} INTERFACE IMPORTED)
      set_property(TARGET ${name} PROPERTY INTERFACE_LINK_LIBRARIES olsycl::olsycl)
    endif()
  endforeach()
endfunction()
