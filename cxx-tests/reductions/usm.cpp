// Reductions into USM, over ranges and nd_ranges of every shape.
#include "check.hpp"
#include "shared_array.hpp"

using namespace sycl;

const property_list from_identity{property::reduction::initialize_to_identity()};

template <int D> std::size_t linear_id(item<D> it) { return it.get_linear_id(); }
template <int D> std::size_t linear_id(nd_item<D> it) { return it.get_global_linear_id(); }

// One reduction keeps the variable's value and the other replaces it.
template <class Space> void check_sums(queue &q, Space space, std::size_t n) {
  shared_array<std::size_t> sums(q, 2, 5);
  q.parallel_for(space, reduction(&sums[0], plus<>()),
                 reduction(&sums[1], std::plus<>(), from_identity),
                 [](auto it, auto &count, auto &indices) {
                   ++count;
                   indices += linear_id(it);
                 })
      .wait();
  CHECK_EQ(sums[0], 5 + n);
  CHECK_EQ(sums[1], n % 2 ? (n - 1) / 2 * n : n / 2 * (n - 1));
}

void shapes(queue &q) {
  for (const std::size_t n : {0, 1, 3, 257, 10007})
    check_sums(q, range(n), n);
  for (const range<3> shape :
       {range(4, 0, 4), range(7, 11, 13), range(5003, 1, 1), range(1, 2, 997)})
    check_sums(q, shape, shape.size());
  for (const nd_range<2> shape :
       {nd_range<2>({0, 4}, {2, 2}), nd_range<2>({3, 11}, {3, 11}), nd_range<2>({300, 2}, {1, 1}),
        nd_range<2>({70, 26}, {7, 13}), nd_range<2>({4, 4}, {2, 2}, {9, 9})})
    check_sums(q, shape, shape.get_global_range().size());
}

void past_two_to_the_32(queue &q) {
  constexpr std::size_t n = (std::size_t{1} << 32) + 15;
  check_sums(q, range(n), n);
}

struct results {
  double product = 2;
  float least = 0;
  float greatest = 0;
  half small_sum = 1;
  unsigned char all_bits = 0;
  short any_bit = 0x4000;
  unsigned odd_bits = 0;
  bool every = false;
};

void operations(queue &q) {
  shared_array<results> all(q, 1);
  results &r = all[0];
  q.submit([&](handler &h) {
     h.parallel_for<class Operations>(
         1001, reduction(&r.product, multiplies<>()),
         reduction(&r.least, minimum<>(), from_identity),
         reduction(&r.greatest, maximum<float>(), from_identity), reduction(&r.small_sum, plus<>()),
         reduction(&r.all_bits, bit_and<>(), from_identity), reduction(&r.any_bit, bit_or<>()),
         reduction(&r.odd_bits, 0, bit_xor<>()),
         reduction(&r.every, logical_and<>(), from_identity),
         [](int i, auto &product, auto &least, auto &greatest, auto &small_sum, auto &all_bits,
            auto &any_bit, auto &odd_bits, auto &every, kernel_handler) {
           product *= i % 100 ? 1 : 2;
           least.combine(i + 3.0F).combine(least.identity());
           greatest.combine(-3.0F - i);
           small_sum += half(1);
           all_bits &= i | 0x81;
           any_bit |= i;
           odd_bits ^= i;
           every.combine(i < 1001);
         });
   }).wait();
  CHECK(r.product == 4096 && r.least == 3 && r.greatest == -3 && r.small_sum == 1002);
  CHECK(r.all_bits == 0x81 && r.any_bit == 0x43FF && r.odd_bits == 1000 && r.every);
}

struct interval {
  interval(int from, int to) : low(from), high(to) {}
  int low;
  int high;
};

// Most work-items, and some whole groups, contribute nothing.
template <class Space> void without_an_identity(queue &q, Space space) {
  const auto hull = [](interval x, interval y) {
    return interval(std::min(x.low, y.low), std::max(x.high, y.high));
  };
  shared_array<interval> found(q, 2, interval(500, 501));
  CHECK_THROWS(errc::invalid, reduction(&found[0], hull, from_identity));
  q.parallel_for(space, reduction(&found[0], hull), reduction(&found[1], hull),
                 [](auto it, auto &some, auto &) {
                   const int i = static_cast<int>(linear_id(it));
                   if (i % 331 == 330)
                     some.combine({i, i + 1});
                 })
      .wait();
  CHECK(found[0].low == 330 && found[0].high == 993);
  CHECK(found[1].low == 500 && found[1].high == 501);
}

