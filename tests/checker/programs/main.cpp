// Runs the case that its argument names.
#include "accesses.hpp"
#include "barriers.hpp"
#include "correct.hpp"
#include "host.hpp"
#include "races.hpp"
#include "unwritten.hpp"

#include <cstdio>

int main(int, char **arguments) {
  queue q;
  try {
    cases().at(arguments[1])(q);
  } catch (const sycl::exception &error) {
    std::puts(error.code() == sycl::errc::kernel ? "errc::kernel" : error.what());
  }
}
