// sycl::vec. Its elements are a plain array: kernels are vectorised across work-items, for which
// scalar code is the best start, and the optimiser merges aligned loads and stores.
#pragma once

#include <sycl/detail/elementwise.hpp>
#include <sycl/detail/swizzle.hpp>
#include <sycl/detail/vec_members.hpp>

namespace sycl {
inline namespace _V1 {

struct elem {
#define __OLSYCL_LANE_INDEX(name, index) static constexpr int name = index;
  __OLSYCL_LANE_NAMES(__OLSYCL_LANE_INDEX)
#undef __OLSYCL_LANE_INDEX
};

template <typename DataT, int NumElements>
class vec : public detail::elementwise::operand<vec<DataT, NumElements>> {
  static_assert((NumElements >= 1 && NumElements <= 4) || NumElements == 8 || NumElements == 16,
                "a vec has 1, 2, 3, 4, 8 or 16 elements");

  static constexpr std::size_t stored = detail::stored_lanes(NumElements);
  static constexpr std::size_t alignment =
      sizeof(DataT) * stored < 64 ? sizeof(DataT) * stored : 64;

  alignas(alignment) DataT elements_[stored];

  template <int... I> constexpr auto view() { return detail::swizzled<vec, I...>(*this); }
  template <int... I> constexpr auto view() const {
    return detail::swizzled<const vec, I...>(*this);
  }

public:
  using value_type = DataT;

  vec() = default;

  template <typename T,
            std::enable_if_t<(NumElements > 1) && std::is_convertible_v<const T &, DataT>, int> = 0>
  constexpr explicit vec(const T &value) : elements_{} {
    *this = value;
  }

  template <typename... Parts, detail::if_fills_t<vec, Parts...> = 0>
  constexpr vec(const Parts &...parts) : elements_{} {
    DataT *out = elements_;
    ((out = detail::append(out, parts)), ...);
  }

  template <typename T, std::enable_if_t<std::is_convertible_v<const T &, DataT>, int> = 0>
  constexpr vec &operator=(const T &value) {
    const auto element = static_cast<DataT>(value);
    for (int i = 0; i < NumElements; ++i)
      elements_[i] = element;
    return *this;
  }

  constexpr DataT &operator[](int index) { return elements_[index]; }
  constexpr const DataT &operator[](int index) const { return elements_[index]; }

  constexpr void load(std::size_t offset, const DataT *from) {
    for (int i = 0; i < NumElements; ++i)
      elements_[i] = from[offset * NumElements + i];
  }
  template <access::address_space Space, access::decorated Decorated>
  constexpr void load(std::size_t offset, multi_ptr<const DataT, Space, Decorated> from) {
    load(offset, from.get());
  }
  // SYCL 1.2.1's form, whose calls name the space.
  template <access::address_space Space, access::decorated Decorated>
  constexpr void load(std::size_t offset, multi_ptr<DataT, Space, Decorated> from) {
    load(offset, from.get());
  }

  __OLSYCL_VEC_MEMBERS(NumElements)
};

template <typename T, typename... U, typename = std::enable_if_t<(std::is_same_v<T, U> && ...)>>
vec(T, U...) -> vec<T, sizeof...(U) + 1>;

} // namespace _V1
} // namespace sycl
