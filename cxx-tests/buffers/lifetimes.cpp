// Where a buffer's first values come from, and when and where its last go.
// UNCHECKED: unwritten
#include "check.hpp"
#include "latch.hpp"

#include <list>
#include <sstream>

using namespace sycl;
using ints = std::vector<int>;

namespace {

queue &the_queue() {
  static queue q;
  return q;
}

template <class Buffer> ints contents(Buffer &b) {
  const host_accessor all(b, read_only);
  return {all.begin(), all.end()};
}

event double_elements(const accessor<int> &values, const event &after) {
  return the_queue().submit([&](handler &h) {
    h.depends_on(after);
    h.require(values);
    h.parallel_for(values.get_range(), [=](id<1> i) { values[i] *= 2; });
  });
}

template <class Buffer> event twice(Buffer &&b, const event &after = {}) {
  auto flat = b.template reinterpret<int, 1>();
  return double_elements(flat, after);
}

void writable_memory_is_written_back() {
  ints values = {1, 2, 3, 4};
  int array[] = {5, 6};
  twice(buffer(values));
  twice(buffer(values.data(), range(2, 2), {property::buffer::use_host_ptr()}));
  twice(buffer<int>(array));
  CHECK(values == ints({4, 8, 12, 16}) && array[1] == 12);

  const std::shared_ptr<int[]> owned(new int[2]{1, 2});
  twice(buffer<int>(owned, 2));
  CHECK(owned[1] == 4 && owned.use_count() == 1);

  buffer<int> sole_owner(std::make_unique<int>(7), 1);
  twice(sole_owner);
  CHECK(contents(sole_owner) == ints{14});
}

void other_sources_are_left_alone() {
  static const int read_only_memory[] = {1, 2};
  const ints constant = {1, 2};
  std::list<int> nodes = {1, 2};
  std::istringstream text("1 2");
  for (buffer<int> b :
       {buffer(read_only_memory, range(2)), buffer(constant), buffer(nodes.begin(), nodes.end()),
        buffer(std::istream_iterator<int>(text), std::istream_iterator<int>())}) {
    twice(b);
    CHECK(contents(b) == ints({2, 4}));
  }
  CHECK(constant[1] == 2 && nodes.back() == 2);

  buffer<const int> view(constant.data(), 2);
  CHECK(contents(view) == constant);
}

void final_data_goes_where_it_is_told() {
  ints source = {1, 2}, pointed(2), appended, untouched(2);
  const auto alive = std::make_shared<int>(0);
  const auto double_into = [&](auto destination, std::size_t count = 2) {
    buffer b(source.data(), range(count));
    b.set_final_data(destination);
    twice(b);
  };
  double_into(pointed.data());
  double_into(std::back_inserter(appended));
  double_into(std::weak_ptr<int>(alive), 1);
  double_into(std::weak_ptr<int>());
  double_into(nullptr);
  CHECK(source == ints({1, 2}) && pointed == ints({2, 4}) && appended == pointed && *alive == 2);

  buffer(source).set_final_data(untouched.begin());
  CHECK_EQ(untouched[0], 0);
  for (const bool enabled : {false, true}) {
    {
      buffer b(source);
      b.set_write_back(false);
      twice(b);
      b.set_write_back(enabled);
    }
    CHECK_EQ(source[0], enabled ? 2 : 1);
  }
}

void the_last_user_ends_the_buffer() {
  int value = 1, copy = 0;
  {
    host_accessor<int> keeps_it;
    {
      buffer b(&value, range(1));
      b.set_final_data(&copy);
      keeps_it = b;
    }
    keeps_it[0] = 5;
    CHECK_EQ(copy, 0);
  }
  CHECK_EQ(copy, 5);

  the_queue().submit([&](handler &h) {
    buffer inside(&value, range(1));
    h.fill(accessor(inside, h), 9);
  });
  CHECK_EQ(value, 9);

  // With no memory of the program's, it need not wait.
  latch start;
  const event held = twice(buffer<int>(1000), start.block(the_queue()));
  int seen = 0;
  {
    buffer<int> whole(8), part(whole, 4, 2);
    host_accessor{whole}[5] = 3;
    the_queue().submit([&](handler &h) {
      h.depends_on(held);
      h.host_task([&seen, late = accessor(part, h, read_only_host_task)] { seen = late[1]; });
    });
  }
  // Whatever was freed is now something else.
  const std::vector<buffer<int>> reuse = {buffer<int>(8), buffer<int>(8)};
  start.open();
  the_queue().wait();
  CHECK_EQ(seen, 3);
}

template <class T> struct counting_allocator : std::allocator<T> {
  template <class U> struct rebind {
    using other = counting_allocator<U>;
  };
  explicit counting_allocator(long *count) : live(count) {}
  template <class U> counting_allocator(const counting_allocator<U> &other) : live(other.live) {}

  T *allocate(std::size_t count) {
    *live += count;
    return std::allocator<T>::allocate(count);
  }
  void deallocate(T *memory, std::size_t count) {
    *live -= count;
    std::allocator<T>::deallocate(memory, count);
  }
  long *live;
};

void allocators_supply_host_memory() {
  long live = 0;
  const counting_allocator<int> allocator(&live);
  const ints values = {1, 2, 3};
  {
    buffer<int, 2, counting_allocator<int>> empty({2, 5}, allocator);
    buffer copied(values.begin(), values.end(), allocator);
    twice(copied);
    CHECK(live == 13 && empty.get_allocator().live == &live && contents(copied)[2] == 6);
  }
  CHECK_EQ(live, 0);
  CHECK(buffer_allocator<int>() == buffer_allocator<char>());
}

void sub_buffers_are_independent_windows() {
  ints values(48, 1), last_row(16);
  {
    buffer<int, 2> whole(values.data(), {3, 16});
    buffer<int, 2> top(whole, {0, 1}, {1, 2}), bottom(whole, {2, 0}, {1, 16});
    CHECK(top.is_sub_buffer() && !whole.is_sub_buffer() && top.byte_size() == 8 && top != whole);
    bottom.set_final_data(last_row.data());
    twice(whole);
    {
      const host_accessor held(top);
      twice(bottom).wait();
      twice(whole);
      held[0][1] = 10;
    }
    CHECK_THROWS(errc::invalid, buffer<int, 2>(top, {0, 0}, {1, 1}));
    CHECK_THROWS(errc::invalid, buffer<int, 2>(whole, {0, 0}, {2, 2}));
    CHECK_THROWS(errc::invalid, buffer<int, 2>(whole, {2, 0}, {2, 16}));
    CHECK_THROWS(errc::invalid, buffer<int, 2>(whole, {SIZE_MAX, 0}, {2, 16}));
  }
  ints expected(32, 4);
  expected[2] = 20;
  expected.resize(48, 8);
  CHECK(values == expected && last_row == ints(16, 8));
}

void reinterpreting_keeps_the_bytes() {
  buffer<float, 2> floats({2, 3});
  host_accessor(floats, write_only, no_init)[1][2] = 1.0F;
  auto bits = floats.reinterpret<unsigned>();
  auto bytes = floats.reinterpret<char>(range(2, 3, 4));
  CHECK_EQ(host_accessor(bits)[1][2], 0x3f800000);
  CHECK_EQ(host_accessor(bytes)[1][2][3], 0x3f);
  CHECK_THROWS(errc::invalid, floats.reinterpret<double>(range(4)));
  CHECK_THROWS(errc::invalid, floats.reinterpret<float4, 1>());
  CHECK_THROWS(errc::memory_allocation, buffer<int, 2>({SIZE_MAX / 2, 2}));

  buffer<int> nothing(0), too_large(SIZE_MAX / 8);
  twice(nothing).wait();
  CHECK(contents(nothing).empty());
  CHECK_THROWS(errc::memory_allocation, twice(too_large));
}

void properties_take_effect() {
  int value = 1;
  const context other;
  buffer bound(&value, range(1), {property::buffer::context_bound(other)});
  CHECK(bound.get_property<property::buffer::context_bound>().get_context() == other);
  twice(bound).wait();
  CHECK(contents(bound) == std::vector{2});

  // A property without braces is not taken for an allocator.
  int second = 0;
  buffer in_place(&second, range(1), property::buffer::use_host_ptr());
  static_assert(std::is_same_v<decltype(in_place), buffer<int>>);
  CHECK(in_place.has_property<property::buffer::use_host_ptr>());

  std::mutex mutex;
  int guarded = 1;
  buffer b(&guarded, range(1), {property::buffer::use_mutex(mutex)});
  CHECK(b.get_property<property::buffer::use_mutex>().get_mutex_ptr() == &mutex);
  std::unique_lock held(mutex);
  const event doubled = twice(b);
  CHECK(!is_complete(doubled));
  guarded = 3;
  held.unlock();
  doubled.wait();
  held.lock();
  CHECK_EQ(guarded, 6);
}

} // namespace

int main() {
  writable_memory_is_written_back();
  other_sources_are_left_alone();
  final_data_goes_where_it_is_told();
  the_last_user_ends_the_buffer();
  allocators_supply_host_memory();
  sub_buffers_are_independent_windows();
  reinterpreting_keeps_the_bytes();
  properties_take_effect();
}
