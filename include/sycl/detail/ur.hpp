// The internals of DPC++ with which libraries tie a vendor's handles to a context.
#pragma once

#include <sycl/context.hpp>

// Libraries use it only as a key.
using ur_context_handle_t = struct ur_context_handle_t_ *;
using pi_context_extended_deleter = void (*)(void *);

namespace sycl {
inline namespace _V1 {
namespace detail::pi {

// Calls `deleter` when the context is destroyed, which a default context never is.
inline void contextSetExtendedDeleter(const context &owner, pi_context_extended_deleter deleter,
                                      void *data) {
  const callback call([=](void *) { deleter(data); });
  olsycl_context_on_destruction(internals::of(owner).get(), call.get());
}

} // namespace detail::pi
} // namespace _V1
} // namespace sycl
