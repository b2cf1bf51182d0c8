/* The lock, the log, injected failures, the lists of live objects, devices and contexts. */
#include "stub.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

Object *objects[KINDS];
_Thread_local Context *current;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static Context contexts[MAX_DEVICES];
static FILE *log_file;
static int device_count = 1;
static bool initialised;

/* The `failing_count`th call whose name starts with `failing_name` fails. */
static char failing_name[64];
static long failing_count;

__attribute__((constructor)) static void read_settings(void) {
  const char *path = getenv("STUB_CUDA_LOG");
  const char *devices = getenv("STUB_CUDA_DEVICES");
  const char *failing = getenv("STUB_CUDA_FAIL");
  if (path)
    log_file = fopen(path, "ae");
  if (devices)
    device_count = (int)strtol(devices, NULL, 10) % (MAX_DEVICES + 1);
  if (failing) {
    const char *colon = strchr(failing, ':');
    snprintf(failing_name, sizeof failing_name, "%.*s", colon ? (int)(colon - failing) : 0,
             failing);
    failing_count = strtol(colon ? colon + 1 : failing, NULL, 10);
  }
}

static int count(Kind kind) {
  int total = 0;
  for (const Object *object = objects[kind]; object; object = object->next)
    ++total;
  return total;
}

__attribute__((destructor)) static void report_live_objects(void) {
  lock();
  note("live memory=%d pins=%d streams=%d events=%d modules=%d\n", count(MEMORY), count(PIN),
       count(STREAM), count(EVENT), count(MODULE));
  unlock();
}

void lock(void) { pthread_mutex_lock(&mutex); }
void unlock(void) { pthread_mutex_unlock(&mutex); }
void await_change(void) { pthread_cond_wait(&changed, &mutex); }
void announce_change(void) { pthread_cond_broadcast(&changed); }
bool is_logging(void) { return log_file != NULL; }

void note(const char *format, ...) {
  if (!log_file)
    return;
  va_list values;
  va_start(values, format);
  vfprintf(log_file, format, values);
  va_end(values);
  if (strchr(format, '\n'))
    fflush(log_file);
}

int enter(const char *call, bool needs_context) {
  lock();
  note("%s\n", call);
  if (strncmp(call, failing_name, strlen(failing_name)) == 0 && --failing_count == 0) {
    note("failed %s\n", call);
    return strstr(call, "Alloc") ? OUT_OF_MEMORY : UNKNOWN;
  }
  if (!initialised && strcmp(call, "cuInit") != 0)
    return NOT_INITIALIZED;
  if (needs_context && !current) {
    note("misuse: %s without a context\n", call);
    return INVALID_CONTEXT;
  }
  return needs_context ? current->fault : SUCCESS;
}

void leave(const int *status) {
  (void)status;
  unlock();
}

void *create(Kind kind, size_t size) {
  Object *object = calloc(1, size);
  *object = (Object){objects[kind], current};
  return objects[kind] = object;
}

static Object **link_to(Kind kind, const void *handle) {
  Object **link = &objects[kind];
  while (*link && *link != handle)
    link = &(*link)->next;
  return link;
}

bool is_alive(Kind kind, const void *handle) {
  if (!*link_to(kind, handle))
    note("misuse: a handle that is not alive\n");
  return *link_to(kind, handle);
}

void forget(Kind kind, const void *handle) {
  Object **link = link_to(kind, handle);
  *link = (*link)->next;
}

#define ENTER_DEVICE(device)                                                                       \
  ENTER(false);                                                                                    \
  if ((device) < 0 || (device) >= device_count)                                                    \
  return INVALID_DEVICE

EXPORT cuInit(unsigned flags) {
  ENTER(false);
  initialised = flags == 0 && device_count > 0;
  return initialised ? SUCCESS : flags ? INVALID_VALUE : NO_DEVICE;
}

EXPORT cuGetErrorString(int code, const char **text) {
  *text = code == OUT_OF_MEMORY     ? "out of memory"
          : code == NO_DEVICE       ? "no CUDA-capable device is detected"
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
      [16] = 100,                 /* multiprocessors */
      [19] = 1,                   /* maps host memory */
      [36] = 2000000,             /* memory clock in kHz */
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
  *value = attributes[name];
  return SUCCESS;
}

EXPORT cuDeviceCanAccessPeer(int *can, int device, int peer) {
  ENTER_DEVICE(device);
  *can = device != peer;
  return SUCCESS;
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
  return SUCCESS;
}

EXPORT cuCtxGetDevice(int *device) {
  ENTER(true);
  *device = (int)(current - contexts);
  return SUCCESS;
}

EXPORT cuCtxGetLimit(size_t *value, int limit) {
  ENTER(true);
  *value = limit == 0 ? 1 << 10 : 8 << 20;
  return SUCCESS;
}
