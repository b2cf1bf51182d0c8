// The partial results of one reduction, and how they are folded over a work-group and a launch.
#pragma once

#include <sycl/detail/collectives.hpp>
#include <sycl/reducer.hpp>

#include <algorithm>

namespace sycl {
inline namespace _V1 {
namespace detail {

// `Extent` variables behind a pointer or an accessor. `Dimensions` is their reducer's.
template <class Target, class Combiner, int Dimensions, std::size_t Extent>
struct reduction_variable {
  using partial = typename Combiner::partial;
  using value_type = typename Combiner::value_type;
  using reducer_type =
      reducer<value_type, typename Combiner::binary_operation, Dimensions, Combiner::has_identity>;
  static constexpr std::size_t extent = Extent;

  value_type &element(std::size_t index) const {
    if constexpr (std::is_pointer_v<Target>)
      return target[index];
    else
      return *target.begin();
  }

  void finish(std::size_t index, const partial &total) const {
    if constexpr (Combiner::has_identity)
      if (overwrite)
        return detail::place(__builtin_addressof(element(index)), total);
    element(index) = combine.fold_into(element(index), total);
  }

  Target target;
  Combiner combine;
  bool overwrite;
};

// A kernel's `I`th reduction.
template <std::size_t I, class Variable> struct reduction_state {
  Variable variable;
  // A result from each work-group for each element.
  typename Variable::partial *group_results;
};

// One work-item's share of the `I`th reduction. On a GPU it may take `Room` bytes of work-group
// memory for results that the whole group shares.
template <std::size_t I, class Variable, std::size_t Room> class item_results {
  using partial = typename Variable::partial;
  using combiner_type = decltype(Variable::combine);
  static constexpr std::size_t extent = Variable::extent;
  // Fewer elements do better in registers.
  static constexpr bool may_share = combines_atomically<combiner_type> && extent > 8 &&
                                    extent * sizeof(partial) <= Room;
  // How many elements a GPU's work-group folds between two barriers.
  static constexpr unsigned batch = std::min(extent, 64 / sizeof(partial));
  // From this many elements on, a GPU's last work-group gives each a work-item of its own.
  static constexpr bool is_long = extent >= 32;

public:
  template <class Group>
  item_results(const reduction_state<I, Variable> &state, Group items) : state_(state) {
    if constexpr (may_share)
      if (is_shared()) {
        shared_ = this_item::static_local<partial>(extent);
        share_out(items, extent,
                  [&](unsigned e) { shared_[e] = state.variable.combine.nothing(); });
        this_item::sync_work_group();
        return;
      }
    for (std::size_t e = 0; e != extent; ++e)
      detail::place(values_ + e, state.variable.combine.nothing());
  }

  typename Variable::reducer_type make_reducer() {
    return internals::make<typename Variable::reducer_type>(
        state_.variable.combine, is_shared() ? shared_ : values_, is_shared());
  }

  // Afterwards the group's leader may tell other groups of the results.
  template <class Group> void store_group_results(Group items) const {
    const auto store = [&](std::size_t e, const partial &total) {
      detail::place(result(e, items.get_group_linear_id(), items.get_group_linear_range()), total);
    };
    if (is_shared()) {
      this_item::sync_work_group();
      share_out(items, extent, [&](unsigned e) { store(e, shared_[e]); });
      return this_item::sync_work_group();
    }
    if constexpr (batch > 0)
      if (!this_item::on_cpu())
        return fold_in_batches(items, store);
    for (std::size_t e = 0; e != extent; ++e) {
      const partial total = detail::reduce(items, values_[e], state_.variable.combine);
      if (items.leader())
        store(e, total);
    }
  }

  template <class Group> void finish(Group workers, std::size_t groups) const {
    const combiner_type &combine = state_.variable.combine;
    if constexpr (is_long)
      if (!this_item::on_cpu())
        return share_out(workers, extent, [&](unsigned e) {
          partial total = *result(e, 0, groups);
          for (std::size_t i = 1; i < groups; ++i)
            total = combine(total, *result(e, i, groups));
          state_.variable.finish(e, total);
        });
    for (std::size_t e = 0; e != extent; ++e) {
      const partial *const results = result(e, 0, groups);
      const partial total =
          reduce_indices(workers, groups, combine, [=](std::size_t i) { return results[i]; });
      if (workers.leader())
        state_.variable.finish(e, total);
    }
  }

private:
  static bool is_shared() { return may_share && !this_item::on_cpu(); }

  // In the order in which neighbouring work-items of the last group read them.
  partial *result(std::size_t e, std::size_t group, std::size_t groups) const {
    return state_.group_results +
           (is_long && !this_item::on_cpu() ? group * extent + e : e * groups + group);
  }

  template <class Group, class Visit>
  static void share_out(Group items, unsigned count, const Visit &visit) {
    const auto step = static_cast<unsigned>(items.get_local_linear_range());
#pragma nounroll
    for (auto i = static_cast<unsigned>(items.get_local_linear_id()); i < count; i += step)
      visit(i);
  }

  // Every work-item of the group is here, and only one needs each total. So a single element takes
  // one barrier.
  template <class Group, class Store> void fold_in_batches(Group items, const Store &store) const {
    const combiner_type &combine = state_.variable.combine;
    const sub_group lanes = current_sub_group<Group::dimensions>();
    const team own{lanes,
                   lane_set::first_of(lanes.get_local_linear_range()),
                   {lanes.get_group_linear_id(), lanes.get_group_linear_range()}};
    partial *const slots = this_item::static_local<partial>(
        batch * (this_item::group_size_limit() / this_item::sub_group_width()));
    for (unsigned first = 0; first < extent; first += batch) {
      const unsigned count = std::min<unsigned>(batch, extent - first);
      for (unsigned e = 0; e != count; ++e) {
        const partial part = reduce_team(own, values_[first + e], combine);
        if (own.leads())
          detail::place(slots + own.among.index * batch + e, part);
      }
      this_item::sync_work_group();
      share_out(items, count, [&](unsigned e) {
        partial total = slots[e];
        for (unsigned i = 1; i < own.among.count; ++i)
          total = combine(total, slots[i * batch + e]);
        store(first + e, total);
      });
      if (extent > 1)
        this_item::sync_work_group();
    }
  }

  const reduction_state<I, Variable> &state_;
  partial *shared_ = nullptr;
  // `partial` may have no default constructor.
  union {
    partial values_[extent ? extent : 1];
  };
};

} // namespace detail
} // namespace _V1
} // namespace sycl
