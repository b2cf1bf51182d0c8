// SYCL under its 1.2.1 header and namespace, `cl::sycl`.
#pragma once

#include <CL/sycl/detail/kernel_desc.hpp>
#include <sycl/sycl.hpp>

#include <CL/sycl/exception_classes.hpp>
