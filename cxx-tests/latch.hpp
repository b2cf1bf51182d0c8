// Holds commands back until a test lets them go.
#pragma once

#include <sycl/sycl.hpp>

#include <future>

class latch {
public:
  // A host task that ends when the latch is opened.
  sycl::event block(sycl::queue &q) {
    return q.submit([&](sycl::handler &h) { h.host_task([opened = opened_] { opened.wait(); }); });
  }

  void open() { opening_.set_value(); }

private:
  std::promise<void> opening_;
  std::shared_future<void> opened_ = opening_.get_future();
};

inline bool is_complete(const sycl::event &e) {
  return e.get_info<sycl::info::event::command_execution_status>() ==
         sycl::info::event_command_status::complete;
}
