// Every shape of kernel object arrives as the host filled it.
// FLAGS: -O0
// FLAGS: -O2
// NOT-DPCPP: its kernels may not call std::optional::value
#include "check.hpp"
#include <sycl/sycl.hpp>

#include <optional>
#include <tuple>
#include <variant>

namespace {

using Reader = sycl::accessor<int, 1, sycl::access_mode::read>;

struct Point {
  char id;
  double x;
};
struct Polygon {
  Point corners[2][2];
  short sides;
};
union Word {
  char bytes[6];
  int number;
};
struct Flags {
  int low : 3, : 2, middle : 5;
  unsigned high : 17;
};
struct alignas(128) Wide {
  int value;
};
struct Empty {};

void plainAggregates(sycl::queue &q, int *out) {
  Polygon polygon{{{{1, 2}, {3, 4}}, {{5, 6}, {7, 8}}}, 9};
  int table[3] = {10, 11, 12};
  Word word{};
  word.number = 13;
  Flags flags{-2, -15, 100000};
  Wide wide{14};
  bool yes = true;
  q.single_task([=] {
     out[0] = polygon.corners[1][0].id + static_cast<int>(polygon.corners[1][1].x) * polygon.sides;
     out[1] = table[2] + word.number + yes;
     out[2] = flags.low * flags.middle + static_cast<int>(flags.high);
     out[3] = wide.value + static_cast<int>(reinterpret_cast<std::uintptr_t>(&wide) % 128);
   }).wait();
  CHECK_EQ(out[0], 77);
  CHECK_EQ(out[1], 26);
  CHECK_EQ(out[2], 100030);
  CHECK_EQ(out[3], 14);
}

// Its constructor lets a derived class reuse its tail padding.
struct Padded {
  Padded() {}
  int first = 1;
  char second = 2;
};
struct Job : Empty, Padded {
  char inTail = 3;
  int low : 3, high : 12;
  Reader readers[2];
  [[no_unique_address]] Empty nothing;
  union {
    float unused;
    int anonymous;
  };
  int *out;
};
struct Functor : Job {
  void operator()() const {
    out[0] = first * 100 + second * 10 + inTail;
    out[1] = low * high + anonymous;
    out[2] = readers[0][0] * 10 + readers[1][0];
  }
};

void functorSplitAroundAccessors(sycl::queue &q, int *out) {
  const int values[] = {5, 6, 7};
  sycl::buffer<int> buffer(values, 3);
  q.submit([&](sycl::handler &h) {
     Functor functor;
     functor.low = -3;
     functor.high = 2000;
     functor.readers[0] = Reader(buffer, h);
     functor.readers[1] = Reader(buffer, h, 1, 2);
     functor.anonymous = 1;
     functor.out = out;
     h.single_task<class NamedFunctor>(functor);
   }).wait();
  CHECK_EQ(out[0], 123);
  CHECK_EQ(out[1], -5999);
  CHECK_EQ(out[2], 57);
}

struct Solver {
  int *out;
  int scale;

  void run(sycl::queue &q, std::pair<char, int> pair) const {
    auto inner = [offset = scale + 1](int n) { return n + offset; };
    const std::tuple<short, double> tuple{2, 3};
    const std::optional<int> maybe = 4;
    const std::variant<char, int> either = 5;
    q.parallel_for(1, [*this, inner, pair, tuple, maybe, either](auto) {
       out[0] = inner(scale) + pair.second;
       out[1] = std::get<0>(tuple) * maybe.value() + std::get<int>(either);
     }).wait();
  }
};

void copiedObjectsAndClosures(sycl::queue &q, int *out) {
  Solver{out, 10}.run(q, {'a', 100});
  CHECK_EQ(out[0], 121);
  CHECK_EQ(out[1], 13);
}

} // namespace

int main() {
  sycl::queue q;
  int *out = sycl::malloc_shared<int>(4, q);
  plainAggregates(q, out);
  functorSplitAroundAccessors(q, out);
  copiedObjectsAndClosures(q, out);
  sycl::free(out, q);
}
