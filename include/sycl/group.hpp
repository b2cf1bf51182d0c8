// group: a work-group, of an nd_range kernel or of a hierarchical one.
#pragma once

#include <sycl/detail/group_memory_operations.hpp>
#include <sycl/item.hpp>
#include <sycl/sub_group.hpp>

#include <new>

namespace sycl {
inline namespace _V1 {
namespace detail {

// Calls `visit` with every index of `extent`, in row-major order.
template <int Dimensions, int Loop = 0, class Visit>
void for_each_index(const range<Dimensions> &extent, const Visit &visit,
                    id<Dimensions> index = {}) {
  for (; index[Loop] < extent[Loop]; ++index[Loop]) {
    if constexpr (Loop + 1 == Dimensions)
      visit(index);
    else
      for_each_index<Dimensions, Loop + 1>(extent, visit, index);
  }
}

} // namespace detail

template <int Dimensions = 1> class group : public detail::group_memory_operations<Dimensions> {
public:
  using id_type = id<Dimensions>;
  using range_type = range<Dimensions>;
  using linear_id_type = std::size_t;
  static constexpr int dimensions = Dimensions;
  static constexpr memory_scope fence_scope = memory_scope::work_group;

  group() = delete;

  id_type get_group_id() const noexcept { return detail::this_item::group_id<Dimensions>(); }
  std::size_t get_group_id(int dimension) const noexcept { return get_group_id()[dimension]; }
  std::size_t operator[](int dimension) const noexcept { return get_group_id(dimension); }
  id_type get_local_id() const noexcept { return detail::this_item::local_id<Dimensions>(); }
  std::size_t get_local_id(int dimension) const noexcept { return get_local_id()[dimension]; }

  range_type get_local_range() const noexcept { return local_range_; }
  std::size_t get_local_range(int dimension) const noexcept { return local_range_[dimension]; }
  range_type get_max_local_range() const noexcept { return local_range_; }
  range_type get_group_range() const noexcept {
    return detail::this_item::group_count<Dimensions>();
  }
  std::size_t get_group_range(int dimension) const noexcept { return get_group_range()[dimension]; }

  std::size_t get_group_linear_id() const noexcept {
    return detail::linearize(get_group_id(), get_group_range());
  }
  std::size_t get_local_linear_id() const noexcept {
    return detail::linearize(get_local_id(), local_range_);
  }
  std::size_t get_group_linear_range() const noexcept { return get_group_range().size(); }
  std::size_t get_local_linear_range() const noexcept { return local_range_.size(); }

  bool leader() const noexcept { return get_local_linear_id() == 0; }

  // SYCL 1.2.1's names.
  id_type get_id() const noexcept { return get_group_id(); }
  std::size_t get_id(int dimension) const noexcept { return get_group_id(dimension); }
  std::size_t get_linear_id() const noexcept { return get_group_linear_id(); }
  range_type get_global_range() const noexcept { return get_group_range() * local_range_; }
  std::size_t get_global_range(int dimension) const noexcept {
    return get_global_range()[dimension];
  }

  // One real work-item runs the whole group of a hierarchical kernel, so these are plain loops,
  // and variables at work-group scope are shared by being its own.
  template <class WorkItemFunctionT>
  void parallel_for_work_item(const WorkItemFunctionT &func) const noexcept {
    detail::for_each_index(local_range_, [&](const id_type &index) {
      run_work_item(func, index, local_range_, index);
    });
  }

  template <class WorkItemFunctionT>
  void parallel_for_work_item(range_type logicalRange,
                              const WorkItemFunctionT &func) const noexcept {
    detail::for_each_index(logicalRange, [&](const id_type &index) {
      run_work_item(func, index, logicalRange, index % id_type(local_range_));
    });
  }

  friend bool operator==(const group &lhs, const group &rhs) noexcept {
    return lhs.local_range_ == rhs.local_range_;
  }
  friend bool operator!=(const group &lhs, const group &rhs) noexcept { return !(lhs == rhs); }

private:
  friend detail::internals;
  group(detail::internals, const range_type &local_range) noexcept : local_range_(local_range) {}

  template <class Function>
  void run_work_item(const Function &function, const id_type &logical_id,
                     const range_type &logical_range, const id_type &physical_id) const {
    using detail::internals;
    using part = item<Dimensions, false>;
    const id_type global_id = get_group_id() * id_type(local_range_) + physical_id;
    auto work_item =
        internals::make<h_item<Dimensions>>(internals::make<part>(global_id, get_global_range()),
                                            internals::make<part>(logical_id, logical_range),
                                            internals::make<part>(physical_id, local_range_));
    function(work_item);
  }

  range_type local_range_;
};

template <class T, int Dimensions = 1> class private_memory {
public:
  private_memory(const group<Dimensions> &owner) : count_(owner.get_local_linear_range()) {
    for (std::size_t i = 0; i < count_; ++i)
      ::new (static_cast<void *>(values_ + i)) slot;
  }
  private_memory(const private_memory &) = delete;
  private_memory &operator=(const private_memory &) = delete;
  ~private_memory() {
    for (std::size_t i = 0; i < count_; ++i)
      values_[i].~slot();
  }

  T &operator()(const h_item<Dimensions> &work_item) {
    return values_[work_item.get_physical_local().get_linear_id()].value;
  }

private:
  // `T` may be an array.
  struct slot {
    T value;
  };

  std::size_t count_;
  // Only the first `count_` are constructed.
  union {
    slot values_[detail::max_group_items];
  };
};

template <class T> struct is_group : std::false_type {};
template <int Dimensions> struct is_group<group<Dimensions>> : std::true_type {};
template <> struct is_group<sub_group> : std::true_type {};
template <class T> inline constexpr bool is_group_v = is_group<T>::value;

namespace detail {

template <class Group> using if_group = std::enable_if_t<is_group_v<Group>, int>;
template <class Group> inline constexpr bool is_sub_group = std::is_same_v<Group, sub_group>;

} // namespace detail

template <class Group, detail::if_group<Group> = 0>
void group_barrier(Group, memory_scope scope = Group::fence_scope) {
  // The barrier itself orders memory only among the work-items that it joins.
  const bool wider = scope > Group::fence_scope;
  if (wider)
    atomic_fence(memory_order::release, scope);
  if constexpr (detail::is_sub_group<Group>)
    detail::this_item::sync_sub_group();
  else
    detail::this_item::sync_work_group();
  if (wider)
    atomic_fence(memory_order::acquire, scope);
}

} // namespace _V1
} // namespace sycl
