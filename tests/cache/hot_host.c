/* Takes commands on its input, one letter each, and launches the kernel of hot.cpp between them. */
#include <dlfcn.h>
#include <poll.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int count, char **words) {
  void *const library = count == 3 ? dlopen(words[1], RTLD_NOW) : NULL;
  bool (*launch)(unsigned, unsigned) = NULL;
  if (!library)
    return 2;
  *(void **)&launch = dlsym(library, "launch");
  const unsigned items = (unsigned)strtoul(words[2], NULL, 10);
  unsigned divisor = 7;
  for (;;) {
    if (launch && !launch(items, divisor) && !getenv("RUNS_NO_KERNELS"))
      return 3;
    struct pollfd input = {.fd = 0, .events = POLLIN};
    char command = 0;
    if (poll(&input, 1, 1) == 1 && read(0, &command, 1) != 1)
      return 0;
    if (command == 'd') {
      divisor = 9;
    } else if (command == 'u') {
      launch = NULL;
      dlclose(library);
    } else if (command == 'f') {
      int status = -1;
      if (fork() == 0)
        return 0;
      if (wait(&status) < 0 || status != 0)
        return 4;
    }
    if (command && write(1, &command, 1) != 1)
      return 5;
  }
}
