// Devices and their platforms.
#pragma once

#include <sycl/backend.hpp>
#include <sycl/detail/callback.hpp>
#include <sycl/ext/intel/info/device.hpp>
#include <sycl/ext/oneapi/experimental/device_architecture.hpp>
#include <sycl/info.hpp>

namespace sycl {
inline namespace _V1 {
namespace detail {

template <class Selector>
using if_selector = std::enable_if_t<std::is_invocable_r_v<int, Selector &, const device &>, int>;

inline olsycl_device_list all_devices() {
  olsycl_device_list list{};
  check(olsycl_devices(&list));
  return list;
}

} // namespace detail

namespace ext::oneapi {
enum class peer_access { access_supported, atomics_supported };
}

inline int default_selector_v(const device &candidate);

class device {
public:
  device() : device(default_selector_v) {}

  template <class Selector, detail::if_selector<Selector> = 0>
  explicit device(const Selector &selector) : impl_(nullptr) {
    const olsycl_device_list list = detail::all_devices();
    int best = -1;
    // One whose call operator is not const is copied.
    constexpr bool is_const = std::is_invocable_v<const Selector &, const device &>;
    std::conditional_t<is_const, const Selector &, Selector> rate = selector;
    for (std::size_t i = 0; i != list.count; ++i) {
      const device candidate(detail::internals{}, list.devices[i]);
      const int score = std::invoke(rate, candidate);
      if (score > best) {
        best = score;
        impl_ = candidate.impl_;
      }
    }
    if (!impl_)
      detail::check(olsycl_no_device_selected());
  }

  backend get_backend() const noexcept { return static_cast<backend>(impl_->backend); }
  bool is_cpu() const { return has(aspect::cpu); }
  bool is_gpu() const { return has(aspect::gpu); }
  bool is_accelerator() const { return has(aspect::accelerator); }
  bool is_host() const { return false; }
  platform get_platform() const;

  template <class Param> typename Param::return_type get_info() const {
    return Param::query(this, *impl_);
  }
  __OLSYCL_NO_BACKEND_INFO

  bool has(aspect wanted) const { return (impl_->aspects & detail::aspect_bit(wanted)) != 0; }
  bool has_extension(const std::string &) const { return false; }

  bool ext_oneapi_architecture_is(ext::oneapi::experimental::architecture which) const {
    return impl_->architecture == static_cast<std::uint64_t>(which);
  }
  bool ext_oneapi_architecture_is(ext::oneapi::experimental::arch_category which) const {
    return impl_->architecture >> 32 == static_cast<std::uint64_t>(which);
  }

  bool ext_oneapi_can_access_peer(const device &peer, ext::oneapi::peer_access how = {}) const {
    int answer = 0;
    detail::check(olsycl_device_can_access_peer(impl_, peer.impl_, static_cast<int>(how), &answer));
    return answer != 0;
  }
  void ext_oneapi_enable_peer_access(const device &peer) const {
    detail::check(olsycl_device_set_peer_access(impl_, peer.impl_, 1));
  }
  void ext_oneapi_disable_peer_access(const device &peer) const {
    detail::check(olsycl_device_set_peer_access(impl_, peer.impl_, 0));
  }

  template <info::partition_property Property,
            std::enable_if_t<Property == info::partition_property::partition_equally, int> = 0>
  std::vector<device> create_sub_devices(std::size_t count) const {
    return divide<Property>({count});
  }
  template <info::partition_property Property,
            std::enable_if_t<Property == info::partition_property::partition_by_counts, int> = 0>
  std::vector<device> create_sub_devices(const std::vector<std::size_t> &counts) const {
    return divide<Property>(counts);
  }
  template <
      info::partition_property Property,
      std::enable_if_t<Property == info::partition_property::partition_by_affinity_domain, int> = 0>
  std::vector<device> create_sub_devices(info::partition_affinity_domain domain) const {
    return divide<Property>({static_cast<std::size_t>(domain)});
  }

  static std::vector<device> get_devices(info::device_type type = info::device_type::all) {
    const olsycl_device_list list = detail::all_devices();
    std::vector<device> found;
    for (std::size_t i = 0; i != list.count; ++i) {
      const device candidate(detail::internals{}, list.devices[i]);
      const bool is_platforms_first =
          i == 0 || list.devices[i - 1]->backend != list.devices[i]->backend;
      if (type == info::device_type::all ||
          type == candidate.get_info<info::device::device_type>() ||
          (type == info::device_type::automatic && is_platforms_first))
        found.push_back(candidate);
    }
    return found;
  }

  __OLSYCL_REFERENCE_SEMANTICS(device, impl_)

  device(detail::internals, const olsycl_device *impl) : impl_(impl) {}

  template <info::partition_property Property>
  std::vector<device> divide(const std::vector<std::size_t> &values) const {
    std::vector<device> parts;
    const detail::callback collect([&parts](void *part) {
      parts.push_back(detail::internals::make<device>(static_cast<const olsycl_device *>(part)));
    });
    detail::check(olsycl_device_divide(impl_, static_cast<std::uint64_t>(Property), values.data(),
                                       values.size(), collect.get()));
    return parts;
  }

  const olsycl_device *impl_;
};

inline int default_selector_v(const device &candidate) { return candidate.is_gpu() ? 2 : 1; }

class platform {
public:
  platform() : platform(default_selector_v) {}

  template <class Selector, detail::if_selector<Selector> = 0>
  explicit platform(const Selector &selector) : platform(device(selector).get_platform()) {}

  backend get_backend() const noexcept { return static_cast<backend>(impl_->backend); }
  bool is_host() const { return false; }

  std::vector<device> get_devices(info::device_type type = info::device_type::all) const {
    std::vector<device> found;
    for (const device &each : device::get_devices(type))
      if (each.get_backend() == get_backend())
        found.push_back(each);
    return found;
  }

  template <class Param> typename Param::return_type get_info() const {
    return Param::query(this, *impl_);
  }
  __OLSYCL_NO_BACKEND_INFO

  bool has(aspect wanted) const {
    for (const device &each : get_devices())
      if (!each.has(wanted))
        return false;
    return true;
  }
  bool has_extension(const std::string &) const { return false; }

  // context.hpp defines these.
  inline context khr_get_default_context() const;
  inline context ext_oneapi_get_default_context() const;

  // The devices of one platform are listed together.
  static std::vector<platform> get_platforms() {
    std::vector<platform> found;
    for (const device &each : device::get_devices())
      if (found.empty() || found.back() != each.get_platform())
        found.push_back(each.get_platform());
    return found;
  }

  __OLSYCL_REFERENCE_SEMANTICS(platform, impl_->backend)

  platform(detail::internals, const olsycl_device *member) : impl_(member) {}
  // Any of its devices.
  const olsycl_device *impl_;
};

inline platform device::get_platform() const { return get_info<info::device::platform>(); }

} // namespace _V1
} // namespace sycl

template <> struct std::hash<sycl::device> : sycl::detail::identity_hash {};
template <> struct std::hash<sycl::platform> : sycl::detail::identity_hash {};
