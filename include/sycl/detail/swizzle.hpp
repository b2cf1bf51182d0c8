// A view of some of a vec's elements.
#pragma once

#include <sycl/detail/elementwise.hpp>
#include <sycl/detail/vec_members.hpp>

namespace sycl {
inline namespace _V1 {
namespace detail {

template <typename Source, int... Index> class swizzled;

template <int Wanted, int... Index> inline constexpr int occurrences = ((Index == Wanted) + ...);

template <typename Source, int... Index>
inline constexpr bool elementwise::repeats_a_lane<swizzled<Source, Index...>> =
    ((occurrences<Index, Index...> > 1) || ...);

// `Source` is a vec, const for a read-only view.
template <typename Source, int... Index>
class swizzled : public elementwise::operand<vec<typename Source::value_type, sizeof...(Index)>> {
  static constexpr int lanes = sizeof...(Index);
  using value = vec<typename Source::value_type, lanes>;

  // The missing fourth of three elements reads as the third.
  static constexpr int source_index(int lane) {
    constexpr int indices[] = {Index...};
    return indices[lane < lanes ? lane : lanes - 1];
  }

  template <int... I> constexpr auto view() const {
    return swizzled<Source, source_index(I)...>(*source_);
  }

  constexpr const swizzled &assign(const value &elements) const {
    static_assert(!std::is_const_v<Source>, "a swizzle of a const vec cannot be written");
    static_assert(!elementwise::repeats_a_lane<swizzled>,
                  "a swizzle that repeats an element cannot be written");
    elementwise::write(*this, elements);
    return *this;
  }

  Source *source_;

public:
  using value_type = typename Source::value_type;

  constexpr explicit swizzled(Source &source) : source_(&source) {}
  swizzled(const swizzled &) = default;

  // Assignment writes through the view, which itself stays as it is.
  // NOLINTBEGIN(bugprone-unhandled-self-assignment): the elements are copied out first.
  constexpr const swizzled &operator=(const swizzled &other) const { return assign(other); }
  template <typename A = value, std::enable_if_t<fits<A, value>, int> = 0>
  constexpr const swizzled &operator=(const A &other) const {
    return assign(value(other));
  }
  // NOLINTEND(bugprone-unhandled-self-assignment)

  constexpr auto &operator[](int lane) const { return (*source_)[source_index(lane)]; }

  constexpr void load(std::size_t offset, const value_type *from) const {
    value loaded{};
    loaded.load(offset, from);
    assign(loaded);
  }
  template <access::address_space Space, access::decorated Decorated>
  constexpr void load(std::size_t offset,
                      multi_ptr<const value_type, Space, Decorated> from) const {
    load(offset, from.get());
  }

  __OLSYCL_VEC_MEMBERS(lanes)
};

} // namespace detail
} // namespace _V1
} // namespace sycl
