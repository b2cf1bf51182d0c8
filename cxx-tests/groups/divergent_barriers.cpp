// Work-items that reach different barriers each go on in their own branch.
// FLAGS: -O2
// FLAGS: -O0 -g
// UNCHECKED: all
#include <sycl/sycl.hpp>

#include "check.hpp"
#include "shared_array.hpp"

constexpr int size = 128;

// `kernel` takes the item, its number and work-group memory, and gives the work-item's result.
template <class Kernel> shared_array<int> run(sycl::queue &q, Kernel kernel) {
  shared_array<int> results(q, 2 * size);
  q.submit([&](sycl::handler &h) {
     const sycl::local_accessor<int> tile(size, h);
     h.parallel_for(sycl::nd_range<1>(2 * size, size), [=, out = results.data()](auto it) {
       out[it.get_global_id(0)] = kernel(it, static_cast<int>(it.get_local_id(0)), &tile[0]);
     });
   }).wait();
  return results;
}

// Whole wavefronts take each arm on a GPU, which may run the arms of one in turn.
void both_arms(sycl::queue &q, int bit) {
  const auto results = run(q, [=](sycl::nd_item<1> it, int i, int *tile) {
    int own = 0;
    if (i & bit) {
      tile[i] = i;
      sycl::group_barrier(it.get_group());
      own = tile[i ^ bit] + 100;
    } else {
      tile[i] = -i;
      sycl::group_barrier(it.get_group());
      own = tile[i ^ bit] * 2;
    }
    return own + sycl::reduce_over_group(it.get_group(), 1, sycl::plus<int>());
  });
  for (int at = 0; at < 2 * size; ++at) {
    const int other = (at % size) ^ bit;
    CHECK_EQ(results[at], size + (at & bit ? 100 - other : 2 * other));
  }
}

// Those that leave the loop first wait at the collective for the rest.
void uneven_loop_before_a_collective(sycl::queue &q) {
  const auto results = run(q, [](sycl::nd_item<1> it, int i, int *) {
    int sum = 0;
    for (int n = i; n < 300; n += size) {
      sycl::group_barrier(it.get_group());
      sum += n;
    }
    return sycl::reduce_over_group(it.get_group(), sum, sycl::plus<int>());
  });
  for (const int result : results)
    CHECK_EQ(result, 299 * 300 / 2);
}

// Those that return after a barrier of their own do not count in the others' collective.
void return_after_another_barrier(sycl::queue &q) {
  const auto results = run(q, [](sycl::nd_item<1> it, int i, int *) {
    if (i % 2) {
      sycl::group_barrier(it.get_group());
      return 0;
    }
    sycl::group_barrier(it.get_group());
    return sycl::reduce_over_group(it.get_sub_group(), 1, sycl::plus<int>());
  });
  for (int at = 0; at < 2 * size; ++at)
    CHECK_EQ(results[at], at % 2 ? 0 : 16);
}

// No order of the work-items gives these a meaning.
void different_collectives_fail(sycl::queue &q) {
  const auto apart = [](sycl::nd_item<1> it, int i, int *) {
    return i % 2 ? sycl::reduce_over_group(it.get_group(), i, sycl::plus<int>())
                 : sycl::reduce_over_group(it.get_group(), i, sycl::maximum<int>());
  };
  try {
    run(q, apart);
    CHECK(false);
  } catch (const sycl::exception &error) {
    CHECK(error.code() == sycl::errc::kernel);
    CHECK(std::string(error.what()).find("different barriers") != std::string::npos);
  }
}

int main() {
  sycl::queue q;
  both_arms(q, 64);
  if (q.get_device().is_cpu()) {
    different_collectives_fail(q);
    both_arms(q, 1);
    return_after_another_barrier(q);
    uneven_loop_before_a_collective(q);
  }
}
