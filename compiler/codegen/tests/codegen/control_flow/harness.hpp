// Runs a generated kernel on the device and on the host, and compares each work-item's result.
//
// A kernel is a generic lambda that takes a `device_item` or a `host_item`. A hierarchical one
// takes a `sycl::group` or a `host_group`.
#pragma once

#include <sycl/sycl.hpp>

#include <algorithm>
#include <csetjmp>
#include <cstdio>
#include <vector>

// What a work-item can do with others. Those before BARRIER join a sub-group.
enum operation : unsigned char {
  LANE_SUM,
  LANE_SCAN,
  LANE_ANY,
  LANE_SHUFFLE,
  BARRIER,
  EXCHANGE,
  SUM,
  SCAN,
  ANY,
  BROADCAST,
  RETURNED
};

constexpr unsigned groups = 3, inputs = 256;

struct work_item {
  const unsigned *data;
  unsigned group, local, size;
  // A zero that the compiler must take to differ between work-items.
  unsigned zero;
};

struct device_item : work_item {
  template <operation Operation> unsigned call(unsigned x) {
    const sycl::plus<unsigned> plus;
    if constexpr (Operation < BARRIER) {
      const sycl::sub_group lanes = item.get_sub_group();
      if constexpr (Operation == LANE_SHUFFLE)
        return sycl::select_from_group(lanes, x, x % lanes.get_local_linear_range());
      else if constexpr (Operation == LANE_SUM)
        return sycl::reduce_over_group(lanes, x, plus);
      else if constexpr (Operation == LANE_SCAN)
        return sycl::exclusive_scan_over_group(lanes, x, plus);
      else
        return sycl::any_of_group(lanes, x % 16 == 0);
    } else if constexpr (Operation == SUM) {
      return sycl::reduce_over_group(item.get_group(), x, plus);
    } else if constexpr (Operation == SCAN) {
      return sycl::exclusive_scan_over_group(item.get_group(), x, plus);
    } else if constexpr (Operation == ANY) {
      return sycl::any_of_group(item.get_group(), x % 64 == 0);
    } else if constexpr (Operation == BROADCAST) {
      return sycl::group_broadcast(item.get_group(), x, size / 2);
    } else {
      // Two halves in turn, so that one barrier is enough.
      half = size - half;
      if (Operation == EXCHANGE)
        tile[half + local] = x;
      sycl::group_barrier(item.get_group());
      return Operation == EXCHANGE ? tile[half + ((local + 1) % size)] : x;
    }
  }

  sycl::nd_item<2> item;
  unsigned *tile;
  unsigned half;
};

// Runs from its start in each round, and stops at the first operation whose result is unknown.
struct host_item : work_item {
  template <operation Operation> unsigned call(unsigned x) {
    if (calls < results.size())
      return results[calls++];
    waits_at = Operation;
    value = x;
    std::longjmp(stop, 1); // NOLINT(modernize-avoid-setjmp-longjmp): far cheaper than a throw.
  }

  template <class Kernel> void run(const Kernel &kernel) {
    calls = 0;
    if (setjmp(stop) == 0) { // NOLINT(modernize-avoid-setjmp-longjmp)
      value = kernel(*this);
      waits_at = RETURNED;
    }
  }

  std::vector<unsigned> results;
  unsigned calls, value;
  operation waits_at;
  std::jmp_buf stop;
};

// The result of the collective at which `items[own]` waits, with items `first` to `last`.
inline unsigned collective(const std::vector<host_item> &items, unsigned own, unsigned first,
                           unsigned last) {
  const operation kind = items[own].waits_at;
  if (kind == LANE_SHUFFLE || kind == BROADCAST)
    return items[kind == BROADCAST ? last / 2 : first + (items[own].value % (last - first))].value;
  unsigned result = 0;
  for (unsigned i = first; i < (kind == LANE_SCAN || kind == SCAN ? own : last); ++i) {
    if (items[i].waits_at == RETURNED)
      continue;
    if (kind == LANE_ANY || kind == ANY)
      result |= items[i].value % (kind == ANY ? 64 : 16) == 0;
    else
      result += items[i].value;
  }
  return result;
}

