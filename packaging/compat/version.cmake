# Another product's version numbers say nothing about olsycl, so it suits any request for one.

get_filename_component(compat "${CMAKE_CURRENT_LIST_DIR}/../../.." REALPATH)
include("${compat}/../../cmake/olsycl/olsycl-config-version.cmake")
set(PACKAGE_VERSION_COMPATIBLE TRUE)
