// Loads, calls and unloads each library that it is given, and never waits for their work.
#include "check.hpp"
#include <sycl/sycl.hpp>

#include <dlfcn.h>

int main(int count, char **paths) {
  sycl::queue q;
  int *const total = sycl::malloc_shared<int>(1, q);
  *total = 0;
  for (int i = 1; i < count; ++i) {
    void *const library = dlopen(paths[i], RTLD_NOW);
    CHECK(library && sycl::get_kernel_ids().size() == 1);
    reinterpret_cast<void (*)(sycl::queue &, int *)>(dlsym(library, "add"))(q, total);
    CHECK(dlclose(library) == 0 && !dlopen(paths[i], RTLD_NOW | RTLD_NOLOAD));
    CHECK(sycl::get_kernel_ids().empty());
  }
  std::printf("total %d\n", *total);
}
