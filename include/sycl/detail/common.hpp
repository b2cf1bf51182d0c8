// A path that programs written for DPC++ include.
#pragma once

#include <sycl/sycl.hpp>
