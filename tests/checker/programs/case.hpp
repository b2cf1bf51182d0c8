// A case is a small program of its own. The comments after its name say what the checker must
// print, with `*` for any text. With debug information, its first report names the line marked
// HERE.
#pragma once

#include <sycl/sycl.hpp>

#include <map>
#include <string>

using sycl::id;
using sycl::nd_item;
using sycl::queue;

using Case = void (*)(queue &);

inline std::map<std::string, Case> &cases() {
  static std::map<std::string, Case> all;
  return all;
}

#define CASE(name)                                                                                 \
  struct name;                                                                                     \
  inline void run_##name(queue &);                                                                 \
  inline const bool has_##name = cases().emplace(#name, run_##name).second;                        \
  inline void run_##name(queue &q)

constexpr int N = 64;
const sycl::nd_range<1> one_group{N, N};

// Zeroed shared memory, which is freed at the end of its scope.
template <class T = int> struct Shared {
  explicit Shared(const queue &owner, std::size_t count = N)
      : data(sycl::malloc_shared<T>(count, owner)), context(owner.get_context()) {
    std::fill_n(data, count, T{});
  }
  Shared(const Shared &) = delete;
  Shared &operator=(const Shared &) = delete;
  ~Shared() { sycl::free(static_cast<void *>(data), context); }

  T *data;
  sycl::context context;
};

template <class T>
using Atomic = sycl::atomic_ref<T, sycl::memory_order::relaxed, sycl::memory_scope::device>;

// Runs `body(item, tile, out)` in groups of N, each with a `tile` of N.
template <class Name, class Body> void with_tile(queue &q, Body body, std::size_t groups = 1) {
  const Shared<> memory(q, N * groups);
  q.submit([&](sycl::handler &h) {
     const sycl::local_accessor<int> tile(N, h);
     h.parallel_for<Name>(sycl::nd_range<1>(N * groups, N),
                          [=, out = memory.data](nd_item<1> it) { body(it, tile, out); });
   }).wait();
}

#define TILE_KERNEL [](nd_item<1> it, const sycl::local_accessor<int> &tile, int *out)
