// Allocation, pointer queries, copies and fills, and what OLSYCL_CHECK says of captured pointers.
// ENV: OLSYCL_CHECK=1
// OUTPUT: kernel `views` at
// OUTPUT: captures `view.rows[1]`
// OUTPUT: which is plain host memory
// OUTPUT: captures `gone`
// OUTPUT: which points into USM that has been freed
#include "check.hpp"
#include <sycl/sycl.hpp>

#include <algorithm>
#include <array>
#include <list>

using namespace sycl;

class views;

namespace {

bool is_aligned(const void *p, std::size_t to) {
  return reinterpret_cast<std::uintptr_t>(p) % to == 0;
}

struct alignas(1024) page {
  char bytes[1024];
};

void every_form_allocates_its_kind(queue &q) {
  const context c = q.get_context();
  const device d = q.get_device();
  const auto check_and_free = [&](usm::alloc kind, std::size_t align, std::vector<void *> all) {
    for (void *memory : all) {
      CHECK(memory && is_aligned(memory, align));
      CHECK(get_pointer_type(static_cast<char *>(memory) + 7, c) == kind);
      CHECK(get_pointer_device(memory, c) == d);
      free(memory, c);
      CHECK(get_pointer_type(memory, c) == usm::alloc::unknown);
    }
  };
  check_and_free(usm::alloc::device, 16, {malloc_device(8, q), malloc_device(8, d, c)});
  check_and_free(usm::alloc::shared, 16,
                 {malloc_shared(8, d, c), malloc(8, q, usm::alloc::shared)});
  check_and_free(usm::alloc::host, 16, {malloc_host(8, c), malloc<int>(2, d, c, usm::alloc::host)});
  check_and_free(usm::alloc::device, 1024,
                 {malloc_device<page>(1, q), aligned_alloc_device<page>(8, 1, d, c)});
  check_and_free(
      usm::alloc::shared, 8192,
      {aligned_alloc_shared(8192, 8, q), aligned_alloc<int>(8192, 2, q, usm::alloc::shared)});
  check_and_free(usm::alloc::host, 8192,
                 {aligned_alloc_host<int>(8192, 2, q), aligned_alloc_host(8192, 8, c, {})});
}

void impossible_requests_give_null(queue &q) {
  CHECK(!malloc_shared(0, q) && !malloc_device(SIZE_MAX / 2, q));
  CHECK(!malloc_host<double>(SIZE_MAX / 8 + 2, q) && !aligned_alloc_shared<double>(3, 1, q));
  CHECK_THROWS(errc::invalid, malloc(8, q, usm::alloc::unknown));
  free(nullptr, q);
}

void misuse_is_refused(queue &q) {
  int on_stack = 0;
  int *const memory = malloc_device<int>(4, q);
  CHECK(get_pointer_type(&on_stack, q.get_context()) == usm::alloc::unknown);
  CHECK_THROWS(errc::invalid, get_pointer_device(&on_stack, q.get_context()));
  CHECK_THROWS(errc::invalid, q.memcpy(nullptr, memory, 4));
  CHECK_THROWS(errc::invalid, q.fill(memory, 1, 5));
  CHECK_THROWS(errc::invalid, q.copy(memory, memory + 1, SIZE_MAX));
  q.memcpy(nullptr, nullptr, 0).wait();
  CHECK_THROWS(errc::invalid, free(memory + 1, q));
  free(memory, q);
  CHECK_THROWS(errc::invalid, free(memory, q));
}

void allocations_belong_to_their_context(queue &q) {
  const context other(q.get_device());
  void *const theirs = malloc_host(8, other), *const ours = malloc_host(8, q);
  CHECK(get_pointer_type(theirs, other) == usm::alloc::host);
  CHECK(get_pointer_type(theirs, q.get_context()) == usm::alloc::unknown);
  CHECK(get_pointer_type(ours, other) == usm::alloc::unknown);
  free(theirs, other);
  free(ours, q);
}

// A GPU has a kernel for these, whose threads here each write several words.
template <class T> void fill_with_words(queue &q, T value) {
  constexpr std::size_t count = 900001;
  T *memory = malloc_device<T>(count + 2, q);
  std::vector<T> back(count + 2);
  const event cleared = q.memset(memory, 0, (count + 2) * sizeof(T));
  q.copy(memory, back.data(), count + 2, q.fill(memory + 1, value, count, cleared)).wait();
  CHECK(back.front() == T{} && back.back() == T{});
  CHECK_EQ(std::count(back.begin(), back.end(), value), count);
  free(memory, q);
}

void patterns_of_any_size_are_filled(queue &q) {
  using triple = std::array<short, 3>;
  triple *const memory = malloc_device<triple>(1000, q);
  std::vector<triple> back(1000);
  const event filled = q.fill(memory, triple{1, 2, 3}, 1000);
  q.copy(memory, back.data(), 1000, q.memset(memory + 999, 0x101, sizeof(triple), filled)).wait();
  CHECK_EQ(std::count(back.begin(), back.end(), triple{1, 2, 3}), 999);
  CHECK(back[999] == triple{0x101, 0x101, 0x101});
  free(memory, q);
}

void containers_use_the_allocator(queue &q) {
  using shared = usm_allocator<int, usm::alloc::shared, 4096>;
  using host = usm_allocator<int, usm::alloc::host>;
  std::vector<int, shared> values(3, 1, q), moved = std::move(values);
  values.assign(2, 5);
  CHECK(is_aligned(values.data(), 4096) && moved.size() == 3);
  const std::list<int, host> nodes(1, 2, host(q.get_context(), q.get_device()));
  CHECK(get_pointer_type(&nodes.front(), q.get_context()) == usm::alloc::host);
  CHECK(shared(q) == usm_allocator<char, usm::alloc::shared, 4096>(q) && shared(q) != host(q));
  CHECK(host(q) != host(context(q.get_device()), q.get_device()));
  CHECK_THROWS(errc::memory_allocation, host(q).allocate(SIZE_MAX / 8));
}

// The kernel follows only the good pointer, so it runs on any device.
void suspect_pointers_are_named(queue &q) {
  int on_stack = 0;
  int *const good = malloc_shared<int>(1, q), *const gone = malloc_shared<int>(1, q);
  free(gone, q);
  const struct {
    int *rows[2];
  } view = {{good, &on_stack}};
  q.single_task<views>([=] { *view.rows[0] = view.rows[1] != gone; }).wait();
  CHECK_EQ(*good, 1);
  free(good, q);
}

} // namespace

int main() {
  queue q;
  every_form_allocates_its_kind(q);
  impossible_requests_give_null(q);
  misuse_is_refused(q);
  allocations_belong_to_their_context(q);
  patterns_of_any_size_are_filled(q);
  fill_with_words(q, 0.1);
  fill_with_words(q, std::array<double, 2>{0.1, 0.7});
  containers_use_the_allocator(q);
  suspect_pointers_are_named(q);
}
