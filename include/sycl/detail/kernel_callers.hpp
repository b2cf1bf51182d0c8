// The device side of each kind of launch without reductions: a caller makes the work-item's
// argument and runs the user's kernel with it.
#pragma once

#include <sycl/detail/kernel_entry.hpp>
#include <sycl/exception.hpp>
#include <sycl/ext/oneapi/kernel_properties/properties.hpp>
#include <sycl/nd_item.hpp>
#include <sycl/specialization_constants.hpp>

namespace sycl {
inline namespace _V1 {
namespace detail {

// The shorter form is tried first, because trying the wrong one on `[](auto...)` is an error.
template <class Kernel, class... Args>
inline constexpr bool takes_kernel_handler = !std::is_invocable_v<const Kernel &, Args &...>;

template <class Kernel, class... Args> void run_kernel(const Kernel &kernel, Args &&...args) {
  if constexpr (has_properties<Kernel>)
    declare_attributes(typename kernel_properties<embedded_properties<Kernel>>::attributes());
  if constexpr (!takes_kernel_handler<Kernel, Args...>) {
    kernel(args...);
  } else if constexpr (!takes_kernel_handler<Kernel, Args..., kernel_handler>) {
    auto constants = internals::make<kernel_handler>();
    kernel(args..., constants);
  } else {
    static_assert(
        sizeof(Kernel) == 0,
        "this kernel cannot be called as its launch requires. It must be const (not "
        "mutable), and take: nothing for single_task, an id, item or integer for a range, "
        "an nd_item for an nd_range, or a group for parallel_for_work_group; then one "
        "`auto &` for each reduction; then, if it likes, a kernel_handler");
  }
}

// The user's kernel with an offset or a work-group size, which no builtin supplies.
template <class Kernel, class Extra> struct kernel_with {
  __OLSYCL_USER_KERNEL Kernel kernel;
  Extra extra;
};

// The user's kernel with the properties that its launch gave it.
template <class Kernel, class Properties> struct kernel_with_properties {
  template <class... Args, std::enable_if_t<!takes_kernel_handler<Kernel, Args...>, int> = 0>
  void operator()(Args &...args) const {
    detail::run_kernel(kernel, args...);
  }
  Properties get(ext::oneapi::experimental::properties_tag) const;

  __OLSYCL_USER_KERNEL Kernel kernel;
};

// Throws if the kernel's properties forbid work-groups of this size.
template <class Kernel, int Dimensions>
void check_group_size(const Kernel &, const range<Dimensions> &size) {
  if constexpr (has_properties<Kernel>)
    if (!kernel_properties<embedded_properties<Kernel>>::allows(size))
      throw_error(errc::nd_range, ("a work-group of " + std::to_string(size.size()) +
                                   " work-items is larger than the kernel's max_work_group_size or "
                                   "max_linear_work_group_size property allows")
                                      .c_str());
}
template <class Kernel, class Properties, int Dimensions>
void check_group_size(const kernel_with_properties<Kernel, Properties> &outer,
                      const range<Dimensions> &size) {
  detail::check_group_size<kernel_with_properties<Kernel, Properties>, Dimensions>(outer, size);
  detail::check_group_size(outer.kernel, size);
}

// A caller's `call` takes the user's kernel, or a `kernel_with` where the launch has an extra.
// `with_handler` is what `kernel_handle` asks of it.

template <class Kernel> struct task_caller {
  static constexpr bool with_handler = takes_kernel_handler<Kernel>;

  static void call(const Kernel &kernel) {
    this_item::mark_range_kernel();
    detail::run_kernel(kernel);
  }
};

template <class Kernel, int Dimensions> struct range_caller {
  static constexpr bool with_handler = takes_kernel_handler<Kernel, item<Dimensions>>;

  static void call(const Kernel &kernel, const id<Dimensions> &offset = {}) {
    this_item::mark_range_kernel();
    detail::run_kernel(
        kernel, internals::make<item<Dimensions>>(this_item::global_id<Dimensions>(),
                                                  this_item::global_size<Dimensions>(), offset));
  }
  static void call(const kernel_with<Kernel, id<Dimensions>> &object) {
    call(object.kernel, object.extra);
  }
};

template <class Kernel, int Dimensions> struct nd_range_caller {
  static constexpr bool with_handler = takes_kernel_handler<Kernel, nd_item<Dimensions>>;

  static void call(const Kernel &kernel,
                   const id<Dimensions> &offset = this_item::launch_offset<Dimensions>()) {
    detail::run_kernel(kernel, internals::make<nd_item<Dimensions>>(offset));
  }
  static void call(const kernel_with<Kernel, id<Dimensions>> &object) {
    this_item::set_launch_offset(object.extra);
    call(object.kernel, object.extra);
  }
};

template <class Kernel, int Dimensions> struct hierarchical_caller {
  static constexpr bool with_handler = takes_kernel_handler<Kernel, group<Dimensions>>;

  // Without a size the program sees groups of one, and the real ones only share logical ranges.
  static void call(const Kernel &kernel,
                   const range<Dimensions> &local_range = range<Dimensions>() + 1) {
    this_item::mark_hierarchical_kernel(__builtin_addressof(kernel));
    detail::run_kernel(kernel, internals::make<group<Dimensions>>(local_range));
  }
  // The size is the launch's own, which the optimiser knows more about than about `extra`.
  static void call(const kernel_with<Kernel, range<Dimensions>> &object) {
    call(object.kernel, this_item::local_size<Dimensions>());
  }
};

// The default kernel name, which stands for the kernel object's own type.
struct unnamed_kernel;

template <class Name, class Caller, class Object>
__OLSYCL_PER_FILE olsycl_kernel *find_kernel(const Object &object) {
  using name = std::conditional_t<std::is_same_v<Name, unnamed_kernel>, Object, Name>;
  return kernel_handle<name, Object, Caller, Caller::with_handler>(object);
}

} // namespace detail
} // namespace _V1
} // namespace sycl