// Gives every waiting work-item its result. False if none waits.
inline bool answer(std::vector<host_item> &items, std::vector<unsigned> &tile, unsigned &half,
                   unsigned width) {
  const auto size = static_cast<unsigned>(items.size());
  const auto any_at = [&](operation from, operation to) {
    return std::any_of(items.begin(), items.end(),
                       [&](auto &item) { return item.waits_at >= from && item.waits_at <= to; });
  };
  if (any_at(BARRIER, EXCHANGE))
    half = size - half;
  for (const host_item &item : items)
    if (item.waits_at == EXCHANGE)
      tile[half + item.local] = item.value;
  for (host_item &item : items) {
    const unsigned first = item.local / width * width;
    if (item.waits_at < BARRIER)
      item.results.push_back(collective(items, item.local, first, std::min(first + width, size)));
    else if (item.waits_at == BARRIER)
      item.results.push_back(item.value);
    else if (item.waits_at == EXCHANGE)
      item.results.push_back(tile[half + ((item.local + 1) % size)]);
    else if (item.waits_at != RETURNED)
      item.results.push_back(collective(items, item.local, 0, size));
  }
  return any_at(LANE_SUM, BROADCAST);
}

// As many words as any logical range has.
constexpr unsigned tile_size = 128;

struct host_h_item {
  unsigned logical, physical;
};

// Runs a hierarchical kernel's work-items one after another.
struct host_group {
  template <class Work> void parallel_for_work_item(Work work) const {
    parallel_for_work_item(size, work);
  }
  template <class Work> void parallel_for_work_item(sycl::range<2> extent, Work work) const {
    for (unsigned y = 0; y < extent[0]; ++y)
      for (unsigned x = 0; x < extent[1]; ++x)
        work(host_h_item{static_cast<unsigned>((y * extent[1]) + x),
                         static_cast<unsigned>((y % size[0] * size[1]) + (x % size[1]))});
  }

  sycl::range<2> size;
};

inline unsigned logical(host_h_item item) { return item.logical; }
inline unsigned physical(host_h_item item) { return item.physical; }
inline unsigned logical(sycl::h_item<2> item) { return item.get_local().get_linear_id(); }
inline unsigned physical(sycl::h_item<2> item) { return item.get_physical_local().get_linear_id(); }

struct host_word {
  explicit host_word(host_group) {}
  unsigned &operator()(host_h_item item) { return words[item.physical]; }

  unsigned words[tile_size];
};

template <class Group>
using own_word = std::conditional_t<std::is_same_v<Group, host_group>, host_word,
                                    sycl::private_memory<unsigned, 2>>;

struct launch {
  unsigned seed, rows, columns;
  // Of a sub-group, if the kernel uses them.
  unsigned width;
};

class harness {
public:
  harness() = default;
  harness(const harness &) = delete;
  harness &operator=(const harness &) = delete;
  ~harness() { sycl::free(data_, queue_); }

  template <class Kernel> void range(launch shape, Kernel kernel) {
    const unsigned size = shape.rows * shape.columns;
    const auto expect = [&] { return on_host(shape, kernel); };
    check(shape, expect, false, [&](const unsigned *data, unsigned *out) {
      queue_.parallel_for(groups * size, [=](sycl::id<1> index) {
        const unsigned i = index;
        work_item item{data, i / size, i % size, size, out[i]};
        out[i] = kernel(item);
      });
    });
  }

