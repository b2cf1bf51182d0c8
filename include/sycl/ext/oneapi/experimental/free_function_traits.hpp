// DPC++'s integration headers include this. olsycl has no free-function kernels, so it is empty.
#pragma once
