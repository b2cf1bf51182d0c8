// Kernel bundles: sets of kernels that are compiled ahead of their launch.
#pragma once

#include <sycl/detail/bundle_contents.hpp>
#include <sycl/specialization_constants.hpp>

namespace sycl {
inline namespace _V1 {

template <bundle_state State> class device_image {
public:
  bool has_kernel(const kernel_id &id) const noexcept { return id == id_; }
  bool has_kernel(const kernel_id &id, const device &where) const noexcept {
    return has_kernel(id) && detail::runs_on(id, where);
  }

  __OLSYCL_REFERENCE_SEMANTICS(device_image, detail::internals::identity(id_))

  device_image(detail::internals, kernel_id id) : id_(std::move(id)) {}
  kernel_id id_;
};

class kernel {
public:
  backend get_backend() const noexcept { return owner_.get_backend(); }
  context get_context() const { return owner_; }

  template <bundle_state State = bundle_state::executable>
  kernel_bundle<State> get_kernel_bundle() const {
    return *static_cast<const kernel_bundle<State> *>(bundle_.get());
  }

  template <class Param> typename Param::return_type get_info() const {
    return Param::query(this, detail::internals::of(id_).get());
  }

  template <class Param> typename Param::return_type get_info(const device &where) const {
    if (!detail::runs_on(id_, where))
      detail::throw_error(errc::invalid, "kernel::get_info: the device cannot run this kernel");
    olsycl_kernel_info built;
    detail::check(olsycl_kernel_id_build(detail::internals::of(id_).get(),
                                         detail::internals::of(where), &built));
    if (const std::size_t required = detail::from_x_first<3>(built.required_group_size).size())
      built.max_group_size = required;
    return Param::query(&built, built);
  }
  __OLSYCL_NO_BACKEND_INFO

  friend bool operator==(const kernel &a, const kernel &b) {
    return a.id_ == b.id_ && a.owner_ == b.owner_;
  }
  friend bool operator!=(const kernel &a, const kernel &b) { return !(a == b); }

private:
  friend detail::internals;
  friend handler;

  template <class Bundle>
  kernel(detail::internals, const kernel_id &id, const Bundle &bundle)
      : id_(id), owner_(bundle.get_context()), bundle_(std::make_shared<Bundle>(bundle)) {}
  std::size_t identity() const { return detail::internals::identity(id_); }

  kernel_id id_;
  context owner_;
  // Untyped, so that only programs which use bundles compile them.
  std::shared_ptr<const void> bundle_;
};

template <bundle_state State> class kernel_bundle {
  struct contents : detail::bundle_contents<State> {
    std::vector<device_image<State>> images;
  };

public:
  using device_image_iterator = const device_image<State> *;

  bool empty() const noexcept { return impl_->ids.empty(); }
  backend get_backend() const noexcept { return impl_->owner.get_backend(); }
  context get_context() const noexcept { return impl_->owner; }
  std::vector<device> get_devices() const noexcept { return impl_->devices; }
  std::vector<kernel_id> get_kernel_ids() const { return impl_->ids; }
  device_image_iterator begin() const { return impl_->images.data(); }
  device_image_iterator end() const { return begin() + impl_->images.size(); }

  bool has_kernel(const kernel_id &id) const noexcept { return detail::contains(impl_->ids, id); }
  bool has_kernel(const kernel_id &id, const device &where) const noexcept {
    return has_kernel(id) && detail::runs_on(id, where);
  }
  template <class KernelName> __OLSYCL_PER_FILE bool has_kernel() const noexcept {
    return has_kernel(get_kernel_id<KernelName>());
  }
  template <class KernelName>
  __OLSYCL_PER_FILE bool has_kernel(const device &where) const noexcept {
    return has_kernel(get_kernel_id<KernelName>(), where);
  }

  kernel get_kernel(const kernel_id &id) const {
    static_assert(State == bundle_state::executable, "only an executable bundle has kernels");
    if (!has_kernel(id))
      detail::throw_error(errc::invalid, "get_kernel: the bundle does not hold this kernel");
    return detail::internals::make<kernel>(id, *this);
  }
  template <class KernelName> __OLSYCL_PER_FILE kernel get_kernel() const {
    return get_kernel(get_kernel_id<KernelName>());
  }

  bool contains_specialization_constants() const noexcept { return impl_->reads(nullptr); }
  bool native_specialization_constant() const noexcept { return false; }

  template <auto &Id> bool has_specialization_constant() const noexcept {
    return impl_->reads(detail::get_spec_constant_symbolic_ID<Id>());
  }

  template <auto &Id> void set_specialization_constant(detail::spec_constant_type<Id> value) {
    static_assert(State == bundle_state::input, "only an input bundle's constants can be set");
    impl_->set({detail::get_spec_constant_symbolic_ID<Id>(),
                std::string(reinterpret_cast<const char *>(&value), sizeof value)});
  }

  template <auto &Id> detail::spec_constant_type<Id> get_specialization_constant() const {
    detail::spec_constant_type<Id> value = detail::internals::of(Id);
    if (const auto *found = impl_->find(detail::get_spec_constant_symbolic_ID<Id>()))
      found->second.copy(reinterpret_cast<char *>(&value), sizeof value);
    return value;
  }

  friend bool operator==(const kernel_bundle &a, const kernel_bundle &b) {
    return a.impl_->owner == b.impl_->owner &&
           detail::same_set(a.impl_->devices, b.impl_->devices) &&
           detail::same_set(a.impl_->ids, b.impl_->ids);
  }
  friend bool operator!=(const kernel_bundle &a, const kernel_bundle &b) { return !(a == b); }

private:
  friend detail::internals;

  kernel_bundle(detail::internals, detail::bundle_contents<State> &&made)
      : impl_(std::make_shared<contents>(contents{std::move(made), {}})) {
    for (const kernel_id &id : impl_->ids)
      impl_->images.push_back(detail::internals::make<device_image<State>>(id));
  }
  std::size_t identity() const {
    return detail::internals::identity(impl_->owner) + impl_->ids.size();
  }

  std::shared_ptr<contents> impl_;
};

namespace detail {

template <bundle_state State> kernel_bundle<State> bundle_of(bundle_contents<State> &contents) {
  return internals::make<kernel_bundle<State>>(std::move(contents));
}

// The union of `sources` in another state, for the `chosen` of their devices.
template <bundle_state To, bundle_state From>
kernel_bundle<To> translate(const std::vector<kernel_bundle<From>> &sources,
                            const std::vector<device> &chosen) {
  if (sources.empty())
    throw_error(errc::invalid, "there are no kernel bundles to combine");
  std::vector<device> allowed;
  for (const auto &source : sources)
    add_missing(allowed, source.get_devices());
  for (const device &each : chosen)
    if (!contains(allowed, each))
      throw_error(
          errc::invalid,
          "a kernel bundle's devices must be among those of the bundles that it is made from");
  bundle_contents<To> contents(sources.front().get_context(), chosen);
  for (const auto &source : sources)
    contents.template add<From>(*internals::of(source));
  return bundle_of(contents);
}

template <class Selector, bundle_state State>
using if_image_selector =
    std::enable_if_t<std::is_invocable_v<Selector &, const device_image<State> &>, int>;

template <bundle_state State, bundle_state Wanted>
using if_state = std::enable_if_t<State == Wanted, int>;

} // namespace detail

// ---- Obtaining a bundle

template <bundle_state State, class Selector, detail::if_image_selector<Selector, State> = 0>
kernel_bundle<State> get_kernel_bundle(const context &owner, const std::vector<device> &devices,
                                       Selector selector) {
  detail::bundle_contents<State> contents(owner, devices);
  for (const kernel_id &id : get_kernel_ids()) {
    const auto image = detail::internals::make<device_image<State>>(id);
    if (contents.suits(id) && selector(image))
      contents.add(id);
  }
  return detail::bundle_of(contents);
}

template <bundle_state State>
kernel_bundle<State> get_kernel_bundle(const context &owner, const std::vector<device> &devices,
                                       const std::vector<kernel_id> &ids) {
  detail::bundle_contents<State> contents(owner, devices);
  for (const kernel_id &id : ids) {
    if (!contents.suits(id))
      detail::throw_error(errc::invalid, "get_kernel_bundle: a kernel runs on none of the devices");
    contents.add(id);
  }
  return detail::bundle_of(contents);
}

template <bundle_state State>
kernel_bundle<State> get_kernel_bundle(const context &owner, const std::vector<device> &devices) {
  return get_kernel_bundle<State>(owner, devices, [](const device_image<State> &) { return true; });
}

template <bundle_state State, class Selector, detail::if_image_selector<Selector, State> = 0>
kernel_bundle<State> get_kernel_bundle(const context &owner, Selector selector) {
  return get_kernel_bundle<State>(owner, owner.get_devices(), selector);
}

template <bundle_state State>
bool has_kernel_bundle(const context &owner, const std::vector<device> &devices,
                       const std::vector<kernel_id> &ids) {
  const detail::bundle_contents<State> contents(owner, devices);
  return std::all_of(ids.begin(), ids.end(), [&](const auto &id) { return contents.suits(id); });
}

template <bundle_state State>
bool has_kernel_bundle(const context &owner, const std::vector<device> &devices) {
  const detail::bundle_contents<State> contents(owner, devices);
  const auto ids = get_kernel_ids();
  return std::any_of(ids.begin(), ids.end(), [&](const auto &id) { return contents.suits(id); });
}

// The forms that take the context's devices, or one kernel's name.
#define __OLSYCL_BUNDLE_SHORTHANDS(Result, name)                                                   \
  template <bundle_state State> Result name(const context &owner) {                                \
    return name<State>(owner, owner.get_devices());                                                \
  }                                                                                                \
  template <bundle_state State>                                                                    \
  Result name(const context &owner, const std::vector<kernel_id> &ids) {                           \
    return name<State>(owner, owner.get_devices(), ids);                                           \
  }                                                                                                \
  template <class KernelName, bundle_state State>                                                  \
  __OLSYCL_PER_FILE Result name(const context &owner, const std::vector<device> &devices) {        \
    return name<State>(owner, devices, std::vector{get_kernel_id<KernelName>()});                  \
  }                                                                                                \
  template <class KernelName, bundle_state State>                                                  \
  __OLSYCL_PER_FILE Result name(const context &owner) {                                            \
    return name<KernelName, State>(owner, owner.get_devices());                                    \
  }

__OLSYCL_BUNDLE_SHORTHANDS(kernel_bundle<State>, get_kernel_bundle)
__OLSYCL_BUNDLE_SHORTHANDS(bool, has_kernel_bundle)

#undef __OLSYCL_BUNDLE_SHORTHANDS

// ---- Joining, compiling and linking. The default template arguments let a braced list through.

template <bundle_state State>
kernel_bundle<State> join(const std::vector<kernel_bundle<State>> &bundles) {
  // No bundles have no context, so the empty result has the default device's.
  if (bundles.empty())
    return get_kernel_bundle<State>(context(), std::vector<kernel_id>());
  std::vector<device> devices;
  for (const auto &each : bundles) {
    if (!devices.empty() && !detail::same_set(devices, each.get_devices()))
      detail::throw_error(errc::invalid, "join: the bundles must have the same devices");
    devices = each.get_devices();
  }
  return detail::translate<State>(bundles, devices);
}

template <bundle_state State = bundle_state::object,
          detail::if_state<State, bundle_state::object> = 0>
auto link(const std::vector<kernel_bundle<State>> &bundles, const std::vector<device> &devices,
          const property_list & = {}) {
  return detail::translate<bundle_state::executable>(bundles, devices);
}

// Links for the devices that all the bundles have.
template <bundle_state State = bundle_state::object,
          detail::if_state<State, bundle_state::object> = 0>
auto link(const std::vector<kernel_bundle<State>> &bundles, const property_list & = {}) {
  std::vector<device> common;
  for (const auto &each : bundles)
    for (const device &candidate : each.get_devices())
      if (std::all_of(bundles.begin(), bundles.end(), [&](const auto &other) {
            return detail::contains(other.get_devices(), candidate);
          }))
        common.push_back(candidate);
  return link(bundles, common);
}

#define __OLSYCL_BUNDLE_STEP(name, from, to)                                                       \
  template <bundle_state State, detail::if_state<State, bundle_state::from> = 0>                   \
  auto name(const kernel_bundle<State> &bundle, const std::vector<device> &devices,                \
            const property_list & = {}) {                                                          \
    return detail::translate<bundle_state::to>(std::vector{bundle}, devices);                      \
  }                                                                                                \
  template <bundle_state State, detail::if_state<State, bundle_state::from> = 0>                   \
  auto name(const kernel_bundle<State> &bundle, const property_list & = {}) {                      \
    return name(bundle, bundle.get_devices());                                                     \
  }

__OLSYCL_BUNDLE_STEP(compile, input, object)
__OLSYCL_BUNDLE_STEP(link, object, executable)
__OLSYCL_BUNDLE_STEP(build, input, executable)

#undef __OLSYCL_BUNDLE_STEP

} // namespace _V1
} // namespace sycl

template <> struct std::hash<sycl::kernel> : sycl::detail::identity_hash {};
template <sycl::bundle_state State>
struct std::hash<sycl::kernel_bundle<State>> : sycl::detail::identity_hash {};
template <sycl::bundle_state State>
struct std::hash<sycl::device_image<State>> : sycl::detail::identity_hash {};
