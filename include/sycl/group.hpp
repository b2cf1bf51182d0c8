// group: a work-group, of an nd_range kernel or of a hierarchical one.
#pragma once

#include <sycl/detail/group_memory_operations.hpp>
#include <sycl/item.hpp>
#include <sycl/sub_group.hpp>

#include <new>

namespace sycl {
inline namespace _V1 {
namespace detail {

// The indices of a `parallel_for_work_item` that one real work-item runs.
template <int Dimensions> struct work_item_share {
  // The loops are the same for the whole group, so that the CPU's vector lanes stay together.
  template <int Loop = 0, class Visit>
  void for_each(const Visit &visit, id<Dimensions> index = {}) const {
    std::size_t start = 0;
#pragma nounroll
    do {
      index[Loop] = start + first[Loop];
      if (is_single || index[Loop] < extent[Loop]) {
        if constexpr (Loop + 1 == Dimensions)
          visit(index);
        else
          for_each<Loop + 1>(visit, index);
      }
      start += step[Loop];
    } while (!is_single && start < extent[Loop]);
  }

  range<Dimensions> extent;
  id<Dimensions> first;
  range<Dimensions> step;
  // Whether `extent` is known to be `step`.
  bool is_single;
};

// How a work-item holds its function. It copies a lambda, since each work-item needs its own format
// for a captured stream. A larger one stays shared, and so does a class that may have results.
template <class Function>
using work_item_function =
    std::conditional_t<std::is_trivially_copy_constructible_v<Function> &&
                           !std::is_copy_assignable_v<Function> && sizeof(Function) <= 512,
                       const Function, const Function &>;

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

  template <class WorkItemFunctionT>
  void parallel_for_work_item(const WorkItemFunctionT &func) const noexcept {
    run_work_items<false>(local_range_, func);
  }

  template <class WorkItemFunctionT>
  void parallel_for_work_item(range_type logicalRange,
                              const WorkItemFunctionT &func) const noexcept {
    run_work_items<true>(logicalRange, func);
  }

  friend bool operator==(const group &lhs, const group &rhs) noexcept {
    return lhs.id_ == rhs.id_ && lhs.local_range_ == rhs.local_range_;
  }
  friend bool operator!=(const group &lhs, const group &rhs) noexcept { return !(lhs == rhs); }

private:
  friend detail::internals;
  group(detail::internals, const range_type &local_range) noexcept
      : local_range_(local_range), id_(get_group_id()) {}

  // The code generator has every real work-item run this, and knows it by its direct call of the
  // builtin. There are more of those than `local_range_` says if the launch gave no size.
  template <bool IsLogical, class Function>
  [[gnu::noinline]] void run_work_items(const range_type &extent, const Function &function) const {
    const id_type own_id = detail::this_item::local_id<Dimensions>();
    const range_type real_range = detail::this_item::local_size<Dimensions>();
    const bool differs = real_range != local_range_;
#ifdef __SYCL_DEVICE_ONLY__
    const bool is_alone = __olsycl_work_item_scope(differs) != 0;
#else
    const bool is_alone = true;
#endif
    if (is_alone && own_id != id_type())
      return;
    const bool is_physical = !differs && !is_alone;
    const detail::work_item_share<Dimensions> share{
        extent, own_id, is_alone ? range_type() + 1 : real_range, is_physical && !IsLogical};
    detail::work_item_function<Function> own_function = function;
    share.for_each([&](const id_type &index) {
      run_work_item(own_function, index, extent,
                    is_physical ? own_id : index % id_type(local_range_));
    });
  }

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
  // It tells apart copies that outlive their work-group. Nothing else may read it, and it comes
  // last, because a group from 0.1.0's code ends before it.
  id_type id_;
};

// The tag keeps it from being linked with 0.1.0's class, which held every work-item's value.
template <class T, int Dimensions = 1> class [[gnu::abi_tag("v2")]] private_memory {
public:
  private_memory(const group<Dimensions> &owner) : owner_(owner) {
    // This tells the code generator which variable to copy.
    detail::this_item::own_copy(__builtin_addressof(original_), 0);
    if constexpr (!std::is_trivially_default_constructible_v<slot>)
      owner_.parallel_for_work_item(
          [this](const h_item<Dimensions> &it) { ::new (static_cast<void *>(own(it))) slot; });
  }
  private_memory(const private_memory &) = delete;
  private_memory &operator=(const private_memory &) = delete;
  ~private_memory() {
    if constexpr (!std::is_trivially_destructible_v<slot>)
      owner_.parallel_for_work_item([this](const h_item<Dimensions> &it) { own(it)->~slot(); });
  }

  T &operator()(const h_item<Dimensions> &work_item) { return own(work_item)->value; }

private:
  // `T` may be an array.
  struct slot {
    T value;
  };

  slot *own(const h_item<Dimensions> &work_item) {
    return detail::this_item::own_copy(__builtin_addressof(original_),
                                       work_item.get_physical_local().get_linear_id());
  }

  // Only the work-items' copies of it are constructed and used.
  union {
    slot original_;
  };
  group<Dimensions> owner_;
};

namespace detail {
// Whether `T` is one of the groups that a program makes from a sub-group.
template <class T> inline constexpr bool is_lane_subset = false;
} // namespace detail

template <class T> struct is_group : std::bool_constant<detail::is_lane_subset<T>> {};
template <int Dimensions> struct is_group<group<Dimensions>> : std::true_type {};
template <> struct is_group<sub_group> : std::true_type {};
template <class T> inline constexpr bool is_group_v = is_group<T>::value;

namespace detail {

template <class Group> using if_group = std::enable_if_t<is_group_v<Group>, int>;
template <class Group> inline constexpr bool is_sub_group = std::is_same_v<Group, sub_group>;

} // namespace detail

template <class Group, detail::if_group<Group> = 0>
void group_barrier([[maybe_unused]] Group g, memory_scope scope = Group::fence_scope) {
  // The barrier itself orders memory only among the work-items that it joins.
  const bool wider = scope > Group::fence_scope;
  if (wider)
    atomic_fence(memory_order::release, scope);
  if constexpr (detail::is_sub_group<Group>)
    detail::this_item::sync_sub_group();
  else if constexpr (detail::is_lane_subset<Group>)
    detail::this_item::sync_among(detail::internals::of(g).members);
  else
    detail::this_item::sync_work_group();
  if (wider)
    atomic_fence(memory_order::acquire, scope);
}

} // namespace _V1
} // namespace sycl
