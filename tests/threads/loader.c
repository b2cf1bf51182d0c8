// Loads the scenarios, and with them the runtime, and runs the one that its argument names.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef MAX_THREADS
// Stands in for a limit on the number of threads, which the system does not hold root to.
static atomic_int threads;

typedef struct {
  void *(*body)(void *);
  void *argument;
} Start;

static void *run_counted(void *start) {
  const Start own = *(Start *)start;
  free(start);
  void *result = own.body(own.argument);
  --threads;
  return result;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*body)(void *),
                   void *argument) {
  if (++threads > MAX_THREADS) {
    --threads;
    return EAGAIN;
  }
  Start *start = malloc(sizeof(Start));
  *start = (Start){body, argument};
  __typeof__(pthread_create) *create = dlsym(RTLD_NEXT, "pthread_create");
  return create(thread, attributes, run_counted, start);
}
#endif

#ifdef SHOW_SPAWNS
// Says how many processors each new program inherits.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int posix_spawn(pid_t *child, const char *program, const posix_spawn_file_actions_t *actions,
                const posix_spawnattr_t *attributes, char *const arguments[],
                char *const environment[]) {
  cpu_set_t set;
  sched_getaffinity(0, sizeof set, &set);
  dprintf(1, "spawned on %d\n", CPU_COUNT(&set));
  __typeof__(posix_spawn) *spawn = dlsym(RTLD_NEXT, "posix_spawn");
  return spawn(child, program, actions, attributes, arguments, environment);
}
#endif

int main(int count, char **arguments) {
  void *scenarios = dlopen("./libscenarios.so", RTLD_NOW);
  if (scenarios == NULL || count != 2) {
    puts(scenarios == NULL ? dlerror() : "name one scenario");
    return 1;
  }
  return ((int (*)(const char *))dlsym(scenarios, "run_scenario"))(arguments[1]);
}
