// An owning pointer to one of the runtime's objects.
#pragma once

#include <sycl/detail/runtime_abi.h>

namespace sycl {
inline namespace _V1 {
namespace detail {

class shared {
public:
  constexpr shared() noexcept = default;
  // Takes over the count that the runtime gave with `object`.
  explicit shared(olsycl_object *object) noexcept : object_(object) {}
  shared(const shared &other) noexcept : shared(retain(other.object_)) {}
  shared(shared &&other) noexcept : object_(other.release()) {}
  shared &operator=(shared other) noexcept {
    olsycl_object *const old = object_;
    object_ = other.object_;
    other.object_ = old;
    return *this;
  }
  ~shared() {
    if (object_ && __atomic_sub_fetch(&object_->count, 1, __ATOMIC_ACQ_REL) == 0)
      object_->destroy(object_);
  }

  // Another owner of an object that was only lent.
  static shared retain(olsycl_object *object) noexcept {
    if (object)
      __atomic_fetch_add(&object->count, 1, __ATOMIC_RELAXED);
    return shared(object);
  }

  auto owners() const noexcept { return __atomic_load_n(&object_->count, __ATOMIC_RELAXED); }
  olsycl_object *get() const noexcept { return object_; }
  // Where a call puts the object that it makes. Only for an empty pointer.
  olsycl_object **out() noexcept { return &object_; }
  olsycl_object *release() noexcept {
    olsycl_object *const object = object_;
    object_ = nullptr;
    return object;
  }

private:
  olsycl_object *object_ = nullptr;
};

// The one friend through which the runtime's classes reach each other's insides.
struct internals {
  template <class T, class... Args> static constexpr T make(Args &&...args) {
    return T(internals{}, static_cast<Args &&>(args)...);
  }
  template <class T> static constexpr auto &of(T &object) { return object.impl_; }
  template <class T> static olsycl_event raw(const T &event) { return event.raw(); }
  template <class T> static size_t identity(const T &object) { return object.identity(); }
};

// The base of each std::hash.
struct identity_hash {
  template <class T> size_t operator()(const T &object) const {
    return internals::identity(object);
  }
};

// Gives a class whose copies all refer to one thing its comparisons and its hash.
#define __OLSYCL_REFERENCE_SEMANTICS(Class, pointer)                                               \
public:                                                                                            \
  friend bool operator==(const Class &a, const Class &b) { return a.identity() == b.identity(); }  \
  friend bool operator!=(const Class &a, const Class &b) { return !(a == b); }                     \
                                                                                                   \
private:                                                                                           \
  friend detail::internals;                                                                        \
  size_t identity() const { return reinterpret_cast<size_t>(pointer); }

} // namespace detail
} // namespace _V1
} // namespace sycl