template <class Space> void histogram(queue &q, Space space) {
  constexpr std::size_t bins = 7;
  shared_array<int> counts(q, bins + 1, 100);
  shared_array<double> last(q, bins, 1e9);
  q.parallel_for(space, reduction(span<int, bins>(counts.data(), bins), plus<>()),
                 reduction(span<double, bins>(last.data(), bins), -1, maximum<>(), from_identity),
                 [](auto it, auto &count, auto &greatest) {
                   static_assert(std::remove_reference_t<decltype(count)>::dimensions == 1);
                   const std::size_t i = linear_id(it);
                   count[i % 5]++;
                   count[5] += 2;
                   greatest[i % 5].combine(static_cast<double>(i));
                 })
      .wait();
  for (int bin = 0; bin < 5; ++bin)
    CHECK(counts[bin] == 300 && last[bin] == 995 + bin);
  CHECK(counts[5] == 2100 && counts[6] == 100 && counts[bins] == 100 && last[6] == -1);
}

// A GPU's work-groups share the integers' results, and fold the others' in several batches.
template <class Space> void long_spans(queue &q, Space space) {
  constexpr std::size_t bins = 40;
  shared_array<int> counts(q, bins, 100);
  shared_array<long> least(q, bins);
  shared_array<float> sums(q, bins, 7);
  q.parallel_for(space, reduction(span<int, bins>(counts.data(), bins), plus<>()),
                 reduction(span<long, bins>(least.data(), bins), minimum<>(), from_identity),
                 reduction(span<float, bins>(sums.data(), bins), plus<>()),
                 [](auto it, auto &count, auto &lowest, auto &sum) {
                   const auto i = static_cast<long>(linear_id(it));
                   ++count[i % bins];
                   lowest[i % bins].combine(-i);
                   sum[i % bins] += static_cast<float>(i % bins);
                 })
      .wait();
  for (int bin = 0; bin < 40; ++bin)
    CHECK(counts[bin] == 125 && least[bin] == -960 - bin && sums[bin] == 7 + 25 * bin);
}

// Rounding makes the sum depend on its order, which must not depend on timing.
void repeatable_sums(queue &q) {
  constexpr int n = 20011, launches = 20;
  shared_array<float> sums(q, launches);
  for (float &sum : sums)
    q.parallel_for(n, reduction(&sum, plus<>()), [](int i, auto &s) { s += 1.0F / (i + 1); });
  q.wait();
  double exact = 0;
  for (int i = 0; i < n; ++i)
    exact += 1.0 / (i + 1);
  CHECK(std::abs(sums[0] - exact) < 1e-3);
  for (const float sum : sums)
    CHECK_EQ(sum, sums[0]);
}

void empty_nd_ranges_ignore_the_local_size(queue &q) {
  shared_array<int> sums(q, 2, 5);
  const property::reduction::initialize_to_identity reset;
  q.parallel_for(nd_range<2>({7, 0}, {2, 100000}), reduction(&sums[0], plus<>(), reset),
                 [](nd_item<2>, auto &sum) { ++sum; });
  q.parallel_for(nd_range<1>(0, 0), reduction(&sums[1], plus<>(), reset),
                 [](nd_item<1>, auto &sum) [[sycl::reqd_work_group_size(24)]] { ++sum; });
  q.wait();
  CHECK(sums[0] == 0 && sums[1] == 0);
}

void queries_and_attributes_ignore_the_reduction(queue &q) {
  shared_array<std::size_t> sums(q, 2);
  q.parallel_for(nd_range<1>(4, 2, 10), reduction(&sums[0], plus<>()),
                 [](nd_item<1>, auto &sum) { sum += khr::this_nd_item<1>().get_global_id(0); });
  q.parallel_for(range(32), reduction(&sums[1], plus<>()),
                 [](item<1>, auto &sum) [[sycl::reqd_work_group_size(16)]] { ++sum; });
  q.wait();
  CHECK(sums[0] == 46 && sums[1] == 32);
}

int main() {
  queue q;
  shapes(q);
#ifdef __OPTIMIZE__
  if (check::is_simulated())
    check::skip("billions of work-items, which take minutes to simulate");
  else
    past_two_to_the_32(q);
#else
  check::skip("billions of work-items, which take minutes unoptimised");
#endif
  empty_nd_ranges_ignore_the_local_size(q);
  queries_and_attributes_ignore_the_reduction(q);
  operations(q);
  without_an_identity(q, range(1000));
  without_an_identity(q, nd_range<1>(1000, 40));
  histogram(q, range(1000));
  histogram(q, nd_range<1>(1000, 40));
  long_spans(q, range(25, 40));
  long_spans(q, nd_range<1>(1000, 20));
  repeatable_sums(q);
}
