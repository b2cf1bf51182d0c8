// Programs include this for CUDA interoperability, all of which sycl.hpp has.
#pragma once

#include <sycl/sycl.hpp>
