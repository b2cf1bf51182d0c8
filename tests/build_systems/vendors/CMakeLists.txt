# A project that knows only other vendors' compilers.
cmake_minimum_required(VERSION 3.21)
project(vendors C CXX)

add_executable(app main.cpp plain.c)
if(VENDOR STREQUAL "Intel")
  find_package(IntelSYCL 2025 REQUIRED)
  get_filename_component(bin "${CMAKE_CXX_COMPILER}" DIRECTORY)
  find_library(library sycl PATHS "${bin}/../lib" REQUIRED)
  target_link_libraries(app IntelSYCL::SYCL_CXX "${library}")
  target_compile_options(app PRIVATE -DVALUE=7
    "$<$<COMPILE_LANGUAGE:CXX>:-fsycl;-fsycl-targets=spir64;-Werror;-Wno-sycl-strict>")
else()
  find_package(hipSYCL CONFIG REQUIRED)
  find_package(adaptivecpp 24.02 REQUIRED)
  set(ACPP_EXTRA_ARGS "-DVALUE=7 --acpp-targets=generic")
  add_sycl_to_target(TARGET app SOURCES main.cpp)
  target_link_libraries(app AdaptiveCpp::acpp-rt)
endif()

# As users of LLVM's liboffload find it.
find_path(headers OffloadAPI.h PATHS "${ROOT}/include/offload" NO_DEFAULT_PATH REQUIRED)
add_executable(client client.c)
target_include_directories(client PRIVATE "${headers}")
target_link_libraries(client "${ROOT}/lib/libLLVMOffload.so")
