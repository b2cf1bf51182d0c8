/* Preloaded into the code generator, it counts compiles, and fails those that FAULT names. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef int Emit(void *, void *, int, char **, void **);

static int has(const char *fault) {
  const char *const named = getenv("FAULT");
  return named && strcmp(named, fault) == 0;
}

/* Adds a byte to the file `compiles` in the user's folder, and gives its length. */
static off_t count(void) {
  const char *const name = getenv("USER_FOLDER");
  const int folder = name ? open(name, O_PATH) : -1;
  const int log = openat(folder, "compiles", O_WRONLY | O_APPEND | O_CREAT, 0600);
  const off_t length = write(log, ".", 1) == 1 ? lseek(log, 0, SEEK_CUR) : 0;
  close(log);
  close(folder);
  return length;
}

/* Whether the user's folder has a file named `go`. */
static int may_go(void) {
  const char *const name = getenv("USER_FOLDER");
  const int folder = name ? open(name, O_PATH) : -1;
  const int found = faccessat(folder, "go", F_OK, 0) == 0;
  close(folder);
  return found;
}

int LLVMTargetMachineEmitToMemoryBuffer(void *machine, void *module, int kind, char **message,
                                        void **code) {
  const off_t number = count();
  if (has("killed-workers") || (has("killed-worker") && number == 1))
    (void)raise(SIGKILL);
  if (has("crashes") && number % 2 == 1)
    abort();
  while (has("endless-compiles"))
    pause();
  while (has("held-after-one") && number > 1 && !may_go())
    usleep(1000);
  Emit *emit = NULL;
  *(void **)&emit = dlsym(RTLD_NEXT, "LLVMTargetMachineEmitToMemoryBuffer");
  return emit(machine, module, kind, message, code);
}
