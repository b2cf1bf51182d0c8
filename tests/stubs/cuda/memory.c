/* Allocations, copies and fills. */
#include "stub.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* A gap follows each allocation, so that running past one does not reach the next. */
enum { GAP_BYTES = 4096, JUNK = 0xcd, MAX_JUNK_BYTES = 16 << 20 };

static char *map(size_t size, int protection) {
  return mmap(NULL, size + GAP_BYTES, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1,
              0);
}

Memory *reserve(Kind kind, size_t size, bool on_device) {
  Memory *memory = create(kind, sizeof *memory);
  memory->contents = map(size, PROT_READ | PROT_WRITE);
  memory->address = on_device ? map(size, PROT_NONE) : memory->contents;
  memory->size = size;
  memory->on_device = on_device;
  return memory;
}

void release(Kind kind, Memory *memory) {
  forget(kind, memory);
  if (kind != PIN)
    munmap(memory->contents, memory->size + GAP_BYTES);
  if (memory->on_device)
    munmap(memory->address, memory->size + GAP_BYTES);
  free(memory);
}

static Memory *overlapping(Kind kind, const void *address, size_t size) {
  for (Object *object = objects[kind]; object; object = object->next) {
    Memory *memory = (Memory *)object;
    uintptr_t start = (uintptr_t)address, base = (uintptr_t)memory->address;
    if (start < base + memory->size && base < start + size)
      return memory;
  }
  return NULL;
}

Memory *memory_at(const void *address) {
  Memory *memory = overlapping(MEMORY, address, 1);
  memory = memory ? memory : overlapping(GLOBAL, address, 1);
  return memory ? memory : overlapping(PIN, address, 1);
}

static size_t free_bytes(void) {
  size_t used = 0;
  for (Object *object = objects[MEMORY]; object; object = object->next)
    used += object->context == current ? ((Memory *)object)->size : 0;
  return MEMORY_BYTES - used;
}

EXPORT cuMemGetInfo(size_t *left, size_t *total) {
  ENTER(true);
  *left = free_bytes();
  *total = MEMORY_BYTES;
  return SUCCESS;
}
ALIAS(cuMemGetInfo_v2, cuMemGetInfo);

static int allocate(void **address, size_t size, bool on_device, bool managed) {
  if (size == 0)
    return INVALID_VALUE;
  if (size > free_bytes())
    return OUT_OF_MEMORY;
  Memory *memory = reserve(MEMORY, size, on_device);
  memory->managed = managed;
  memset(memory->contents, JUNK, size < MAX_JUNK_BYTES ? size : MAX_JUNK_BYTES);
  *address = memory->address;
  return SUCCESS;
}

/* Like the real driver, waits for the whole device first. */
static int give_back(Kind kind, void *address, bool is_host, int unknown) {
  drain_all();
  Memory *memory = overlapping(kind, address, 1);
  if (!memory || memory->address != address || is_host == (memory->on_device || memory->managed)) {
    note("misuse: releasing memory that is not alive, or is of another kind\n");
    return unknown;
  }
  release(kind, memory);
  return SUCCESS;
}

EXPORT cuMemAlloc_v2(void **address, size_t size) {
  ENTER(true);
  return allocate(address, size, true, false);
}

EXPORT cuMemAllocManaged(void **address, size_t size, unsigned flags) {
  ENTER(true);
  return flags == 1 || flags == 2 ? allocate(address, size, false, true) : INVALID_VALUE;
}

EXPORT cuMemAllocHost_v2(void **address, size_t size) {
  ENTER(true);
  return allocate(address, size, false, false);
}

EXPORT cuMemHostAlloc(void **address, size_t size, unsigned flags) {
  ENTER(true);
  return flags < 8 ? allocate(address, size, false, false) : INVALID_VALUE;
}

EXPORT cuMemFree_v2(void *address) {
  ENTER(true);
  return give_back(MEMORY, address, false, INVALID_VALUE);
}

EXPORT cuMemFreeHost(void *address) {
  ENTER(true);
  return give_back(MEMORY, address, true, INVALID_VALUE);
}

EXPORT cuMemHostRegister_v2(void *address, size_t size, unsigned flags) {
  ENTER(true);
  if (!address || size == 0 || flags > 15 || overlapping(MEMORY, address, size))
    return INVALID_VALUE;
  if (overlapping(PIN, address, size))
    return ALREADY_REGISTERED;
  Memory *memory = create(PIN, sizeof *memory);
  memory->address = memory->contents = address;
  memory->size = size;
  return SUCCESS;
}

EXPORT cuMemHostUnregister(void *address) {
  ENTER(true);
  return give_back(PIN, address, true, NOT_REGISTERED);
}

EXPORT cuMemHostGetDevicePointer_v2(void **mapped, void *address, unsigned flags) {
  ENTER(true);
  *mapped = address;
  return flags == 0 && memory_at(address) ? SUCCESS : INVALID_VALUE;
}

EXPORT cuPointerGetAttribute(unsigned *value, int name, const void *address) {
  enum { MEMORY_TYPE = 2, HOST = 1, DEVICE = 2 };
  ENTER(false);
  const Memory *memory = memory_at(address);
  if (name != MEMORY_TYPE || !memory)
    return INVALID_VALUE;
  *value = memory->on_device || memory->managed ? DEVICE : HOST;
  return SUCCESS;
}

EXPORT cuMemPrefetchAsync(const void *address, size_t size, int device, Stream *stream) {
  ENTER(true);
  const Memory *memory = memory_at(address);
  bool valid = memory && memory->managed && size > 0 && device < MAX_DEVICES;
  return valid ? check_stream(stream) : INVALID_VALUE;
}

