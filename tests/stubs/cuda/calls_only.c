/* The build that runs no code, for tests of calls and for HIP. Only three kernels do anything. */
#include "code.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int load_code(void **code, const char *image, Symbol *symbols, char *reason, size_t reason_size) {
  (void)code, (void)image, (void)symbols, (void)reason, (void)reason_size;
  return SUCCESS;
}

void unload_code(void *code) { (void)code; }

void delay_stream(bool was_idle) { (void)was_idle; }

static void run_fault(const Operation *launch, Stream *stream) {
  (void)launch;
  context_of(stream)->fault = ILLEGAL_ADDRESS;
}

static void run_wait(const Operation *launch, Stream *stream) {
  (void)stream;
  unlock();
  while (!__atomic_load_n((const int *)launch->source, __ATOMIC_ACQUIRE))
    usleep(100);
  lock();
}

/* The parameters of the runtime's own kernel. */
typedef struct {
  char *to;
  uint64_t words, pattern[2];
} Fill;

static void run_fill(const Operation *launch, Stream *stream) {
  (void)stream;
  const Fill *fill = launch->source;
  const Memory *memory = memory_at(fill->to);
  char *to = memory->contents + (fill->to - memory->address);
  for (uint64_t index = 0; index < fill->words; ++index)
    memcpy(to + 8 * index, &fill->pattern[index % 2], 8);
}

int launch_code(const Function *function, const Shape *shape, const void *arguments, size_t size,
                Stream *stream) {
  (void)shape;
  Operation launch = {0};
  if (strstr(function->name, "stub_fault")) {
    launch.run = run_fault;
  } else if (strstr(function->name, "stub_wait") && size >= sizeof launch.source) {
    launch.run = run_wait;
    memcpy((void *)&launch.source, arguments, sizeof launch.source);
  } else if (strstr(function->name, "olsycl_fill")) {
    launch.run = run_fill;
    launch.source = launch.owned = memcpy(malloc(size), arguments, size);
  }
  if (launch.run)
    enqueue(stream, launch);
  return SUCCESS;
}
