// The identities of a program's kernels.
#pragma once

#include <sycl/detail/callback.hpp>
#include <sycl/detail/kernel_entry.hpp>
#include <sycl/device.hpp>

namespace sycl {
inline namespace _V1 {

class kernel_id {
public:
  const char *get_name() const noexcept { return olsycl_kernel_id_name(impl_.get()); }

  __OLSYCL_REFERENCE_SEMANTICS(kernel_id, impl_.get())

  kernel_id(detail::internals, detail::shared impl) : impl_(std::move(impl)) {}
  detail::shared impl_;
};

template <class KernelName> __OLSYCL_PER_FILE kernel_id get_kernel_id() {
  detail::shared found;
  detail::check(olsycl_kernel_id_find(detail::object_image<KernelName>::address,
                                      detail::kernel_entry_name<KernelName>, found.out()));
  return detail::internals::make<kernel_id>(std::move(found));
}

inline std::vector<kernel_id> get_kernel_ids() {
  std::vector<kernel_id> found;
  const detail::callback collect([&found](void *id) {
    found.push_back(detail::internals::make<kernel_id>(
        detail::shared::retain(static_cast<olsycl_object *>(id))));
  });
  detail::check(olsycl_kernel_ids(collect.get()));
  return found;
}

namespace detail {
inline bool runs_on(const kernel_id &id, const device &where) {
  return olsycl_kernel_id_runs_on(internals::of(id).get(), internals::of(where)) != 0;
}
} // namespace detail

inline bool is_compatible(const std::vector<kernel_id> &ids, const device &where) {
  for (const kernel_id &id : ids)
    if (!detail::runs_on(id, where))
      return false;
  return true;
}

template <class KernelName> __OLSYCL_PER_FILE bool is_compatible(const device &where) {
  return detail::runs_on(get_kernel_id<KernelName>(), where);
}

} // namespace _V1
} // namespace sycl

template <> struct std::hash<sycl::kernel_id> : sycl::detail::identity_hash {};
