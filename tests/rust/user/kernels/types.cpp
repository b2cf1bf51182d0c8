// Kernels whose captures and names take each way into Rust.
#include "common.hpp"
#include <array>
#include <complex>
#include <cstdint>
#include <optional>
#include <span>
#include <tuple>

#ifndef OFFSET
#define OFFSET 0
#endif

int from_the_other_file(int value) { return value + OFFSET; }

enum class Mode : int16_t { off, on, type = -3, enabled = on };
struct Empty {};
struct Base {
  int id;
};
struct Mixed : Empty, Base {
  char tag;
  alignas(16) double weight;
  union {
    int count;
    float share;
  };
  unsigned low : 3, high : 9;
  geometry::Point corners[2];
};
struct __attribute__((packed)) Packed {
  char tag;
  int value;
};
struct Node {
  Node *next;
  int value;
};
template <class T> struct Interval {
  T from, to;
};
namespace other {
struct Point {
  int z;
};
} // namespace other

void scalars(sycl::queue &q, double *out, bool flag, int8_t type, uint64_t self, Mode mode,
             sycl::half half, __int128 wide) {
  q.single_task([=] {
    out[0] = flag, out[1] = type, out[2] = static_cast<double>(self);
    out[3] = mode == Mode::on, out[4] = half, out[5] = static_cast<int>(wide >> 100);
  });
}

void narrow(sycl::queue &q, Mode *modes, sycl::ext::oneapi::bfloat16 *values) {
  q.single_task([=] { modes[0] = Mode::type, modes[1] = Mode{7}, values[0] += values[1]; });
}

void records(sycl::queue &q, double *out, Mixed mixed, Packed packed, Interval<int16_t> interval,
             other::Point point, Empty empty) {
  const auto doubled = [interval](int value) { return value * interval.to; };
  q.single_task([=] {
    out[0] = mixed.id, out[1] = mixed.tag, out[2] = mixed.weight, out[3] = mixed.count;
    out[4] = mixed.high, out[5] = mixed.corners[1].y, out[6] = packed.value;
    out[7] = interval.from, out[8] = point.z, out[9] = doubled(5);
    [[maybe_unused]] const Empty unused = empty;
  });
}

void library_types(sycl::queue &q, sycl::float4 *out, std::array<float, 3> array,
                   std::complex<float> complex, sycl::range<2> size, std::span<const float> span) {
  q.single_task([=] {
    out[0] += sycl::float4(array[2], complex.imag(), static_cast<float>(size[1]), span.back());
  });
}

struct Tally {
  mutable int hits;
};

void hit(sycl::queue &q, const Tally *tally, std::tuple<int, int> steps) {
  q.single_task([=] { tally->hits += std::get<0>(steps) - std::get<1>(steps); });
}

void perhaps(sycl::queue &q, int *out, std::optional<int> value) {
  q.single_task([=] { *out = value.value_or(0); });
}

void follow(sycl::queue &q, int *out, const Node *node) {
  q.single_task([=] { *out = node->value; });
}

template <class T> void scale(sycl::queue &q, T *data, T factor) {
  q.parallel_for(1, [=](sycl::id<1> i) { data[i] *= factor; });
}
template void scale(sycl::queue &, float *, float);
template void scale(sycl::queue &, int *, int);

namespace first {
struct Store {
  int *out;
  void operator()() const { *out = 1; }
};
} // namespace first

namespace second {
struct Store : Base {
  int *out;
  void operator()() const { *out = id; }
};
} // namespace second

void namesakes(sycl::queue &q) {
  q.single_task(first::Store{});
  q.single_task(second::Store{});
  mirror(q, nullptr);
}

void without_launchers(sycl::queue &q, int *out) {
  q.single_task([=] { *out = 1; });
  q.single_task([=] { *out = 2; });
}

void sum(sycl::queue &q, int *out) {
  q.parallel_for<class Sum>(sycl::range(1), sycl::reduction(out, sycl::plus<>()),
                            [](sycl::id<1>, auto &sum) { sum += 1; });
}
