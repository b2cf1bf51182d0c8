// sycl::marray: an array of any length with element-wise operators.
#pragma once

#include <sycl/detail/elementwise.hpp>

namespace sycl {
inline namespace _V1 {

template <typename DataT, std::size_t NumElements>
class marray : public detail::elementwise::operand<marray<DataT, NumElements>> {
  static_assert(NumElements > 0, "an marray has at least one element");

  DataT elements_[NumElements]{};

public:
  using value_type = DataT;
  using reference = DataT &;
  using const_reference = const DataT &;
  using iterator = DataT *;
  using const_iterator = const DataT *;

  constexpr marray() = default;

  template <typename T,
            std::enable_if_t<(NumElements > 1) && std::is_convertible_v<const T &, DataT>, int> = 0>
  constexpr explicit marray(const T &value) {
    *this = value;
  }

  template <typename... Parts, detail::if_fills_t<marray, Parts...> = 0>
  constexpr marray(const Parts &...parts) {
    DataT *out = elements_;
    ((out = detail::append(out, parts)), ...);
  }

  template <typename T, std::enable_if_t<std::is_convertible_v<const T &, DataT>, int> = 0>
  constexpr marray &operator=(const T &value) {
    const auto repeated = static_cast<DataT>(value);
    for (DataT &element : elements_)
      element = repeated;
    return *this;
  }

  constexpr operator detail::single_t<DataT, NumElements>() const { return elements_[0]; }

  static constexpr std::size_t size() noexcept { return NumElements; }

  constexpr reference operator[](std::size_t index) { return elements_[index]; }
  constexpr const_reference operator[](std::size_t index) const { return elements_[index]; }

  constexpr iterator begin() { return elements_; }
  constexpr const_iterator begin() const { return elements_; }
  constexpr iterator end() { return elements_ + NumElements; }
  constexpr const_iterator end() const { return elements_ + NumElements; }
};

template <typename T, typename... U, typename = std::enable_if_t<(std::is_same_v<T, U> && ...)>>
marray(T, U...) -> marray<T, sizeof...(U) + 1>;

} // namespace _V1
} // namespace sycl
