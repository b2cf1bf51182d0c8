// Work-group memory that a kernel captures as little more than a pointer.
#pragma once

#include <sycl/local_accessor.hpp>

namespace sycl {
inline namespace _V1 {
namespace ext::oneapi::experimental {

struct indeterminate_t {};
inline constexpr indeterminate_t indeterminate{};

template <class DataT>
class __OLSYCL_SPECIAL_CLASS(work_group_memory,
                             sycl::detail::kernel_param_kind_t::kind_work_group_memory, 16)
    work_group_memory {
  static constexpr bool is_unbounded = std::is_array_v<DataT> && std::extent_v<DataT> == 0;

public:
  using value_type = std::remove_all_extents_t<DataT>;

  work_group_memory(const indeterminate_t &) {}

  work_group_memory(sycl::detail::command_group &group) {
    static_assert(!is_unbounded, "work_group_memory of an unbounded array needs its length");
    reserve<DataT>(group, 1);
  }

  work_group_memory(std::size_t length, sycl::detail::command_group &group) {
    static_assert(is_unbounded, "only work_group_memory of an unbounded array takes a length");
    reserve<std::remove_extent_t<DataT>>(group, length);
  }

  operator DataT &() const { return *operator&(); }
  DataT *operator&() const { return reinterpret_cast<DataT *>(data_); }

  template <class T = DataT, std::enable_if_t<!std::is_array_v<T>, int> = 0>
  const work_group_memory &operator=(const value_type &value) const {
    *data_ = value;
    return *this;
  }

  template <access::decorated IsDecorated = access::decorated::no>
  multi_ptr<value_type, access::address_space::local_space, IsDecorated> get_multi_ptr() const {
    return multi_ptr<value_type, access::address_space::local_space, IsDecorated>(data_);
  }

#ifdef __OLSYCL_DPCPP_DEVICE
  work_group_memory() = default;
  void __init(__OLSYCL_LOCAL value_type *start) { data_ = start; }
#endif

private:
  template <class T> void reserve(sycl::detail::command_group &group, std::size_t count) {
    const std::size_t offset = sycl::detail::reserve_local_array<T>(group, range<1>(count));
    data_ = reinterpret_cast<value_type *>(offset);
    bytes_ = count * sizeof(T);
  }

  value_type *data_ = nullptr;
  std::size_t bytes_ = 0;
};

} // namespace ext::oneapi::experimental
} // namespace _V1
} // namespace sycl
