// Memory that the work-items of one work-group share.
#pragma once

#include <sycl/accessor.hpp>

namespace sycl {
inline namespace _V1 {
namespace detail {

// The offset of room for an array of `T`. A size that overflows is refused at the launch.
template <class T, int Dimensions>
std::size_t reserve_local_array(command_group &group, const range<Dimensions> &size) {
  std::size_t bytes = sizeof(T);
  bool overflows = false;
  for (int d = 0; d < Dimensions; ++d)
    overflows |= __builtin_mul_overflow(bytes, size[d], &bytes);
  constexpr std::size_t align = alignof(T) > local_array_align ? alignof(T) : local_array_align;
  return group.reserve_local(overflows ? SIZE_MAX : bytes, align);
}

template <class DataT, int Dimensions, access_mode Mode>
class local_view : public element_view<DataT, Dimensions, Mode, first_word::local_offset> {
protected:
  using elements = element_view<DataT, Dimensions, Mode, first_word::local_offset>;
  using typename elements::stored_id;
  using typename elements::stored_range;

public:
  template <access::decorated IsDecorated>
  using accessor_ptr =
      multi_ptr<typename elements::value_type, access::address_space::local_space, IsDecorated>;

  local_view() = default;

  local_view(stored_range size, command_group &group, const property_list & = {}) {
    this->impl_ = {nullptr, size, size, {}};
    this->impl_.set_word(reserve_local_array<DataT>(group, size));
  }

  template <int D = Dimensions, std::enable_if_t<D == 0, int> = 0>
  local_view(command_group &group, const property_list & = {}) : local_view(1, group) {}

  __OLSYCL_PROPERTY_INTERFACE(property_list())

  auto get_pointer() const noexcept { return get_multi_ptr<access::decorated::legacy>(); }

  template <access::decorated IsDecorated>
  accessor_ptr<IsDecorated> get_multi_ptr() const noexcept {
    return accessor_ptr<IsDecorated>(this->data());
  }
};

#ifdef __OLSYCL_DPCPP_DEVICE
#define __OLSYCL_LOCAL_INIT                                                                        \
  void __init(__OLSYCL_LOCAL std::remove_const_t<DataT> *start, typename view::stored_range size,  \
              typename view::stored_range, typename view::stored_id) {                             \
    this->impl_ = {start, size, size, {}};                                                         \
  }
#else
#define __OLSYCL_LOCAL_INIT
#endif

} // namespace detail

template <class DataT, int Dimensions>
class __OLSYCL_SPECIAL_CLASS(local_accessor, detail::kernel_param_kind_t::kind_accessor,
                             detail::accessor_info(target::local, Dimensions)) local_accessor
    : public detail::local_view<DataT, Dimensions, detail::default_access_mode<DataT>> {
  using view = detail::local_view<DataT, Dimensions, detail::default_access_mode<DataT>>;

public:
  using view::view;
  local_accessor() = default;

  template <class T, std::enable_if_t<std::is_same_v<const T, DataT>, int> = 0>
  local_accessor(const local_accessor<T, Dimensions> &other) {
    this->impl_ = detail::internals::of(other);
  }

  __OLSYCL_ACCESSOR_MEMBERS(local_accessor)
  __OLSYCL_LOCAL_INIT
};

// SYCL 1.2.1's spelling.
template <class DataT, int Dimensions, access_mode AccessMode, access::placeholder IsPlaceholder>
class __OLSYCL_SPECIAL_CLASS(accessor, detail::kernel_param_kind_t::kind_accessor,
                             detail::accessor_info(target::local, Dimensions))
    accessor<DataT, Dimensions, AccessMode, target::local, IsPlaceholder>
    : public detail::local_view<DataT, Dimensions, AccessMode> {
  using view = detail::local_view<DataT, Dimensions, AccessMode>;

public:
  using view::view;
  accessor() = default;

  __OLSYCL_ACCESSOR_MEMBERS(accessor)
  __OLSYCL_LOCAL_INIT
};

#undef __OLSYCL_LOCAL_INIT

} // namespace _V1
} // namespace sycl

template <class T, int Dimensions>
struct std::hash<sycl::local_accessor<T, Dimensions>> : sycl::detail::identity_hash {};
