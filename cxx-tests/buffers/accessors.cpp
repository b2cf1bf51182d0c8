// The forms of accessor, the order that they give commands, and explicit copies.
// FLAGS: -O2
// FLAGS: -O0 -std=c++23
#include "check.hpp"
#include "latch.hpp"

using namespace sycl;
using ints = std::vector<int>;

static_assert(sizeof(accessor<int, 0>) == 32 && sizeof(accessor<int, 3>) == 80);
static_assert(sizeof(local_accessor<int, 2>) == 56 && sizeof(sampler) == 16);

namespace {

ints counting(std::size_t count) {
  ints values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

template <class Expected, class Actual> void is_a(const Actual &) {
  static_assert(std::is_same_v<Expected, Actual>);
}

void types_are_deduced(queue &q) {
  using mode = access_mode;
  buffer<int, 2> b({4, 4});
  q.submit([&](handler &h) {
    is_a<accessor<int, 2>>(accessor{b, h});
    is_a<accessor<int, 2, mode::write>>(accessor(b, h, write_only, {no_init}));
    is_a<accessor<int, 2, mode::read>>(accessor(b, h, {2, 2}, {1, 1}, read_only));
    is_a<accessor<int, 2, mode::read, target::host_task>>(b.get_access(h, read_only_host_task));
    is_a<accessor<int, 2>>(b.get_access(h, range(1, 1)));
    is_a<accessor<int, 2>>(accessor(b, range(1, 1), id(1, 1), no_init));

    const accessor writable(b, h, no_init);
    const accessor<const int, 2> converted = writable;
    const accessor<int, 2, mode::read> back = converted;
    CHECK(back.byte_size() == 64 && !back.is_placeholder() && accessor(b).is_placeholder());
    CHECK(writable.has_property<property::no_init>() &&
          !accessor(b).has_property<property::no_init>());
    const accessor copy = writable;
    CHECK(copy == writable && writable != accessor(b, h, no_init));
    CHECK_EQ(std::hash<accessor<int, 2>>()(copy), std::hash<accessor<int, 2>>()(writable));
    CHECK_THROWS(errc::invalid, accessor(b, h, read_only, no_init));
    CHECK_THROWS(errc::invalid, accessor(b, h, {2, 2}, {3, 0}));
  });
  is_a<host_accessor<int, 2, mode::read>>(b.get_host_access(range(1, 1), read_only));
  is_a<host_accessor<int, 2>>(host_accessor{b});
  const host_accessor<const int, 2> read_only_view = host_accessor(b);
  CHECK(read_only_view.size() == 16 && host_accessor<int>().empty());
}

void ranged_accessors_reach_only_their_box(queue &q) {
  ints values = counting(24);
  int sum = 0;
  {
    buffer<int, 3> cube(values.data(), {2, 3, 4});
    buffer<int> total(&sum, 1);
    q.submit([&](handler &h) {
      const accessor box(cube, h, range(1, 2, 2), id(1, 1, 1), read_write);
      const accessor<int, 0> scalar(total, h);
      const accessor<int> unset;
      h.single_task([=] {
        scalar = std::accumulate(box.cbegin(), box.cend(), 0);
        scalar = scalar * 100 + box.get_multi_ptr<access::decorated::no>()[17] + unset.size();
        box[0][1][0] = -1;
        box[id(0, 0, 1)] = -2;
        *box.rbegin() = static_cast<int>(box.get_offset()[2] + box.get_range()[1]);
      });
    });
    const host_accessor column(cube, range(1, 3, 1), id(0, 0, 3));
    std::sort(column.begin(), column.end(), std::greater());
    CHECK(column.get_pointer() == &column[0][0][0] - 3);
  }
  CHECK_EQ(sum, (17 + 18 + 21 + 22) * 100 + 17);
  CHECK(values[21] == -1 && values[18] == -2 && values[22] == 3 && values[17] == 17);
  CHECK(values[3] == 11 && values[11] == 3);
}

void local_accessors_are_aligned_and_apart(queue &q) {
  ints values(4);
  buffer out(values);
  q.submit([&](handler &h) {
    const local_accessor<char> odd(3, h), none(0, h);
    const local_accessor<double4, 2> wide({2, 2}, h);
    const local_accessor<int, 0> scalar(h);
    const local_accessor<const double4, 2> reader = wide;
    const accessor results(out, h, write_only, no_init);
    h.parallel_for(nd_range<1>(4, 4), [=](nd_item<1> at) {
      const std::size_t i = at.get_local_id(0);
      wide[i / 2][i % 2] = static_cast<double>(i);
      if (i == 0) {
        std::fill(odd.begin(), odd.end(), 10);
        scalar = 100;
      }
      group_barrier(at.get_group());
      const auto misalignment = reinterpret_cast<std::uintptr_t>(&wide[0][0]) % alignof(double4);
      results[i] = static_cast<int>(reader.begin()[3 - i][3]) + odd[2] + scalar +
                   static_cast<int>(misalignment + none.size());
    });
  });
  const host_accessor results(out);
  CHECK(results[0] == 113 && results[3] == 110);
}

void padding_counts_towards_the_local_memory_limit(queue &q) {
  const std::size_t limit = q.get_device().get_info<info::device::local_mem_size>();
  const auto launch = [&](std::size_t last) {
    q.submit([&](handler &h) {
       const local_accessor<int> first(1, h);
       const local_accessor<double4> wide(limit / sizeof(double4) - 1, h);
       const local_accessor<int> rest(last, h);
       h.parallel_for(nd_range<1>(1, 1), [=](nd_item<1>) { wide[0] = first.size() + rest.size(); });
     }).wait();
  };
  launch(0);
  CHECK_THROWS(errc::memory_allocation, launch(1));
}

// Sets `to` to ten times itself, plus `from`.
event shift_in(queue &q, buffer<int> &to, buffer<int> &from, const event &after = {}) {
  return q.submit([&](handler &h) {
    h.depends_on(after);
    h.single_task(
        [y = accessor(to, h), x = accessor(from, h, read_only)] { y[0] = y[0] * 10 + x[0]; });
  });
}

void accessors_order_commands_across_queues(queue &q) {
  queue other;
  int a = 1, b = 2, c = 3;
  {
    buffer x(&a, range(1)), y(&b, range(1)), z(&c, range(1));
    latch start;
    shift_in(q, y, x, start.block(q));
    // Readers of x do not wait for each other, but its next writer waits for both.
    shift_in(other, z, x).wait();
    const event writer = shift_in(other, x, z);
    q.submit([&](handler &h) { h.host_task([v = accessor(x, h)] { v[0] += 1000; }); });
    shift_in(q, y, x);
    CHECK(!is_complete(writer));
    start.open();
  }
  CHECK(a == 1041 && b == 210 + 1041 && c == 31);
}

void host_accessors_hold_back_only_conflicts(queue &q) {
  int a = 1, b = 2, c = 3;
  buffer x(&a, range(1)), y(&b, range(1)), z(&c, range(1));
  event held;
  {
    const host_accessor reading(z, read_only);
    const host_accessor writing(x), again(x);
    CHECK(host_accessor(writing) == writing && again != writing);
    held = shift_in(q, x, z);
    shift_in(q, y, z).wait();
    CHECK(!is_complete(held));
    writing[0] = 7;
  }
  CHECK(host_accessor(x)[0] == 73 && host_accessor(y)[0] == 23);
}

void placeholders_must_be_required(queue &q) {
  buffer<int> b(1);
  const accessor placeholder(b, write_only);
  const auto write = [=] { placeholder[0] = 4; };
  CHECK_THROWS(errc::kernel_argument, q.single_task(write));
  q.submit([&](handler &h) {
    h.single_task(write);
    h.require(placeholder);
  });
  CHECK_EQ(host_accessor(b)[0], 4);
}

void boxes_are_copied_and_filled(queue &q) {
  ints grid = counting(16), line(6), back(4);
  const auto shared = std::shared_ptr<int[]>(new int[2]{-1, -2});
  buffer<int, 2> square(grid.data(), {4, 4});
  buffer flat(line);
  q.copy(accessor(square, range(2, 2), id(1, 1), read_only), back.data());
  q.copy(accessor(square, range(3, 2), id(0, 2), read_only), accessor(flat, write_only, no_init));
  q.fill(accessor(square, range(4, 1), id(0, 0), write_only, no_init), 99);
  q.copy(shared, accessor(square, range(2, 1), id(2, 3)));
  q.submit([&](handler &h) { h.copy(accessor(flat, h, 2, 4, read_only), shared); });
  q.update_host(accessor(square));
  q.update_host(accessor(flat));
  q.wait();
  CHECK(back == ints({5, 6, 9, 10}) && line == ints({2, 3, 6, 7, 10, 11}));
  CHECK(grid == ints({99, 1, 2, 3, 99, 5, 6, 7, 99, 9, 10, -1, 99, 13, 14, -2}));
  CHECK(shared[0] == 10 && shared[1] == 11 && shared.use_count() == 1);
  CHECK_THROWS(errc::invalid, q.copy(accessor(square, read_only), accessor(flat)));
}

template <class Iterator> class named_after;

void iterators_of_one_dimension_act_as_pointers(queue &q) {
  ints values{5, 4, 3, 2, 1};
  {
    buffer whole(values);
    q.submit([&](handler &h) {
      const accessor middle(whole, h, range(3), id(1));
      static_assert(!std::is_same_v<decltype(middle.begin()), local_accessor<int>::iterator>);
      h.single_task<named_after<decltype(middle.begin())>>([=] {
        int *const first = middle.begin();
        const int *const last = middle.cend();
        *first = static_cast<int>(10 * (last - middle.begin()) + (middle.cend() - middle.begin()));
        middle.begin()[1] = middle.begin() + 1 == &middle[1] && middle.begin() != middle.cend();
        *middle.rbegin() = *(2U + middle.begin() - 1) + 6;
      });
    });
  }
  CHECK(values == ints({5, 33, 1, 7, 1}));
}

void update_host_needs_no_write_back(queue &q) {
  ints values(34, 1);
  buffer whole(values);
  buffer<int> part(whole, 32, 2);
  whole.set_final_data(nullptr);
  q.fill(accessor(whole), 7);
  q.update_host(accessor(part, read_only)).wait();
  CHECK(ints(values.begin() + 30, values.end()) == ints({1, 1, 7, 7}));

  static const int constant = 1;
  buffer protected_one(&constant, range(1));
  q.fill(accessor(protected_one), 7);
  q.update_host(accessor(protected_one)).wait();
  const accessor on_host = protected_one.get_host_access();
  CHECK_EQ(on_host[0], 7);
}

} // namespace

int main() {
  queue q;
  types_are_deduced(q);
  ranged_accessors_reach_only_their_box(q);
  local_accessors_are_aligned_and_apart(q);
  padding_counts_towards_the_local_memory_limit(q);
  accessors_order_commands_across_queues(q);
  host_accessors_hold_back_only_conflicts(q);
  placeholders_must_be_required(q);
  boxes_are_copied_and_filled(q);
  update_host_needs_no_write_back(q);
  iterators_of_one_dimension_act_as_pointers(q);
}
