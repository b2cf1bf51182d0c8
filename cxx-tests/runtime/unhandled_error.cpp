// Without a handler, an asynchronous error is printed and ends the program.
// FAILS
// OUTPUT: there is no async_handler: from the task
#include <sycl/sycl.hpp>

int main() {
  sycl::queue q;
  q.submit(
      [](sycl::handler &h) { h.host_task([] { throw std::runtime_error("from the task"); }); });
  q.wait_and_throw();
}
