/* Entry points that LLVM's liboffload insists on finding, though no test needs them to act. */
#include "stub.h"

enum { NOT_SUPPORTED = 801 };

#define ANSWER(name, status)                                                                       \
  EXPORT name(void) {                                                                              \
    ENTER(true);                                                                                   \
    return status;                                                                                 \
  }

ANSWER(cuMemAllocAsync, NOT_SUPPORTED)
ANSWER(cuMemFreeAsync, NOT_SUPPORTED)
ANSWER(cuMemAddressReserve, NOT_SUPPORTED)
ANSWER(cuMemAddressFree, NOT_SUPPORTED)
ANSWER(cuMemCreate, NOT_SUPPORTED)
ANSWER(cuMemRelease, NOT_SUPPORTED)
ANSWER(cuMemMap, NOT_SUPPORTED)
ANSWER(cuMemUnmap, NOT_SUPPORTED)
ANSWER(cuMemSetAccess, NOT_SUPPORTED)
ANSWER(cuMemGetAllocationGranularity, NOT_SUPPORTED)
ANSWER(cuStreamAddCallback, NOT_SUPPORTED)