/* Where a range's bytes are, or null if it runs past its allocation. */
static char *contents(const void *address, size_t size) {
  const Memory *memory = memory_at(address);
  if (!memory)
    return (char *)address;
  size_t offset = (const char *)address - memory->address;
  return size <= memory->size - offset ? memory->contents + offset : NULL;
}

static void run_copy(const Operation *copy, Stream *stream) {
  (void)stream;
  for (uint64_t row = 0; row < copy->rows; ++row)
    memmove((char *)copy->pointer + row * copy->pitch,
            (const char *)copy->source + row * copy->source_pitch, copy->count);
}

int copy_rows(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t size,
              size_t rows, Stream *stream) {
  Operation operation = {.run = run_copy, .count = size, .rows = rows, .pitch = to_pitch};
  const size_t source_bytes = (rows - 1) * from_pitch + size;
  operation.source_pitch = from_pitch;
  operation.pointer = contents(to, (rows - 1) * to_pitch + size);
  operation.source = contents(from, source_bytes);
  if (size == 0)
    return SUCCESS;
  if (!operation.pointer || !operation.source)
    return INVALID_VALUE;
  if (!stream) {
    run_copy(&operation, NULL);
    return SUCCESS;
  }
  if (check_stream(stream) != SUCCESS)
    return check_stream(stream);
  if (*capture_of(stream) && !(memory_at(from) && memory_at(to)))
    note("misuse: capturing a copy of pageable memory\n");
  /* Pageable memory is read at once, and written before the call returns. */
  if (!memory_at(from))
    operation.source = operation.owned = memcpy(malloc(source_bytes), from, source_bytes);
  enqueue(stream, operation);
  if (!memory_at(to))
    drain(stream);
  return SUCCESS;
}

static int copy(void *to, const void *from, size_t size, Stream *stream) {
  return copy_rows(to, size, from, size, size, 1, stream);
}

/* One side of a CUDA_MEMCPY2D. */
typedef struct {
  size_t x, y;
  unsigned memory_type;
  void *host, *device, *array;
  size_t pitch;
} Side;

typedef struct {
  Side from, to;
  size_t size, rows;
} RowCopy;

static bool is_unified(const Side *side, size_t size) {
  enum { UNIFIED = 4 };
  return side->memory_type == UNIFIED && side->x == 0 && side->y == 0 && side->pitch >= size &&
         side->pitch <= INT32_MAX;
}

EXPORT cuMemcpy2DAsync_v2(const RowCopy *c, Stream *stream) {
  ENTER(true);
  if (!is_unified(&c->from, c->size) || !is_unified(&c->to, c->size) || c->rows == 0)
    return INVALID_VALUE;
  return copy_rows(c->to.device, c->to.pitch, c->from.device, c->from.pitch, c->size, c->rows,
                   stream);
}

#define ASYNCHRONOUS_COPY(name)                                                                    \
  EXPORT name(void *to, const void *from, size_t size, Stream *stream) {                           \
    ENTER(true);                                                                                   \
    return copy(to, from, size, stream);                                                           \
  }
ASYNCHRONOUS_COPY(cuMemcpyAsync)
ASYNCHRONOUS_COPY(cuMemcpyHtoDAsync_v2)
ASYNCHRONOUS_COPY(cuMemcpyDtoHAsync_v2)
ASYNCHRONOUS_COPY(cuMemcpyDtoDAsync_v2)

EXPORT cuMemcpyHtoD_v2(void *to, const void *from, size_t size) {
  ENTER(true);
  return copy(to, from, size, NULL);
}
ALIAS(cuMemcpyDtoH_v2, cuMemcpyHtoD_v2);

EXPORT cuMemcpyPeerAsync(void *to, const Context *to_context, const void *from,
                         const Context *from_context, size_t size, Stream *stream) {
  ENTER(true);
  return to_context && from_context ? copy(to, from, size, stream) : INVALID_CONTEXT;
}

static void run_fill(const Operation *fill, Stream *stream) {
  (void)stream;
  for (uint64_t row = 0; row < fill->rows; ++row)
    for (uint64_t index = 0; index < fill->count; ++index)
      memcpy((char *)fill->pointer + row * fill->pitch + index * fill->width, fill->source,
             fill->width);
}

static int fill(void *to, size_t pitch, const void *value, size_t width, size_t count, size_t rows,
                Stream *stream) {
  if (count == 0 || rows == 0)
    return SUCCESS;
  Operation operation = {.run = run_fill, .count = count, .width = width, .pitch = pitch};
  operation.rows = rows;
  operation.pointer = contents(to, (rows - 1) * pitch + count * width);
  if (!memory_at(to) || !operation.pointer || (uintptr_t)to % width != 0)
    return INVALID_VALUE;
  if (check_stream(stream) != SUCCESS)
    return check_stream(stream);
  operation.source = operation.owned = memcpy(malloc(width), value, width);
  enqueue(stream, operation);
  return SUCCESS;
}

#define FILLS(bits)                                                                                \
  EXPORT cuMemsetD##bits##Async(void *to, uint##bits##_t value, size_t count, Stream *stream) {    \
    ENTER(true);                                                                                   \
    return fill(to, 0, &value, sizeof value, count, 1, stream);                                    \
  }                                                                                                \
  EXPORT cuMemsetD2D##bits##Async(void *to, size_t pitch, uint##bits##_t value, size_t count,      \
                                  size_t rows, Stream *stream) {                                   \
    ENTER(true);                                                                                   \
    return fill(to, pitch, &value, sizeof value, count, rows, stream);                             \
  }
FILLS(8)
FILLS(16)
FILLS(32)