  template <unsigned Width, bool Reduces, class Kernel> void nd_range(launch shape, Kernel kernel) {
    const unsigned size = shape.rows * shape.columns;
    const sycl::nd_range<2> space({shape.rows, groups * shape.columns},
                                  {shape.rows, shape.columns});
    // A GPU has only some of the CPU's sizes.
    const auto widths = queue_.get_device().get_info<sycl::info::device::sub_group_sizes>();
    if (Width != 0 && std::count(widths.begin(), widths.end(), Width) == 0)
      return;
    const auto expect = [&] { return on_host(shape, kernel); };
    check(shape, expect, Reduces, [&](const unsigned *data, unsigned *out) {
      queue_.submit([&](sycl::handler &h) {
        const sycl::local_accessor<unsigned> tile(2 * size, h);
        const auto body = [=](sycl::nd_item<2> it, auto &...sum) {
          const unsigned group = it.get_group(1), local = it.get_local_linear_id();
          unsigned &own = out[(group * size) + local];
          tile[local] = tile[size + local] = local;
          sycl::group_barrier(it.get_group());
          device_item item{{data, group, local, size, own}, it, &tile[0], 0};
          own = kernel(item);
          ((sum += own), ...);
        };
        const auto start = [&](auto... sum) {
          if constexpr (Width == 0)
            h.parallel_for(space, sum..., body);
          else
            h.parallel_for(space, sum...,
                           [=](sycl::nd_item<2> it, auto &...sums)
                               [[sycl::reqd_sub_group_size(Width)]] { body(it, sums...); });
        };
        if constexpr (Reduces)
          start(sycl::reduction(out + (groups * size), sycl::plus<unsigned>()));
        else
          start();
      });
    });
  }

  template <class Kernel> void hierarchical(launch shape, Kernel kernel) {
    const sycl::range<2> local(shape.rows, shape.columns);
    const unsigned size = shape.rows * shape.columns;
    const auto expect = [&] {
      std::vector<unsigned> results(groups * size);
      for (unsigned group = 0; group < groups; ++group)
        kernel(host_group{local}, {data_, group, 0, size, 0}, &results[group * size]);
      return results;
    };
    check(shape, expect, false, [&](const unsigned *data, unsigned *out) {
      queue_.submit([&](sycl::handler &h) {
        h.parallel_for_work_group(sycl::range(1, groups), local, [=](sycl::group<2> g) {
          const unsigned group = g[1];
          kernel(g, {data, group, 0, size, 0}, out + (group * size));
        });
      });
    });
  }

  [[nodiscard]] int status() const { return failures_ != 0; }

private:
  template <class Expect, class Submit>
  void check(launch shape, const Expect &expect, bool reduces, const Submit &submit) {
    const unsigned size = shape.rows * shape.columns;
    unsigned *const out = data_ + inputs, state = shape.seed;
    for (int round = 0; round < 4; ++round) {
      std::generate(data_, out, [&] { return (state = (state * 1664525) + 1013904223) >> 4; });
      std::fill(out, out + (groups * size) + 1, 0);
      try {
        submit(data_, out);
        queue_.wait_and_throw();
      } catch (const sycl::exception &error) {
        return fail(shape, error.what());
      }
      std::vector<unsigned> expected = expect();
      unsigned sum = 0;
      for (const unsigned each : expected)
        sum += each;
      expected.push_back(reduces ? sum : 0);
      if (!std::equal(expected.begin(), expected.end(), out))
        return fail(shape, "the results differ");
    }
  }

  template <class Kernel> std::vector<unsigned> on_host(launch shape, const Kernel &kernel) {
    const unsigned size = shape.rows * shape.columns;
    std::vector<unsigned> results;
    for (unsigned group = 0; group < groups; ++group) {
      std::vector<host_item> items(size);
      std::vector<unsigned> tile(2 * size);
      for (unsigned local = 0; local < size; ++local) {
        static_cast<work_item &>(items[local]) = {data_, group, local, size, 0};
        tile[local] = tile[size + local] = local;
      }
      unsigned half = 0;
      do {
        for (host_item &item : items)
          item.run(kernel);
      } while (answer(items, tile, half, shape.width ? shape.width : size));
      for (const host_item &item : items)
        results.push_back(item.value);
    }
    return results;
  }

  void fail(launch shape, const char *why) {
    std::printf("seed %u: %s\n", shape.seed, why);
    std::fflush(stdout);
    ++failures_;
  }

  sycl::queue queue_;
  unsigned *data_ = sycl::malloc_shared<unsigned>(inputs + (groups * 1024) + 1, queue_);
  int failures_ = 0;
};
