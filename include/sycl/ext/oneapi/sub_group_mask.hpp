// sycl_ext_oneapi_sub_group_mask: a bit for each work-item of a sub-group.
#pragma once

#include <sycl/marray.hpp>
#include <sycl/sub_group.hpp>

#include <cstdint>

namespace sycl {
inline namespace _V1 {
namespace ext::oneapi {

struct sub_group_mask {
  struct reference {
    reference(const reference &) = default;
    reference &operator=(bool value) {
      mask_.set(index_, value);
      return *this;
    }
    // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it copies the bit.
    reference &operator=(const reference &other) { return *this = static_cast<bool>(other); }
    bool operator~() const { return !*this; }
    operator bool() const { return mask_.test(index_); }
    reference &flip() { return *this = !*this; }

  private:
    friend sub_group_mask;
    reference(sub_group_mask &mask, std::size_t index) : mask_(mask), index_(index) {}

    sub_group_mask &mask_;
    std::size_t index_;
  };

  static constexpr std::size_t max_bits = 64;

  sub_group_mask() = default;
  sub_group_mask(unsigned long long value) : bits_(value & full()) {}
  template <class T, std::size_t K> sub_group_mask(const marray<T, K> &value) {
    insert_bits(value);
  }

  bool operator[](id<1> index) const { return test(index); }
  reference operator[](id<1> index) { return {*this, index[0]}; }
  bool test(id<1> index) const { return (bits_ & shifted_up(1, index[0])) != 0; }
  bool all() const { return bits_ == full(); }
  bool any() const { return bits_ != 0; }
  bool none() const { return bits_ == 0; }
  std::uint32_t count() const { return __builtin_popcountll(bits_); }
  std::uint32_t size() const { return width(); }
  id<1> find_low() const { return any() ? __builtin_ctzll(bits_) : size(); }
  id<1> find_high() const { return any() ? 63 - __builtin_clzll(bits_) : size(); }

  template <class T, std::enable_if_t<std::is_integral_v<T>, int> = 0>
  void insert_bits(const T &bits, id<1> position = 0) {
    const std::uint64_t field = shifted_up(~std::uint64_t{0} >> (64 - 8 * sizeof(T)), position[0]);
    bits_ = (bits_ & ~field) | (shifted_up(static_cast<std::uint64_t>(bits), position[0]) & field);
  }
  template <class T, std::size_t K> void insert_bits(const marray<T, K> &bits, id<1> position = 0) {
    for (std::size_t i = 0; i != K; ++i)
      insert_bits(bits[i], position[0] + 8 * sizeof(T) * i);
  }

  template <class T, std::enable_if_t<std::is_integral_v<T>, int> = 0>
  void extract_bits(T &bits, id<1> position = 0) const {
    bits = static_cast<T>((*this >> position[0]).bits_);
  }
  template <class T, std::size_t K>
  void extract_bits(marray<T, K> &bits, id<1> position = 0) const {
    for (std::size_t i = 0; i != K; ++i)
      extract_bits(bits[i], position[0] + 8 * sizeof(T) * i);
  }

  void set() { bits_ = full(); }
  void set(id<1> index, bool value = true) {
    const std::uint64_t bit = shifted_up(1, index[0]);
    bits_ = value ? bits_ | bit : bits_ & ~bit;
  }
  void reset() { bits_ = 0; }
  void reset(id<1> index) { set(index, false); }
  void reset_low() { bits_ &= bits_ - 1; }
  void reset_high() { reset(find_high()); }
  void flip() { bits_ ^= full(); }
  void flip(id<1> index) { bits_ ^= shifted_up(1, index[0]); }

  bool operator==(const sub_group_mask &other) const { return bits_ == other.bits_; }
  bool operator!=(const sub_group_mask &other) const { return bits_ != other.bits_; }

  sub_group_mask operator~() const { return ~bits_; }
  sub_group_mask operator<<(std::size_t shift) const { return shifted_up(bits_, shift); }
  sub_group_mask operator>>(std::size_t shift) const { return shift < 64 ? bits_ >> shift : 0; }
  friend sub_group_mask operator&(const sub_group_mask &a, const sub_group_mask &b) {
    return a.bits_ & b.bits_;
  }
  friend sub_group_mask operator|(const sub_group_mask &a, const sub_group_mask &b) {
    return a.bits_ | b.bits_;
  }
  friend sub_group_mask operator^(const sub_group_mask &a, const sub_group_mask &b) {
    return a.bits_ ^ b.bits_;
  }

  sub_group_mask &operator&=(const sub_group_mask &other) { return *this = *this & other; }
  sub_group_mask &operator|=(const sub_group_mask &other) { return *this = *this | other; }
  sub_group_mask &operator^=(const sub_group_mask &other) { return *this = *this ^ other; }
  sub_group_mask &operator<<=(std::size_t shift) { return *this = *this << shift; }
  sub_group_mask &operator>>=(std::size_t shift) { return *this = *this >> shift; }

private:
  // The host has no sub-groups, and may read a mask that any device wrote.
  static std::uint32_t width() {
#ifdef __SYCL_DEVICE_ONLY__
    return sycl::detail::this_item::sub_group_width();
#else
    return max_bits;
#endif
  }
  static std::uint64_t full() { return ~std::uint64_t{0} >> (64 - width()); }
  static std::uint64_t shifted_up(std::uint64_t bits, std::size_t shift) {
    return shift < 64 ? bits << shift & full() : 0;
  }

  std::uint64_t bits_ = 0;
};

template <class Group, std::enable_if_t<std::is_same_v<Group, sub_group>, int> = 0>
sub_group_mask group_ballot(Group, bool predicate = true) {
  return sycl::detail::this_item::ballot(predicate);
}

} // namespace ext::oneapi
} // namespace _V1
} // namespace sycl
