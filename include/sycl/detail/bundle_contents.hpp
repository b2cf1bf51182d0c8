// What a kernel bundle holds, and the steps that make one. Each kernel is a device image of its
// own, which is compiled when a bundle that holds it becomes executable.
#pragma once

#include <sycl/context.hpp>
#include <sycl/kernel_id.hpp>

#include <algorithm>
#include <memory>

namespace sycl {
inline namespace _V1 {
namespace detail {

template <class T> bool contains(const std::vector<T> &all, const T &wanted) {
  return std::find(all.begin(), all.end(), wanted) != all.end();
}

template <class T> bool same_set(const std::vector<T> &a, const std::vector<T> &b) {
  return std::is_permutation(a.begin(), a.end(), b.begin(), b.end());
}

template <class T> void add_missing(std::vector<T> &to, const std::vector<T> &more) {
  for (const T &each : more)
    if (!contains(to, each))
      to.push_back(each);
}

// Whether `part` is one of `all`, or was divided from one.
inline bool is_within(const device &part, const std::vector<device> &all) {
  for (const olsycl_device *at = internals::of(part); at; at = at->parent)
    for (const device &each : all)
      if (internals::of(each) == at)
        return true;
  return false;
}

template <bundle_state State> struct bundle_contents {
  // A specialization constant's symbolic ID and bytes.
  using constant = std::pair<std::string, std::string>;

  bundle_contents(const context &of, const std::vector<device> &chosen) : owner(of) {
    if (chosen.empty())
      throw_error(errc::invalid, "a kernel bundle needs at least one device");
    for (const device &each : chosen)
      if (!is_within(each, of.get_devices()))
        throw_error(errc::invalid, "a kernel bundle's devices must belong to its context");
    add_missing(devices, chosen);
  }

  bool suits(const kernel_id &id) const {
    return std::any_of(devices.begin(), devices.end(),
                       [&id](const device &each) { return runs_on(id, each); });
  }

  // Adds the kernel if any device can run it.
  void add(const kernel_id &id) {
    if (!suits(id) || contains(ids, id))
      return;
    for (const device &each : devices) {
      olsycl_kernel_info built;
      if (State == bundle_state::executable && runs_on(id, each))
        check(olsycl_kernel_id_build(internals::of(id).get(), internals::of(each), &built));
    }
    ids.push_back(id);
  }

  template <bundle_state From> void add(const bundle_contents<From> &other) {
    if (other.owner != owner)
      throw_error(errc::invalid, "kernel bundles of different contexts cannot be combined");
    for (const kernel_id &id : other.ids)
      add(id);
    for (const constant &each : other.constants)
      set(each);
  }

  const constant *find(const std::string &id) const {
    const auto found = std::find_if(constants.begin(), constants.end(),
                                    [&id](const constant &each) { return each.first == id; });
    return found == constants.end() ? nullptr : &*found;
  }

  void set(const constant &value) {
    if (const constant *old = find(value.first))
      constants.erase(constants.begin() + (old - constants.data()));
    constants.push_back(value);
  }

  // With a null `constant_id`, whether it reads any.
  bool reads(const char *constant_id) const {
    return std::any_of(ids.begin(), ids.end(), [constant_id](const kernel_id &id) {
      return olsycl_kernel_id_reads(internals::of(id).get(), constant_id) != 0;
    });
  }

  void bind(olsycl_command *command) const {
    std::vector<olsycl_constant> values;
    values.reserve(constants.size());
    for (const auto &[id, bytes] : constants)
      values.push_back({id.c_str(), bytes.data(), bytes.size()});
    // A kernel_id is only its pointer.
    check(olsycl_command_use_bundle(command, internals::of(owner).get(),
                                    reinterpret_cast<olsycl_object *const *>(ids.data()),
                                    ids.size(), values.data(), values.size()));
  }

  context owner;
  std::vector<device> devices;
  std::vector<kernel_id> ids;
  std::vector<constant> constants;
};

} // namespace detail
} // namespace _V1
} // namespace sycl
