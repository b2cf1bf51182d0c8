/* Modules and launches. A launch is checked and logged before code.h gets it. */
#include "code.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  Object object;
  Symbol *symbols;
  void *code;
} Module;

Symbol *add_symbol(Symbol **symbols, const char *name, size_t length) {
  Symbol *symbol = calloc(1, sizeof *symbol);
  symbol->name = strndup(name, length);
  symbol->next = *symbols;
  return *symbols = symbol;
}

static void unload(Module *module) {
  while (module->symbols) {
    Symbol *symbol = module->symbols;
    module->symbols = symbol->next;
    if (symbol->memory)
      release(GLOBAL, symbol->memory);
    else
      forget(FUNCTION, symbol->function);
    free(symbol->function);
    free(symbol->name);
    free(symbol);
  }
  unload_code(module->code);
  forget(MODULE, module);
  free(module);
}

/* Each text ends in its zero. */
static void save_text(const char *image) {
  const char *path = getenv("STUB_CUDA_SAVE");
  FILE *file = path ? fopen(path, "ae") : NULL;
  if (file) {
    fwrite(image, 1, strlen(image) + 1, file);
    fclose(file);
  }
}

EXPORT cuModuleLoadDataEx(Module **out, const char *image, unsigned count, const int *options,
                          void **values) {
  enum { ERROR_LOG = 5, ERROR_LOG_SIZE = 6 };
  ENTER(true);
  Module *module = create(MODULE, sizeof *module);
  int status = read_image(image, &module->symbols);
  char reason[512] = "the stub cannot read this image";
  if (status == SUCCESS)
    status = load_code(&module->code, image, module->symbols, reason, sizeof reason);
  if (status == SUCCESS) {
    save_text(image);
    *out = module;
    return SUCCESS;
  }
  unload(module);
  if (count >= 2 && options[0] == ERROR_LOG && options[1] == ERROR_LOG_SIZE)
    snprintf(values[0], (size_t)values[1], "%s", reason);
  return status;
}

#define ENTER_OBJECT(kind, handle)                                                                 \
  ENTER(true);                                                                                     \
  if (!is_alive(kind, handle))                                                                     \
  return INVALID_HANDLE

EXPORT cuModuleUnload(Module *module) {
  ENTER_OBJECT(MODULE, module);
  drain_all();
  unload(module);
  return SUCCESS;
}

static const Symbol *find(const Module *module, const char *name) {
  const Symbol *symbol = module->symbols;
  while (symbol && strcmp(symbol->name, name) != 0)
    symbol = symbol->next;
  return symbol;
}

EXPORT cuModuleGetFunction(Function **function, const Module *module, const char *name) {
  ENTER_OBJECT(MODULE, module);
  const Symbol *symbol = find(module, name);
  if (!symbol || !symbol->function)
    return NOT_FOUND;
  *function = symbol->function;
  return SUCCESS;
}

EXPORT cuModuleGetGlobal_v2(void **address, size_t *size, const Module *module, const char *name) {
  ENTER_OBJECT(MODULE, module);
  const Symbol *symbol = find(module, name);
  if (!symbol || !symbol->memory)
    return NOT_FOUND;
  *address = symbol->memory->address;
  *size = symbol->memory->size;
  return SUCCESS;
}

enum { MAX_THREADS = 0, SHARED_BYTES = 1, LOCAL_BYTES = 3, MAX_DYNAMIC_SHARED_BYTES = 8 };

EXPORT cuFuncGetAttribute(int *value, int name, const Function *function) {
  ENTER_OBJECT(FUNCTION, function);
  *value = name == MAX_THREADS                ? MAX_BLOCK
           : name == SHARED_BYTES             ? function->shared_bytes
           : name == LOCAL_BYTES              ? function->local_bytes
           : name == MAX_DYNAMIC_SHARED_BYTES ? function->allowed_shared_bytes
                                              : 0;
  return SUCCESS;
}

EXPORT cuFuncSetAttribute(Function *function, int name, int value) {
  ENTER_OBJECT(FUNCTION, function);
  if (name != MAX_DYNAMIC_SHARED_BYTES || value < 0 ||
      value > MAX_SHARED_BYTES - function->shared_bytes)
    return INVALID_VALUE;
  function->allowed_shared_bytes = value;
  return SUCCESS;
}

EXPORT cuFuncGetParamInfo(const Function *function, size_t index, size_t *offset, size_t *size) {
  ENTER_OBJECT(FUNCTION, function);
  if (index >= function->param_count)
    return INVALID_VALUE;
  *offset = function->offsets[index];
  *size = function->sizes[index];
  return SUCCESS;
}

EXPORT cuOccupancyMaxPotentialBlockSize(int *grid, int *block, const Function *function,
                                        size_t (*shared_for)(int), size_t shared, int limit) {
  ENTER_OBJECT(FUNCTION, function);
  *grid = 200;
  *block = limit > 0 && limit < 768 ? limit : 768;
  if ((shared_for ? shared_for(*block) : shared) > (size_t)function->allowed_shared_bytes)
    *grid = *block = 0;
  return SUCCESS;
}

/* The buffer that `extra` names, if it is exactly as long as the kernel's parameters. */
static bool read_arguments(const Function *function, void **extra, const unsigned char **buffer,
                           size_t *size) {
  enum { BUFFER = 1, BUFFER_SIZE = 2 };
  for (; extra && *extra; extra += 2) {
    if ((uintptr_t)extra[0] == BUFFER)
      *buffer = extra[1];
    else if ((uintptr_t)extra[0] == BUFFER_SIZE)
      *size = *(const size_t *)extra[1];
  }
  size_t count = function->param_count;
  size_t wanted = count ? function->offsets[count - 1] + function->sizes[count - 1] : 0;
  if (*size != wanted)
    note("misuse: %s takes %zu bytes of arguments, not %zu\n", function->name, wanted, *size);
  return *size == wanted && (*buffer || wanted == 0);
}

EXPORT cuLaunchKernel(const Function *function, unsigned gx, unsigned gy, unsigned gz, unsigned bx,
                      unsigned by, unsigned bz, unsigned shared, Stream *stream, void **params,
                      void **extra) {
  ENTER_OBJECT(FUNCTION, function);
  if (check_stream(stream) != SUCCESS)
    return check_stream(stream);
  if (function->object.context != current || context_of(stream) != current)
    return INVALID_HANDLE;
  uint64_t threads = (uint64_t)bx * by * bz;
  const unsigned char *arguments = NULL;
  size_t size = 0;
  if (!gx || !gy || !gz || gx > INT32_MAX || gy > MAX_GRID_YZ || gz > MAX_GRID_YZ || !threads ||
      threads > MAX_BLOCK || bz > MAX_BLOCK_Z ||
      shared > (unsigned)function->allowed_shared_bytes || params ||
      !read_arguments(function, extra, &arguments, &size))
    return INVALID_VALUE;

  note("launch %s grid=%u,%u,%u block=%u,%u,%u shared=%u args=", function->name, gx, gy, gz, bx, by,
       bz, shared);
  for (size_t i = 0; i < size && is_logging(); ++i)
    note("%02x", arguments[i]);
  note("\n");

  return launch_code(function, &(Shape){{gx, gy, gz}, {bx, by, bz}, shared}, arguments, size,
                     stream);
}
