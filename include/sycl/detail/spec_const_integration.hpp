// Integration footers include this, after they have specialised the templates of the header below.
#pragma once

#include <sycl/specialization_constants.hpp>
