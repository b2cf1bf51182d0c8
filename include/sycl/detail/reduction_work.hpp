// How the work-items of a kernel with reductions share out its range or nd_range.
#pragma once

#include <sycl/detail/kernel_commands.hpp>

#include <algorithm>

namespace sycl {
inline namespace _V1 {
namespace detail {

// A range, which the work-items of a one-dimensional launch share out.
template <int Dimensions> struct range_work {
  using argument = item<Dimensions>;
  static constexpr int launch_dimensions = 1;
  // The work-group memory that reductions may take on a GPU.
  static constexpr std::size_t spare_local_bytes = 16 << 10;

  template <class Visit> void for_each(const Visit &visit) const {
    const std::size_t count = extent.size();
    const std::size_t worker = this_item::global_id<1>()[0];
    const std::size_t workers = this_item::global_size<1>()[0];
    if (!this_item::on_cpu())
      return for_each_on_gpu(static_cast<unsigned>(worker), static_cast<unsigned>(workers), visit);
    // One block of indices for each sub-group, a row at a time, so that its lanes are neighbours.
    const std::size_t width = this_item::sub_group_width(), lane = worker % width;
    const std::size_t block = worker / width, blocks = workers / width;
    const std::size_t longer_blocks = count % blocks;
    std::size_t start = count / blocks * block + std::min(block, longer_blocks);
    const std::size_t end = start + count / blocks + (block < longer_blocks);
    constexpr int last = Dimensions - 1;
    while (start != end) {
      const id<Dimensions> first = delinearize(start, extent);
      const std::size_t run = std::min(end - start, extent[last] - first[last]);
      const auto visit_lane = [&](std::size_t done) {
        id<Dimensions> index = first;
        index[last] += done + lane;
        visit(internals::make<argument>(index, extent));
      };
      // Whole vectors apart from the last, so that they need no mask.
      const std::size_t whole = run - run % width;
      for (std::size_t done = 0; done != whole; done += width)
        visit_lane(done);
      if (lane < run % width)
        visit_lane(whole);
      start += run;
    }
  }

  // Teams of neighbours take rows in turn, so that no element needs a division.
  template <class Visit>
  void for_each_on_gpu(unsigned worker, unsigned workers, const Visit &visit) const {
    constexpr int last = Dimensions - 1;
    id<Dimensions> index;
    const auto visit_row = [&](unsigned first, unsigned step) {
      for (std::size_t i = first; i < extent[last]; i += step) {
        index[last] = i;
        visit(internals::make<argument>(index, extent));
      }
    };
    if constexpr (Dimensions == 1) {
      visit_row(worker, workers);
    } else {
      const unsigned size = 1U << team_bits, team = worker >> team_bits,
                     teams = workers >> team_bits;
      const std::size_t rows =
          team < teams && extent[last] != 0 ? extent[0] * (Dimensions == 3 ? extent[1] : 1) : 0;
      for (std::size_t row = team; row < rows; row += teams) {
        index[0] = Dimensions == 3 ? row / extent[1] : row;
        if constexpr (Dimensions == 3)
          index[1] = row % extent[1];
        visit_row(worker & (size - 1), size);
      }
    }
  }

  // A CPU gets a few blocks for each core, to even out the load; a GPU as many work-items as it
  // can hold at once. Even an empty range has a group, which writes the result.
  olsycl_geometry geometry(command_group &command, olsycl_kernel *entry) {
    const olsycl_device &where = command.target_device();
    // On the CPU, a whole number of sub-groups of any size.
    const std::size_t size =
        where.is_cpu ? 32 : std::min<std::size_t>(256, command.group_limit(entry));
    const std::size_t most = where.compute_units * (where.is_cpu ? 4 : 8);
    std::size_t needed = extent.size() / size + (extent.size() % size != 0);
    if (where.is_cpu)
      needed = std::max(needed, std::min<std::size_t>(extent.size(), where.compute_units));
    const std::size_t groups = std::max<std::size_t>(1, std::min(needed, most));
    if (Dimensions > 1 && !where.is_cpu)
      choose_teams(groups * size);
    return group_geometry<1>(groups, size);
  }

  // A team is a warp, or more if there would be too few rows to even out the load. It is never
  // larger than a row needs.
  void choose_teams(std::size_t workers) {
    const std::size_t length = extent[Dimensions - 1], rows = length ? extent.size() / length : 0;
    for (std::size_t size = 1; size < length && 2 * size <= workers; size *= 2, ++team_bits)
      if (size >= 32 && rows >= 4 * (workers / size))
        break;
  }

  range<Dimensions> extent;
  // On a GPU, the logarithm of the number of work-items that share a row.
  unsigned team_bits = 0;
};

// An nd_range, which is launched as it is.
template <int Dimensions> struct nd_range_work {
  using argument = nd_item<Dimensions>;
  static constexpr int launch_dimensions = Dimensions;
  // The kernel may need nearly all of it.
  static constexpr std::size_t spare_local_bytes = 2 << 10;

  template <class Visit> void for_each(const Visit &visit) const {
    this_item::set_launch_offset(offset);
    if (!empty)
      visit(internals::make<argument>(offset));
    // The kernel's own barriers and collectives must not wait for work-items that have left it.
    this_item::finish_work_item();
  }

  id<Dimensions> offset;
  // An empty nd_range gets one work-group, which only writes the result.
  bool empty;
};

} // namespace detail
} // namespace _V1
} // namespace sycl
