// The ready-made ways to choose a device. default_selector_v is in device.hpp.
#pragma once

#include <sycl/device.hpp>

namespace sycl {
inline namespace _V1 {

// Functions, so that all have one type and a program can choose between them with `?:`.
inline int cpu_selector_v(const device &candidate) { return candidate.is_cpu() ? 1 : -1; }

inline int gpu_selector_v(const device &candidate) {
  return detail::internals::of(candidate)->selected_as_gpu ? 1 : -1;
}

inline int accelerator_selector_v(const device &candidate) {
  return candidate.is_accelerator() ? 1 : -1;
}

namespace detail {

// Each mask has a bit for each aspect.
struct aspect_filter {
  std::uint64_t wanted = 0;
  std::uint64_t denied = 0;

  int operator()(const device &candidate) const {
    const std::uint64_t aspects = internals::of(candidate)->aspects;
    const bool suits = (aspects & wanted) == wanted && (aspects & denied) == 0;
    return suits ? default_selector_v(candidate) : -1;
  }
};

} // namespace detail

inline detail::aspect_filter aspect_selector(const std::vector<aspect> &wanted,
                                             const std::vector<aspect> &denied = {}) {
  detail::aspect_filter filter;
  for (const aspect each : wanted)
    filter.wanted |= detail::aspect_bit(each);
  for (const aspect each : denied)
    filter.denied |= detail::aspect_bit(each);
  return filter;
}

template <class... More> detail::aspect_filter aspect_selector(aspect first, More... more) {
  return {(detail::aspect_bit(first) | ... | detail::aspect_bit(more))};
}

template <aspect... Wanted> detail::aspect_filter aspect_selector() {
  return {(std::uint64_t{0} | ... | detail::aspect_bit(Wanted))};
}

// SYCL 1.2.1's selectors.
class device_selector {
public:
  device_selector() = default;
  device_selector(const device_selector &) = default;
  device_selector &operator=(const device_selector &) = default;
  virtual ~device_selector() = default;

  virtual int operator()(const device &candidate) const = 0;
  virtual device select_device() const { return device(*this); }
};

namespace detail {
template <int (&Score)(const device &)> struct selector_class : device_selector {
  int operator()(const device &candidate) const override { return Score(candidate); }
};
} // namespace detail

class default_selector : public detail::selector_class<default_selector_v> {};
class cpu_selector : public detail::selector_class<cpu_selector_v> {};
class gpu_selector : public detail::selector_class<gpu_selector_v> {};
class accelerator_selector : public detail::selector_class<accelerator_selector_v> {};
class host_selector : public cpu_selector {};

} // namespace _V1
} // namespace sycl
