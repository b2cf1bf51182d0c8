// Programs include this for HIP interoperability, all of which sycl.hpp has.
#pragma once

#include <sycl/sycl.hpp>
