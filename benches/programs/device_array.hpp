// Device memory for the SYCL benchmarks.
#pragma once

#include <sycl/sycl.hpp>

#include <vector>

template <class T> class device_array {
public:
  // Element `i` starts as `value(i)`.
  template <class Value>
  device_array(sycl::queue &queue, size_t count, Value value)
      : queue(queue), host(count), device(sycl::malloc_device<T>(count, queue)) {
    for (size_t i = 0; i < count; ++i)
      host[i] = static_cast<T>(value(i));
    queue.copy(host.data(), device, count).wait();
  }
  device_array(sycl::queue &queue, size_t count)
      : device_array(queue, count, [](size_t) { return T{}; }) {}
  device_array(const device_array &) = delete;
  device_array &operator=(const device_array &) = delete;
  ~device_array() { sycl::free(device, queue); }

  T *data() const { return device; }

  const std::vector<T> &read() {
    queue.copy(device, host.data(), host.size()).wait();
    return host;
  }

private:
  sycl::queue queue;
  std::vector<T> host;
  T *device;
};
