// multi_ptr and span.
// FLAGS: -O2 -std=c++17
// FLAGS: -O2 -std=c++20
#include "parts/expect.hpp"

#include <algorithm>
#include <array>
#include <vector>

using namespace sycl;
using access::address_space;
using access::decorated;

template <typename From, typename To>
constexpr bool only_explicit =
    std::is_constructible_v<To, From> && !std::is_convertible_v<From, To>;

static_assert(std::is_same_v<addrspace, address_space> &&
              global_ptr<int>::address_space == addrspace_global &&
              local_ptr<int>::address_space == addrspace_local &&
              private_ptr<int>::address_space == addrspace_private &&
              generic_ptr<int>::address_space == addrspace_generic);
static_assert(std::is_convertible_v<int *, global_ptr<int>>);
static_assert(only_explicit<int *, raw_global_ptr<int>>);
static_assert(std::is_convertible_v<raw_local_ptr<int>, decorated_local_ptr<const int>>);
static_assert(std::is_convertible_v<raw_local_ptr<int>, raw_local_ptr<void>>);
static_assert(only_explicit<raw_local_ptr<void>, raw_local_ptr<int>>);
static_assert(only_explicit<raw_generic_ptr<int>, raw_private_ptr<int>>);
static_assert(!std::is_convertible_v<raw_local_ptr<int>, raw_global_ptr<int>>);
static_assert(!std::is_constructible_v<raw_local_ptr<int>, raw_local_ptr<const int>>);
static_assert(!std::is_constructible_v<raw_local_ptr<int>, raw_local_ptr<const void>>);
static_assert(!std::is_constructible_v<raw_global_ptr<int>, accessor<int, 1, access_mode::read>>);
static_assert(!std::is_constructible_v<raw_global_ptr<int>, local_accessor<int>>);

static_assert(sizeof(span<int, 3>) == sizeof(int *) && std::is_trivially_copyable_v<span<int>>);
static_assert(std::is_convertible_v<span<int, 3>, span<const int>>);
static_assert(only_explicit<span<int>, span<int, 3>>);
static_assert(!std::is_constructible_v<span<int, 2>, span<int, 3>>);
static_assert(!std::is_constructible_v<span<int>, const std::vector<int> &>);

void pointer_arithmetic(checker &c) {
  int memory[4] = {30, 10, 20, 0};
  const auto first = address_space_cast<address_space::private_space, decorated::yes>(memory);
  auto p = first + c.one;
  EXPECT_TYPE(decorated_private_ptr<int>, p);
  EXPECT(*p == 10 && p[1] == 20 && p[1U] == 20 && p - first == 1);
  EXPECT(*p++ == 10);
  EXPECT(*--p == 10);
  EXPECT(*(p += 2) == 0 && *(p - 1) == 20);
  EXPECT(first < p && p >= p && p != first && p != nullptr && nullptr < p && !(p <= nullptr));
  EXPECT(*std::min_element(first, p) == 10);

  raw_generic_ptr<int> generic;
  EXPECT(generic == nullptr && !generic);
  generic = p;
  EXPECT(static_cast<raw_private_ptr<const int>>(generic).get_raw() == memory + 3);

  const decorated_private_ptr<void> untyped = first;
  EXPECT(static_cast<decorated_private_ptr<int>>(untyped) == first);

  private_ptr<int> legacy = make_ptr<int, address_space::private_space>(memory);
  legacy = memory + 2;
  const int *raw = legacy;
  EXPECT(*raw == 20 && legacy == raw);
}

void spans(checker &c) {
  int memory[5] = {c.one, 2, 3, 4, 5};
  const span whole(memory);
  static_assert(whole.extent == 5 && decltype(whole.subspan<2>())::extent == 3);
  EXPECT(whole.size_bytes() == 20 && whole.front() == 1 && *whole.rbegin() == 5);
  EXPECT(whole.first<2>().back() == 2 && whole.last<2>()[0] == 4 && whole.last(1)[0] == 5);
  EXPECT(whole.subspan(1, 3).back() == 4 && whole.subspan(5).empty() && span<int>().empty());
  EXPECT(span(memory + 1, memory + 3).size() == 2 && span(memory, 0).empty());
  as_writable_bytes(whole)[4] = std::byte{9};
  EXPECT(memory[1] == 9 && as_bytes(whole.first(2)).size() == 8);
}

void spans_of_containers() {
  std::vector<int> values{1, 2, 3};
  const std::array<int, 2> fixed{4, 5};
  EXPECT_TYPE(span<int>, span(values));
  static_assert(std::is_same_v<decltype(span(fixed)), span<const int, 2>>);
  CHECK_EQ(span(values).back() + span(fixed).front(), 7);
  CHECK_EQ(span<const int>(values.begin() + 1, values.end()).front(), 2);
}

void pointers_from_accessors() {
  int input[2] = {3, 4};
  int output[2] = {};
  {
    queue q;
    buffer<int> from(input, 2);
    buffer<int> to(output, 2);
    q.submit([&](handler &h) {
      const accessor in(from, h, read_only);
      const accessor out(to, h, write_only);
      const local_accessor<int> staged(2, h);
      h.parallel_for(nd_range<1>(2, 2), [=](nd_item<1> item) {
        const multi_ptr source(in);
        EXPECT_TYPE(const raw_global_ptr<const int>, source);
        const raw_local_ptr<int> shared = staged;
        const global_ptr<int> target = out;
        const size_t i = item.get_local_id(0);
        shared[i] = source[i];
        group_barrier(item.get_group());
        target[i] = raw_generic_ptr<const int>(staged)[1 - i];
      });
    });
  }
  CHECK(output[0] == 4 && output[1] == 3);
}

int main() {
  run_on_host_and_device<pointer_arithmetic, spans>();
  spans_of_containers();
  pointers_from_accessors();
}
