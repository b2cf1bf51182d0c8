// range, id and nd_range are constant expressions, so the compiler makes most of these checks.
// FLAGS: -std=c++23
// NOLINTBEGIN(bugprone-inc-dec-in-conditions): the results of `++` and `--` are under test.
#include "check.hpp"

#include <sycl/index_space.hpp>

using sycl::id;
using sycl::nd_range;
using sycl::range;

static_assert(std::is_same_v<decltype(range{1, 2, 3}), range<3>>);
static_assert(std::is_same_v<decltype(id{range{1, 2}}), id<2>>);
static_assert(std::is_same_v<decltype(nd_range{range{4, 4}, range{2, 2}}), nd_range<2>>);
static_assert(std::is_trivially_copyable_v<range<2>> && sizeof(id<3>) == 3 * sizeof(std::size_t));
static_assert(std::is_convertible_v<id<1>, int> && !std::is_convertible_v<id<2>, std::size_t>);
static_assert(!std::is_convertible_v<range<1>, std::size_t>);
static_assert(!std::is_constructible_v<range<2>, int> && !std::is_constructible_v<id<1>, int, int>);

constexpr id<2> a(12, 5);
constexpr id<2> b(3, 2);
static_assert(id<3>() == id(0, 0, 0) && range(2, 3, 5).size() == 30 && a.get(1) == 5);
static_assert(a + b == id(15, 7) && a - b == id(9, 3) && a * b == id(36, 10));
static_assert(a / b == id(4, 2) && a % b == id(0, 1) && a + range(1, 2) == id(13, 7));
static_assert((a << b) == id(96, 20) && (a >> 1) == id(6, 2) && (1U << b) == id(8, 4));
static_assert((a & 6) == id(4, 4) && (a | b) == id(15, 7) && (a ^ 1L) == id(13, 4));
static_assert((a % b && a) == id(0, 1) && (a % b || 0) == id(0, 1) && 20 - a == id(8, 15));
static_assert((a < 12) == id(0, 1) && (a <= 12) == id(1, 1) && (a > 5) == id(1, 0));
static_assert((a >= 6) == id(1, 0) && +a == a && -a + a == id<2>() && a != b);

enum { limit = 9 };
constexpr id<1> i = 7;
static_assert(i == 7 && 8U == i + 1 && i != 8L && i < limit && !(i > 7) && "abcdefgh"[i] == 'h');
static_assert(i * 0.5F == 3.5F && 1.0 / (i + 1) == 0.125 && i - 7.5 < 0 && i < 7.5 && 7.5 != i);

static_assert(nd_range<2>({12, 6}, {4, 3}).get_group_range() == range(3, 2));
static_assert(nd_range<1>(0, 0).get_group_range() == range(0));
static_assert(nd_range<1>(8, 4, 3).get_offset() == 3 && nd_range<1>(8, 4, 3) != nd_range<1>(8, 4));

// Braces take an `int` that is not a constant.
constexpr bool braces_take(int n) {
  return sycl::range<1>{n}.size() == 2 && sycl::range{n, 3U}.size() == 6 &&
         sycl::id<3>{n, n, n}[2] == 2;
}
static_assert(braces_take(2));

int main() {
  range r(4, 9);
  CHECK(r++ == range(4, 9) && r == range(5, 10));
  CHECK(--r == range(4, 9) && r-- == range(4, 9) && ++r == range(4, 9));
  CHECK((r *= 3) == range(12, 27) && (r /= range(2, 9)) == range(6, 3));
  CHECK((r += 2) == range(8, 5) && (r -= 1) == range(7, 4) && (r %= 5) == range(2, 4));
  CHECK((r <<= 2) == range(8, 16) && (r >>= 1) == range(4, 8) && (r |= 1) == range(5, 9));
  CHECK((r &= 12) == range(4, 8) && (r ^= 4) == range(0, 12));
  r[0] = 2;
  CHECK_EQ(r.size(), 24);
}
// NOLINTEND(bugprone-inc-dec-in-conditions)
