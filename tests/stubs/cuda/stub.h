/* A stand-in for NVIDIA's driver, for tests. It checks calls, moves memory and may run PTX.
 * docs/internals/simulator.md lists its settings. One lock guards everything. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define EXPORT __attribute__((visibility("default"))) int
#define ALIAS(name, target)                                                                        \
  __attribute__((visibility("default"), alias(#target))) __typeof__(target) name

enum {
  SUCCESS = 0,
  INVALID_VALUE = 1,
  OUT_OF_MEMORY = 2,
  NOT_INITIALIZED = 3,
  DEINITIALIZED = 4,
  NO_DEVICE = 100,
  INVALID_DEVICE = 101,
  INVALID_IMAGE = 200,
  INVALID_CONTEXT = 201,
  NO_BINARY_FOR_GPU = 209,
  INVALID_PTX = 218,
  INVALID_HANDLE = 400,
  NOT_FOUND = 500,
  NOT_READY = 600,
  ILLEGAL_ADDRESS = 700,
  ALREADY_REGISTERED = 712,
  NOT_REGISTERED = 713,
  UNKNOWN = 999,
};

enum {
  MAX_DEVICES = 8,
  SM = 90,
  MAX_BLOCK = 1024,
  MAX_BLOCK_Z = 64,
  MAX_GRID_YZ = 65535,
  MULTIPROCESSORS = 100,
  DEFAULT_STACK_BYTES = 1 << 10,
  MAX_STACK_BYTES = 512 << 10,
  DEFAULT_SHARED_BYTES = 48 << 10,
  MAX_SHARED_BYTES = 227 << 10,
};
#define MEMORY_BYTES ((size_t)16 << 30)

typedef struct {
  /* After a kernel's fault, every call in the context gives this. */
  int fault;
  int retained;
  /* A thread's stack, if it has been set. */
  size_t stack_bytes;
  /* The contexts whose device memory its kernels may use. */
  const void *peers[MAX_DEVICES];
} Context;

typedef enum { MEMORY, PIN, STREAM, EVENT, MODULE, FUNCTION, GLOBAL, GRAPH, KINDS } Kind;

/* The start of everything that a handle or an address stands for. */
typedef struct Object {
  struct Object *next;
  Context *context;
} Object;

typedef struct {
  Object object;
  /* Where the program finds it. The host cannot touch device memory there. */
  char *address;
  char *contents;
  size_t size;
  bool on_device;
  bool managed;
} Memory;

typedef struct Stream Stream;

/* A piece of a stream's work. Whoever queues it fills in what `run` reads. */
typedef struct Operation {
  struct Operation *next;
  void (*run)(const struct Operation *, Stream *);
  void *pointer;
  const void *source;
  void (*callback)(void *);
  uint64_t count, width, pitch, source_pitch, rows;
  /* Freed when the operation has run. */
  void *owned;
} Operation;

/* state.c */
extern Object *objects[KINDS];
extern __thread Context *current;
extern int device_count;
extern bool initialised;
void shut_down(void);
int enter(const char *call, bool needs_context);
void leave(const int *status);
void unlock(void);
void lock(void);
void await_change(void);
void announce_change(void);
void note(const char *format, ...) __attribute__((format(printf, 1, 2)));
bool is_logging(void);
void *create(Kind kind, size_t size);
bool is_alive(Kind kind, const void *handle);
void forget(Kind kind, const void *handle);

/* Begins an entry point: takes the lock until it returns, logs it, and fails it if asked to. */
#define ENTER(needs_context)                                                                       \
  __attribute__((cleanup(leave))) const int entered = enter(__func__, needs_context);              \
  if (entered != SUCCESS)                                                                          \
  return entered

/* memory.c */
Memory *reserve(Kind kind, size_t size, bool on_device);
void release(Kind kind, Memory *memory);
Memory *memory_at(const void *address);
int copy_rows(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t size,
              size_t rows, Stream *stream);

/* graphs.c */
typedef struct Graph Graph;
void add_node(Graph *graph, Operation operation);

/* streams.c */
Graph **capture_of(Stream *stream);
int check_stream(const Stream *stream);
Context *context_of(const Stream *stream);
void enqueue(Stream *stream, Operation operation);
/* How many operations it has been given. */
uint64_t position_of(const Stream *stream);
/* Holds `stream` until `other` has done that many. */
void follow(Stream *stream, const Stream *other, uint64_t position);
/* A stream of the driver's own, in the same context. */
Stream *stream_beside(const Stream *stream);
void drain(const Stream *stream);
void drain_all(void);
