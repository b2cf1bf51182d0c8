// Launches kernels that gain from each kind of key, and changes what the keys hold. Results that
// the host can work out are checked here, and the bits of the others are printed.
#include "check.hpp"

#include <sycl/sycl.hpp>

class Aligned;
class Approximate;
class Constant;
class Contracted;
class Divide;
class Fold;
class Groups;
class Maths;
class Narrow;
class Overlap;
class Reassociated;

namespace {

constexpr int items = 960, room = 70000;
constexpr sycl::specialization_id<int> taps_id(2);
constexpr sycl::specialization_id<float> floor_id(1.5F);

struct launcher {
  sycl::queue queue{sycl::property::queue::in_order{}};
  int *whole = sycl::malloc_shared<int>(room, queue);
  float *in = sycl::malloc_shared<float>(room, queue),
        *out = sycl::malloc_shared<float>(room, queue);

  launcher() {
    for (int i = 0; i < room; ++i)
      in[i] = static_cast<float>(i % 97 - 48) / static_cast<float>(i % 13 + 7);
    in[1] = -0.0F;
  }

  void print(const char *name, int count = items) {
    queue.wait_and_throw();
    uint64_t hash = 0;
    for (int i = 0; i < count; ++i)
      hash = (hash ^ sycl::bit_cast<uint32_t>(out[i])) * 1000003;
    std::printf("%s %016lx\n", name, hash);
  }

  void divide(int divisor, int stride, bool negates) {
    const auto value = [=](int i) {
      return negates ? -(i * stride / divisor) : i * stride % divisor;
    };
    queue.parallel_for<Divide>(items, [=, to = whole](int i) { to[i] = value(i); }).wait();
    for (int i = 0; i < items; ++i)
      CHECK_EQ(whole[i], value(i));
  }

  void constant(int taps, float floor) {
    queue.submit([&](sycl::handler &handler) {
      if (taps > 0) {
        handler.set_specialization_constant<taps_id>(taps);
        handler.set_specialization_constant<floor_id>(floor);
      }
      handler.parallel_for<Constant>(items, [in = in, out = out](int i, sycl::kernel_handler all) {
        const float least = all.get_specialization_constant<floor_id>();
        float sum = sycl::fmax(least, in[i]);
        for (int tap = 1; tap < all.get_specialization_constant<taps_id>(); ++tap)
          sum = sum * least + in[i + tap] / static_cast<float>(tap + 2);
        out[i] = sum;
      });
    });
    print("constant");
  }

  // Products that LLVM would fuse or not, as it happened to move or know them.
  void contracted(int divisor) {
    queue.parallel_for<Contracted>(items, [=, in = in, out = out](int i) {
#pragma clang fp contract(fast)
      const int quotient = 1000 / divisor;
      const float known = static_cast<float>(quotient) * 0.1F;
      float x = in[i];
#pragma unroll
      for (int k = 1; k < 12; ++k)
        x = known * (0.01F / static_cast<float>(k)) + x * in[i + k] - in[k] * x;
      out[i] = x;
    });
    print("contracted");
  }

  // With `terms` known, LLVM could work each call out with the compiler's own library.
  void maths(int terms) {
    queue.parallel_for<Maths>(items, [=, in = in, out = out](int i) {
      out[i] = in[i];
      for (int k = 0; k < terms; ++k) {
        const float x = 0.37F * static_cast<float>(terms + k);
        const float results[] = {sycl::sin(x), sycl::tanh(x), sycl::pow(x, 1.3F), sycl::atan(x)};
        out[i] = i % terms == k ? results[i / terms % 4] : out[i];
      }
    });
    print("maths");
  }

  void approximate(int terms) {
    queue.parallel_for<Approximate>(items, [=, out = out](int i) {
      for (int k = 0; k < terms; ++k)
        out[i * terms + k] = sycl::native::sin(0.37F * static_cast<float>(terms + k));
    });
    print("approximate");
  }

  void reassociated(int terms) {
    queue.parallel_for<Reassociated>(items, [=, in = in, out = out](int i) {
#pragma clang fp reassociate(on)
      float sum = 0;
      for (int k = 0; k < terms; ++k)
        sum += in[i + k];
      out[i] = sum;
    });
    print("reassociated");
  }

  // If the two are one, each round doubles the value.
  void overlap(const float *from, float *to, int rounds) {
    queue.fill(out, 1.0F, 2 * items).wait();
    const float wanted = from == to ? static_cast<float>(1 << rounds) : 1 + rounds * *from;
    queue.parallel_for<Overlap>(items, [=](int i) {
      for (int round = 0; round < rounds; ++round)
        to[i] += from[i];
    });
    queue.wait();
    CHECK_EQ(*to, wanted);
  }

  void aligned(int offset) {
    queue.parallel_for<Aligned>(items, [from = in + offset, to = out](size_t i) {
      const float four[] = {from[4 * i], from[4 * i + 1], from[4 * i + 2], from[4 * i + 3]};
      for (size_t k = 0; k < 4; ++k)
        to[4 * i + k] = four[3 - k];
    });
    queue.wait();
    for (int i = 0; i < 4 * items; ++i)
      CHECK_EQ(out[i], in[offset + (i ^ 3)]);
  }

  // More than 65,535 rows do not fit one grid of a GPU.
  void narrow(size_t rows) {
    queue.parallel_for<Narrow>(sycl::range(rows, 1), [to = whole](sycl::item<2> item) {
      to[item[0]] = static_cast<int>(item.get_range(0) / (item[0] + 1));
    });
    queue.wait();
    for (size_t i = 0; i < rows; ++i)
      CHECK_EQ(whole[i], rows / (i + 1));
  }

  void groups(size_t rows, size_t columns) {
    const sycl::nd_range<2> space({2, items / 2}, {rows, columns});
    queue.parallel_for<Groups>(space, [in = in, out = out](sycl::nd_item<2> item) {
      const size_t i = item.get_global_linear_id();
      out[i] = sycl::reduce_over_group(item.get_group(), in[i], sycl::plus<>()) +
               sycl::inclusive_scan_over_group(item.get_sub_group(), in[i], sycl::plus<>());
    });
    print("groups");
  }

  void fold(int terms) {
    *out = 0;
    queue.parallel_for<Fold>(sycl::nd_range<1>(128, 32), sycl::reduction(out, sycl::plus<>()),
                             [=, in = in](sycl::nd_item<1> item, auto &sum) {
                               for (int k = 0; k < terms; ++k)
                                 sum += in[item.get_global_id(0) * terms + k];
                             });
    print("fold", 1);
  }
};

} // namespace

int main(int count, char **) {
  launcher launch;
  if (count > 2) {
    launch.groups(1, 1);
    launch.groups(1, 96);
    return 0;
  }
  if (count > 1) {
    // More values than a kernel may have versions.
    for (int divisor = 1; divisor <= 20; ++divisor)
      launch.divide(divisor, 1, false);
    return 0;
  }
  // The second round meets every version that the first has left.
  for (int round = 0; round < 2; ++round) {
    launch.divide(7, 3, true);
    launch.divide(5, 3, false);
    launch.constant(0, 0);
    launch.constant(1, 0);
    launch.constant(4, 0.3F);
    launch.contracted(7);
    launch.maths(3);
    launch.approximate(3);
    launch.reassociated(70);
    launch.overlap(launch.in + 48, launch.out, 5);
    launch.overlap(launch.out, launch.out, 5);
    launch.aligned(0);
    launch.aligned(1);
    launch.narrow(100);
    launch.narrow(room);
    launch.groups(1, 96);
    launch.groups(2, 20);
    launch.fold(70);
  }
}
