// Ten kernels, in a program that minds its children, signals and descriptors.
#include <sycl/sycl.hpp>

#include <csignal>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace {

volatile std::sig_atomic_t children_ended = 0;

template <int Number> struct adder {
  int *sum;
  void operator()() const { *sum += Number == 3 ? EDITED : Number; }
};

template <int... Numbers> void add(sycl::queue &q, int *sum) {
  (q.single_task(adder<Numbers>{sum}).wait(), ...);
}

void require(bool holds, const char *what) {
  if (!holds) {
    std::printf("%s\n", what);
    std::exit(1);
  }
}

} // namespace

int main(int count, char **arguments) {
  const std::string mode = count > 1 ? arguments[1] : "";
  int ends[2];
  require(pipe(ends) == 0 && setpgid(0, 0) == 0, "no pipe or no group");
  (void)std::signal(SIGCHLD, [](int) { children_ended = 1; });
  (void)std::signal(SIGINT, [](int) {});

  sycl::queue q(sycl::cpu_selector_v);
  int *const sum = sycl::malloc_shared<int>(1, q);
  *sum = 0;
  add<0, 1, 2>(q, sum);
  require(wait(nullptr) == -1 && errno == ECHILD, "the program has a child");
  require(!children_ended, "the program got SIGCHLD");
  char byte = 0;
  require(close(ends[1]) == 0 && read(ends[0], &byte, 1) == 0, "the pipe has another writer");
  require(kill(0, SIGINT) == 0, "no signal was sent");
  add<3, 4, 5>(q, sum);

  if (mode == "daemon") {
    closefrom(3);
    for (int spare = 0; spare < 16; ++spare)
      open("reused", O_WRONLY | O_CREAT, 0600);
  }
  add<6, 7, 8, 9>(q, sum);
  if (mode == "daemon")
    for (int file = 3; file < 3 + 16; ++file)
      require(lseek(file, 0, SEEK_END) == 0, "a descriptor was written or closed");
  if (mode == "fork" && fork() == 0) {
    // It holds the parent's descriptors until the test closes its input.
    close(STDOUT_FILENO);
    _exit(read(STDIN_FILENO, &byte, 1) != 0);
  }
  std::printf("%d\n", *sum);
}
