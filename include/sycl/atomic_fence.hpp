// atomic_fence, and SYCL's memory scopes as the compiler numbers them.
#pragma once

#include <sycl/detail/device_builtins.hpp>
#include <sycl/memory_enums.hpp>

namespace sycl {
inline namespace _V1 {
namespace detail {

// Portable IR has no scope narrower than the work-group.
constexpr int builtin_scope(memory_scope scope) noexcept {
  if (scope == memory_scope::system)
    return __MEMORY_SCOPE_SYSTEM;
  return scope == memory_scope::device ? __MEMORY_SCOPE_DEVICE : __MEMORY_SCOPE_WRKGRP;
}

// The scope argument of one atomic builtin. Clang ignores that argument for portable IR's target,
// so a temporary of this class also tells the code generator, for as long as it lives.
class scope_argument {
public:
  explicit scope_argument(memory_scope scope) noexcept : scope_(builtin_scope(scope)) {
#ifdef OLSYCL_DEVICE_MEMORY_ATOMICS
    constexpr int own_memory = 256;
    announce(scope_ + own_memory);
#else
    announce(scope_);
#endif
  }
  ~scope_argument() { announce(__MEMORY_SCOPE_SYSTEM); }
  int value() const noexcept { return scope_; }

private:
  static void announce([[maybe_unused]] int scope) noexcept {
#if defined(__SYCL_DEVICE_ONLY__) && !defined(__OLSYCL_DPCPP_DEVICE)
    __olsycl_atomic_scope(scope);
#endif
  }

  int scope_;
};

} // namespace detail

inline void atomic_fence(memory_order order, memory_scope scope) {
  if (scope != memory_scope::work_item)
    __scoped_atomic_thread_fence(static_cast<int>(order), detail::scope_argument(scope).value());
}

} // namespace _V1
} // namespace sycl
