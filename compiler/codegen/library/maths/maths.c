// C's maths library as portable IR, with `olsycl_` before each name. It is built once for `double`,
// and once with SINGLE defined for `float`.
//
// It needs fused multiply-add. The functions marked INLINE read no table and have no loop, so they
// vectorise as any other code does.
#include "error_function.h"
#include "exact.h"
#include "gamma.h"
#include "processor.h"

#ifdef SINGLE
#include "hardware.h"
#endif
