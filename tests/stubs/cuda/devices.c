/* Devices and their primary contexts. */
#include "stub.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static Context contexts[MAX_DEVICES];

#define ENTER_DEVICE(device)                                                                       \
  ENTER(false);                                                                                    \
  if ((device) < 0 || (device) >= device_count)                                                    \
  return INVALID_DEVICE

EXPORT cuInit(unsigned flags) {
  ENTER(false);
  if (!initialised)
    atexit(shut_down);
  initialised = flags == 0 && device_count > 0;
  return initialised ? SUCCESS : flags ? INVALID_VALUE : NO_DEVICE;
}

EXPORT cuGetErrorString(int code, const char **text) {
  *text = code == OUT_OF_MEMORY     ? "out of memory"
          : code == NO_DEVICE       ? "no CUDA-capable device is detected"
          : code == DEINITIALIZED   ? "driver shutting down"
          : code == ILLEGAL_ADDRESS ? "an illegal memory access was encountered"
                                    : "the stub driver refused";
  return SUCCESS;
}

EXPORT cuDriverGetVersion(int *version) {
  ENTER(false);
  *version = 12080;
  return SUCCESS;
}

EXPORT cuDeviceGetCount(int *total) {
  ENTER(false);
  *total = device_count;
  return SUCCESS;
}

EXPORT cuDeviceGet(int *device, int ordinal) {
  ENTER_DEVICE(ordinal);
  *device = ordinal;
  return SUCCESS;
}

EXPORT cuDeviceGetName(char *name, int length, int device) {
  ENTER_DEVICE(device);
  snprintf(name, length, "Stub GPU %d", device);
  return SUCCESS;
}

EXPORT cuDeviceGetUuid(unsigned char *uuid, int device) {
  ENTER_DEVICE(device);
  memset(uuid, 0xa0 + device, 16);
  return SUCCESS;
}
ALIAS(cuDeviceGetUuid_v2, cuDeviceGetUuid);

EXPORT cuDeviceTotalMem_v2(size_t *bytes, int device) {
  ENTER_DEVICE(device);
  *bytes = MEMORY_BYTES;
  return SUCCESS;
}

EXPORT cuDeviceGetAttribute(int *value, unsigned name, int device) {
  static const int attributes[160] = {
      [1] = MAX_BLOCK,            /* threads in a block */
      [2] = MAX_BLOCK,            /* block x */
      [3] = MAX_BLOCK,            /* block y */
      [4] = MAX_BLOCK_Z,          /* block z */
      [5] = INT32_MAX,            /* grid x */
      [6] = MAX_GRID_YZ,          /* grid y */
      [7] = MAX_GRID_YZ,          /* grid z */
      [8] = DEFAULT_SHARED_BYTES, /* shared memory of a block */
      [10] = 32,                  /* warp size */
      [13] = 1500000,             /* clock in kHz */
      [16] = MULTIPROCESSORS,     /* multiprocessors */
      [19] = 1,                   /* maps host memory */
      [33] = 0x3b,                /* PCI bus */
      [36] = 2000000,             /* memory clock in kHz */
      [37] = 5120,                /* memory bus in bits */
      [38] = 32 << 20,            /* L2 cache */
      [39] = 2048,                /* threads of a multiprocessor */
      [41] = 1,                   /* unified addressing */
      [75] = SM / 10,             /* compute capability, major */
      [76] = SM % 10,             /* and minor */
      [83] = 1,                   /* managed memory */
      [89] = 1,                   /* concurrent managed access */
      [97] = MAX_SHARED_BYTES,    /* shared memory on request */
  };
  ENTER_DEVICE(device);
  if (name == 0 || name >= sizeof attributes / sizeof *attributes)
    return INVALID_VALUE;
  *value = attributes[name] + (name == 33 ? device : 0);
  return SUCCESS;
}

EXPORT cuDeviceCanAccessPeer(int *can, int device, int peer) {
  ENTER_DEVICE(device);
  *can = device != peer;
  return SUCCESS;
}

/* Every pair has every ability. */
EXPORT cuDeviceGetP2PAttribute(int *value, unsigned name, int device, int peer) {
  ENTER_DEVICE(device);
  *value = 1;
  return device == peer ? INVALID_DEVICE : name >= 1 && name <= 4 ? SUCCESS : INVALID_VALUE;
}

EXPORT cuDevicePrimaryCtxRetain(Context **context, int device) {
  ENTER_DEVICE(device);
  *context = &contexts[device];
  ++contexts[device].retained;
  return SUCCESS;
}

EXPORT cuDevicePrimaryCtxRelease(int device) {
  ENTER_DEVICE(device);
  if (--contexts[device].retained == 0)
    contexts[device].fault = SUCCESS;
  return SUCCESS;
}
ALIAS(cuDevicePrimaryCtxRelease_v2, cuDevicePrimaryCtxRelease);

EXPORT cuDevicePrimaryCtxGetState(int device, unsigned *flags, int *active) {
  ENTER_DEVICE(device);
  *flags = 0;
  *active = contexts[device].retained > 0;
  return SUCCESS;
}

EXPORT cuDevicePrimaryCtxSetFlags(int device, unsigned flags) {
  (void)flags;
  ENTER_DEVICE(device);
  return SUCCESS;
}
ALIAS(cuDevicePrimaryCtxSetFlags_v2, cuDevicePrimaryCtxSetFlags);

EXPORT cuCtxSetCurrent(Context *context) {
  ENTER(false);
  current = context;
  return SUCCESS;
}

EXPORT cuCtxEnablePeerAccess(const Context *peer, unsigned flags) {
  ENTER(true);
  if (peer == current || !peer->retained || flags != 0)
    note("misuse: the peer is not another live context\n");
  current->peers[peer - contexts] = peer;
  return SUCCESS;
}

EXPORT cuCtxGetDevice(int *device) {
  ENTER(true);
  *device = (int)(current - contexts);
  return SUCCESS;
}

enum { STACK_LIMIT = 0 };

EXPORT cuCtxGetLimit(size_t *value, int limit) {
  ENTER(true);
  *value = limit != STACK_LIMIT   ? 8 << 20
           : current->stack_bytes ? current->stack_bytes
                                  : DEFAULT_STACK_BYTES;
  return SUCCESS;
}

EXPORT cuCtxSetLimit(int limit, size_t value) {
  ENTER(true);
  if (limit != STACK_LIMIT)
    return SUCCESS;
  if (value > MAX_STACK_BYTES)
    return INVALID_VALUE;
  /* The driver sets a stack aside for each thread that the GPU can hold. */
  if (value * MULTIPROCESSORS * 2048 > MEMORY_BYTES)
    return OUT_OF_MEMORY;
  current->stack_bytes = value;
  return SUCCESS;
}
