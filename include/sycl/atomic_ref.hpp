// atomic_ref: atomic operations on an object that is not itself atomic.
#pragma once

#include <sycl/access/access.hpp>
#include <sycl/atomic_fence.hpp>

#include <cstddef>
#include <type_traits>

namespace sycl {
inline namespace _V1 {
namespace detail {

// The part of `order` that a load can have.
constexpr memory_order read_order(memory_order order) noexcept {
  if (order == memory_order::acq_rel)
    return memory_order::acquire;
  return order == memory_order::release ? memory_order::relaxed : order;
}

constexpr memory_order write_order(memory_order order) noexcept {
  if (order == memory_order::acq_rel)
    return memory_order::release;
  return order == memory_order::acquire ? memory_order::relaxed : order;
}

// Pointers step by elements; numbers by their own type.
template <class T>
using atomic_difference = std::conditional_t<std::is_pointer_v<T>, std::ptrdiff_t, T>;

} // namespace detail

template <class T, memory_order DefaultOrder, memory_scope DefaultScope,
          access::address_space AddressSpace = access::address_space::generic_space>
class atomic_ref {
  static_assert((std::is_arithmetic_v<T> || std::is_pointer_v<T>) &&
                    (sizeof(T) == 4 || sizeof(T) == 8),
                "atomic_ref takes a 32- or 64-bit integer, float, double or a pointer");
  static_assert(AddressSpace == access::address_space::generic_space ||
                    AddressSpace == access::address_space::global_space ||
                    AddressSpace == access::address_space::local_space,
                "atomic_ref takes the global, local or generic address space");

  template <class U> using if_integer = std::enable_if_t<std::is_integral_v<U>, int>;
  template <class U> using if_number = std::enable_if_t<std::is_arithmetic_v<U>, int>;
  template <class U> using if_countable = std::enable_if_t<!std::is_floating_point_v<U>, int>;

public:
  using value_type = T;
  using difference_type = detail::atomic_difference<T>;
  static constexpr std::size_t required_alignment = sizeof(T);
  static constexpr bool is_always_lock_free = true;
  static constexpr memory_order default_read_order = detail::read_order(DefaultOrder);
  static constexpr memory_order default_write_order = detail::write_order(DefaultOrder);
  static constexpr memory_order default_read_modify_write_order = DefaultOrder;
  static constexpr memory_scope default_scope = DefaultScope;

  explicit atomic_ref(T &object) : object_(&object) {}
  atomic_ref(const atomic_ref &) noexcept = default;
  atomic_ref &operator=(const atomic_ref &) = delete;

  bool is_lock_free() const noexcept { return true; }

  void store(T operand, memory_order order = default_write_order,
             memory_scope scope = default_scope) const noexcept {
    __scoped_atomic_store(object_, &operand, static_cast<int>(detail::write_order(order)),
                          detail::scope_argument(scope).value());
  }

  // NOLINTNEXTLINE(misc-unconventional-assign-operator): as the specification declares it.
  T operator=(T desired) const noexcept {
    store(desired);
    return desired;
  }

  T load(memory_order order = default_read_order,
         memory_scope scope = default_scope) const noexcept {
    T value;
    __scoped_atomic_load(object_, &value, static_cast<int>(detail::read_order(order)),
                         detail::scope_argument(scope).value());
    return value;
  }

  operator T() const noexcept { return load(); }

  T exchange(T operand, memory_order order = DefaultOrder,
             memory_scope scope = default_scope) const noexcept {
    T old;
    __scoped_atomic_exchange(object_, &operand, &old, static_cast<int>(order),
                             detail::scope_argument(scope).value());
    return old;
  }

  bool compare_exchange_strong(T &expected, T desired, memory_order success, memory_order failure,
                               memory_scope scope = default_scope) const noexcept {
    return __scoped_atomic_compare_exchange(
        object_, &expected, &desired, false, static_cast<int>(success),
        static_cast<int>(detail::read_order(failure)), detail::scope_argument(scope).value());
  }
  bool compare_exchange_strong(T &expected, T desired, memory_order order = DefaultOrder,
                               memory_scope scope = default_scope) const noexcept {
    return compare_exchange_strong(expected, desired, order, order, scope);
  }
  bool compare_exchange_weak(T &expected, T desired, memory_order success, memory_order failure,
                             memory_scope scope = default_scope) const noexcept {
    return compare_exchange_strong(expected, desired, success, failure, scope);
  }
  bool compare_exchange_weak(T &expected, T desired, memory_order order = DefaultOrder,
                             memory_scope scope = default_scope) const noexcept {
    return compare_exchange_strong(expected, desired, order, order, scope);
  }

  T fetch_add(difference_type operand, memory_order order = DefaultOrder,
              memory_scope scope = default_scope) const noexcept {
    // The builtin moves a pointer by bytes.
    if constexpr (std::is_pointer_v<T>)
      operand *= static_cast<std::ptrdiff_t>(sizeof(std::remove_pointer_t<T>));
    return __scoped_atomic_fetch_add(object_, operand, static_cast<int>(order),
                                     detail::scope_argument(scope).value());
  }
  // GPUs have an instruction to add floating-point numbers, but none to subtract them.
  T fetch_sub(difference_type operand, memory_order order = DefaultOrder,
              memory_scope scope = default_scope) const noexcept {
    return fetch_add(negated(operand), order, scope);
  }

#define __OLSYCL_ATOMIC_FETCH(name, available)                                                     \
  template <class U = T, available<U> = 0>                                                         \
  T fetch_##name(T operand, memory_order order = DefaultOrder, memory_scope scope = default_scope) \
      const noexcept {                                                                             \
    return __scoped_atomic_fetch_##name(object_, operand, static_cast<int>(order),                 \
                                        detail::scope_argument(scope).value());                    \
  }

  __OLSYCL_ATOMIC_FETCH(and, if_integer)
  __OLSYCL_ATOMIC_FETCH(or, if_integer)
  __OLSYCL_ATOMIC_FETCH(xor, if_integer)
  __OLSYCL_ATOMIC_FETCH(min, if_number)
  __OLSYCL_ATOMIC_FETCH(max, if_number)

#undef __OLSYCL_ATOMIC_FETCH

  T operator+=(difference_type operand) const noexcept {
    T sum = fetch_add(operand);
    if constexpr (std::is_integral_v<T>)
      static_cast<void>(__builtin_add_overflow(sum, operand, &sum));
    else
      sum += operand;
    return sum;
  }
  T operator-=(difference_type operand) const noexcept { return *this += negated(operand); }

  template <class U = T, if_countable<U> = 0> T operator++(int) const noexcept {
    return fetch_add(1);
  }
  template <class U = T, if_countable<U> = 0> T operator--(int) const noexcept {
    return fetch_sub(1);
  }
  template <class U = T, if_countable<U> = 0> T operator++() const noexcept { return *this += 1; }
  template <class U = T, if_countable<U> = 0> T operator--() const noexcept { return *this -= 1; }
  template <class U = T, if_integer<U> = 0> T operator&=(T operand) const noexcept {
    return fetch_and(operand) & operand;
  }
  template <class U = T, if_integer<U> = 0> T operator|=(T operand) const noexcept {
    return fetch_or(operand) | operand;
  }
  template <class U = T, if_integer<U> = 0> T operator^=(T operand) const noexcept {
    return fetch_xor(operand) ^ operand;
  }

private:
  // Atomic integers wrap around, signed ones too.
  static difference_type negated(difference_type operand) noexcept {
    if constexpr (std::is_floating_point_v<T>)
      return -operand;
    else
      return static_cast<difference_type>(0ULL - static_cast<unsigned long long>(operand));
  }

  T *object_;
};

} // namespace _V1
} // namespace sycl
