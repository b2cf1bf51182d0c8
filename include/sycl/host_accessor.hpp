// Access to a buffer from the program itself. Commands that conflict with it wait until its last
// copy is gone.
#pragma once

#include <sycl/accessor.hpp>

namespace sycl {
inline namespace _V1 {

template <class DataT, int Dimensions, access_mode AccessMode>
class host_accessor
    : public detail::element_view<DataT, Dimensions, AccessMode, detail::first_word::pointer> {
  using view = detail::element_view<DataT, Dimensions, AccessMode, detail::first_word::pointer>;
  using source = detail::buffer_ref<DataT, Dimensions, AccessMode>;
  using tag = detail::access_tag<AccessMode, target::host_buffer>;
  using typename view::stored_id;
  using typename view::stored_range;

public:
  host_accessor() = default;

  host_accessor(source from, stored_range size, stored_id offset,
                const property_list &properties = {})
      : properties_(detail::internals::of(properties).flags) {
    const unsigned bits =
        detail::shape_access<AccessMode>(this->impl_, from.core.extent, size, offset, properties);
    void *start = nullptr;
    detail::check(olsycl_buffer_lease(from.core.object.get(), bits, &start, lease_.out()));
    this->impl_.data = static_cast<std::remove_const_t<DataT> *>(start);
  }
  __OLSYCL_ACCESSOR_CONSTRUCTORS(host_accessor, (), ())

  template <class T, class Allocator>
  host_accessor(buffer<T, source::stored, Allocator> &from) : host_accessor(source(from)) {}

  template <class T, access_mode Mode, detail::if_readable_as<T, Mode, DataT, AccessMode> = 0>
  host_accessor(const host_accessor<T, Dimensions, Mode> &other)
      : lease_(other.lease_), properties_(other.properties_) {
    this->impl_ = other.impl_;
  }

  __OLSYCL_ACCESSOR_MEMBERS(host_accessor)
  __OLSYCL_PROPERTY_INTERFACE(detail::internals::make<property_list>(properties_))

  typename view::value_type *get_pointer() const noexcept { return this->data(); }
  bool is_placeholder() const { return false; }

private:
  friend detail::internals;
  template <class, int, access_mode> friend class host_accessor;

  bool same_as(const host_accessor &other) const { return identity() == other.identity(); }
  std::size_t identity() const { return reinterpret_cast<std::size_t>(lease_.get()); }

  detail::shared lease_;
  unsigned properties_ = 0;
};

__OLSYCL_ACCESSOR_GUIDES(host_accessor, (Tag::deduced_mode), ());

// SYCL 1.2.1's spelling.
template <class DataT, int Dimensions, access_mode AccessMode, access::placeholder IsPlaceholder>
class accessor<DataT, Dimensions, AccessMode, target::host_buffer, IsPlaceholder>
    : public host_accessor<DataT, Dimensions, AccessMode> {
  using base = host_accessor<DataT, Dimensions, AccessMode>;

public:
  using base::base;
  using base::operator=;

  accessor() = default;
  accessor(const base &other) : base(other) {}
};

// DPC++'s host_accessor is an accessor, and programs write `accessor a = b.get_host_access()`.
template <class DataT, int Dimensions, access_mode AccessMode>
accessor(host_accessor<DataT, Dimensions, AccessMode>)
    -> accessor<DataT, Dimensions, AccessMode, target::host_buffer>;

} // namespace _V1
} // namespace sycl

template <class T, int Dimensions, sycl::access_mode Mode>
struct std::hash<sycl::host_accessor<T, Dimensions, Mode>> : sycl::detail::identity_hash {};
