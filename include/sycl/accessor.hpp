// Access to a buffer from a kernel or a host task.
#pragma once

#include <sycl/detail/buffer_access.hpp>
#include <sycl/detail/command_group.hpp>
#include <sycl/detail/kernel_desc.hpp>

namespace sycl {
inline namespace _V1 {
namespace detail {

constexpr int accessor_info(target kind, int dimensions) {
  return static_cast<int>(kind) + (dimensions << 11);
}

} // namespace detail

// It owns nothing, so kernels copy it as plain bytes.
template <class DataT, int Dimensions, access_mode AccessMode, target AccessTarget,
          access::placeholder IsPlaceholder>
class __OLSYCL_SPECIAL_CLASS(accessor, detail::kernel_param_kind_t::kind_accessor,
                             detail::accessor_info(AccessTarget, Dimensions)) accessor
    : public detail::element_view<DataT, Dimensions, AccessMode, detail::first_word::handle> {
  static_assert(
      AccessTarget == target::device || AccessTarget == target::constant_buffer ||
          AccessTarget == target::host_task,
      "an accessor cannot have this target; for an image, use unsampled_image_accessor or "
      "sampled_image_accessor");

  using view = detail::element_view<DataT, Dimensions, AccessMode, detail::first_word::handle>;
  using source = detail::buffer_ref<DataT, Dimensions, AccessMode>;
  using tag = detail::access_tag<AccessMode, AccessTarget>;
  using typename view::stored_id;
  using typename view::stored_range;

public:
  using typename view::value_type;
  template <access::decorated IsDecorated>
  using accessor_ptr = multi_ptr<value_type, detail::space_of(AccessTarget), IsDecorated>;

  accessor() = default;

  accessor(source from, detail::command_group &group, stored_range size, stored_id offset,
           const property_list &properties = {})
      : accessor(group.command(), from, size, offset, properties) {}
  __OLSYCL_ACCESSOR_CONSTRUCTORS(accessor, (detail::command_group & group, ), (group, ))

  accessor(source from, stored_range size, stored_id offset, const property_list &properties = {})
      : accessor(nullptr, from, size, offset, properties) {}
  __OLSYCL_ACCESSOR_CONSTRUCTORS(accessor, (), ())

  template <class T, class Allocator>
  accessor(buffer<T, source::stored, Allocator> &from) : accessor(source(from)) {}

  template <class T, access_mode Mode, detail::if_readable_as<T, Mode, DataT, AccessMode> = 0>
  accessor(const accessor<T, Dimensions, Mode, AccessTarget, IsPlaceholder> &other) {
    this->impl_ = detail::internals::of(other);
  }

  // SYCL 2020 ignores the last template argument.
  template <access::placeholder Other>
  accessor(const accessor<DataT, Dimensions, AccessMode, AccessTarget, Other> &other) {
    this->impl_ = detail::internals::of(other);
  }

  __OLSYCL_ACCESSOR_MEMBERS(accessor)
  __OLSYCL_PROPERTY_INTERFACE(detail::internals::make<property_list>(has_bit(OLSYCL_HANDLE_NO_INIT)
                                                                         ? detail::no_init_flag
                                                                         : 0U))

  bool is_placeholder() const { return has_bit(OLSYCL_HANDLE_PLACEHOLDER); }

  auto get_pointer() const noexcept {
    if constexpr (AccessTarget == target::host_task)
      return this->data();
    else if constexpr (AccessTarget == target::constant_buffer)
      return constant_ptr<DataT>(const_cast<DataT *>(this->data()));
    else
      return get_multi_ptr<access::decorated::legacy>();
  }

  template <access::decorated IsDecorated>
  accessor_ptr<IsDecorated> get_multi_ptr() const noexcept {
    return accessor_ptr<IsDecorated>(this->data());
  }

#ifdef __OLSYCL_DPCPP_DEVICE
  void __init(__OLSYCL_GLOBAL std::remove_const_t<DataT> *start, stored_range size,
              stored_range whole, stored_id offset) {
    this->impl_ = {start, size, whole, offset};
  }
#endif

private:
  accessor(olsycl_command *command, source from, stored_range size, stored_id offset,
           const property_list &properties) {
    const unsigned bits =
        detail::shape_access<AccessMode>(this->impl_, from.core.extent, size, offset, properties);
    std::uint64_t handle = 0;
    detail::check(olsycl_accessor_create(from.core.object.get(), command,
                                         bits | detail::target_bit(AccessTarget), &handle));
    this->impl_.set_word(handle);
  }

  bool has_bit([[maybe_unused]] olsycl_handle_bit bit) const {
#ifdef __SYCL_DEVICE_ONLY__
    return false;
#else
    return (this->impl_.word() & bit) != 0;
#endif
  }
};

__OLSYCL_ACCESSOR_GUIDES(accessor, (Tag::deduced_mode, Tag::deduced_target), ());
__OLSYCL_ACCESSOR_GUIDES(accessor, (Tag::deduced_mode, Tag::deduced_target),
                         (detail::command_group &, ));

} // namespace _V1
} // namespace sycl

template <class T, int Dimensions, sycl::access_mode Mode, sycl::target Target,
          sycl::access::placeholder IsPlaceholder>
struct std::hash<sycl::accessor<T, Dimensions, Mode, Target, IsPlaceholder>>
    : sycl::detail::identity_hash {};
