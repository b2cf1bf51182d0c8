// atomic_fence, and SYCL's memory scopes as the compiler numbers them.
#pragma once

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

} // namespace detail

inline void atomic_fence(memory_order order, memory_scope scope) {
  if (scope != memory_scope::work_item)
    __scoped_atomic_thread_fence(static_cast<int>(order), detail::builtin_scope(scope));
}

} // namespace _V1
} // namespace sycl
