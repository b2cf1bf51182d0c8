// vec, its swizzles and marray.
// FLAGS: -O2
// FLAGS: -O0 -std=c++23
#define SYCL_SIMPLE_SWIZZLES
#include "parts/expect.hpp"

#include <complex>
#include <cstdint>
#include <limits>

using namespace sycl;

static_assert(sizeof(float3) == 16 && alignof(float3) == 16 && float3::byte_size() == 16);
static_assert(sizeof(double16) == 128 && alignof(double16) == 64 && sizeof(half2) == 4);
static_assert(sizeof(mfloat3) == 12 && alignof(mfloat3) == 4 && sizeof(marray<mint2, 2>) == 16);
static_assert(std::is_trivially_copyable_v<int4> && std::is_trivially_copyable_v<mhalf4>);
static_assert(std::is_trivially_default_constructible_v<half4>);
static_assert(std::is_same_v<char2, vec<std::int8_t, 2>> && std::is_same_v<opencl::cl_uint, uint>);
static_assert(!std::is_convertible_v<float, float4> && !std::is_convertible_v<float4, float>);
static_assert(!std::is_constructible_v<float4, float2, float> &&
              !std::is_constructible_v<float4, int2, int2> &&
              !std::is_constructible_v<float2, mfloat2>);
static_assert((int4(int2(1, 2), 3, 4) * 2).w() == 8 && (mint2(1, 2) + 1)[1] == 3);

template <typename A, typename B, typename = void> constexpr bool has_remainder = false;
template <typename A, typename B>
constexpr bool has_remainder<A, B, std::void_t<decltype(std::declval<A>() %= std::declval<B>())>> =
    true;
static_assert(has_remainder<int4 &, int> && has_remainder<decltype(int4().xy()), int2>);
static_assert(!has_remainder<float4 &, int> && !has_remainder<half4 &, half4> &&
              !has_remainder<int4 &, int2> && !has_remainder<int4 &, uint4> &&
              !has_remainder<const int4 &, int> && !has_remainder<decltype(int4().xx()), int>);

void construction(checker &c) {
  const float2 pair{c.one, 2.0};
  EXPECT(holds(float4{}, 0, 0, 0, 0));
  EXPECT(holds(float3(c.one), 1, 1, 1));
  EXPECT(holds(float8(pair, 3, pair.yx(), vec<float, 1>(4), pair), 1, 2, 3, 2, 1, 4, 1, 2));
  EXPECT_TYPE(int3, vec(1, 2, 3));
  EXPECT_TYPE(float2, vec(pair));

  half4 assigned;
  assigned = 2.5;
  EXPECT(holds(assigned, 2.5, 2.5, 2.5, 2.5));

  const vec<half, 1> single = 3;
  const half unwrapped = single;
  EXPECT(unwrapped == 3 && static_cast<int>(single) == 3);
  EXPECT(static_cast<std::byte>(vec<uchar, 1>(c.one)) == std::byte{1});
  const double widened = vec<int, 1>{c.one} + 1;
  EXPECT(widened == 2);
}

void arithmetic(checker &c) {
  int4 v(c.one, 2, 3, 4);
  EXPECT(holds(v + v * 2 - 1, 2, 5, 8, 11));
  EXPECT(holds(12 / v % 5, 2, 1, 4, 3));
  EXPECT(holds((1 << v) >> 1, 1, 2, 4, 8));
  EXPECT(holds(((v & 6) | 8) ^ v, 9, 8, 9, 8));
  EXPECT(holds(-v, -1, -2, -3, -4) && holds(+v, 1, 2, 3, 4) && holds(~v, -2, -3, -4, -5));
  EXPECT(holds(v++, 1, 2, 3, 4));
  EXPECT(holds(--v, 1, 2, 3, 4));
  (v *= v) -= v.x();
  EXPECT(holds(v, 0, 3, 8, 15));
  EXPECT(holds(uchar2(200, c.one) + 100, 44, 101));
  EXPECT(holds(half2(c.one, 2) / 4.0, 0.25, 0.5));
  EXPECT(holds(vec<std::byte, 2>(std::byte{3}) & std::byte{6}, 2, 2));
  EXPECT(holds(~vec<bool, 2>(true, false) & true, true, true));

  struct point : float2 {
    using float2::float2;
  } derived(1, 2);
  derived += derived * 2;
  EXPECT(holds(derived, 3, 6));
}

void comparisons(checker &c) {
  const double3 v(c.one, 0, std::numeric_limits<double>::quiet_NaN());
  EXPECT_TYPE(long3, v < v);
  EXPECT_TYPE(short2, half2() == 1);
  EXPECT_TYPE(char2, !uchar2());
  EXPECT(holds(v == 1, -1, 0, 0) && holds(v != 1, 0, -1, -1));
  EXPECT(holds(0 < v, -1, 0, 0) && holds(v <= 0, 0, -1, 0) && holds(v >= 0, -1, -1, 0));
  EXPECT(holds(!v, 0, -1, 0) && holds(v && 1, -1, 0, -1) && holds(v || v.yxy(), -1, -1, -1));
}

void swizzles(checker &c) {
  int4 v(c.one, 2, 3, 4);
  EXPECT(v.x() == 1 && v.g() == 2 && v.s2() == 3 && v.wzyx().y() == 3);
  EXPECT(holds(v.swizzle<elem::w, elem::r, elem::s0>(), 4, 1, 1) && holds(v.bgr(), 3, 2, 1));
  EXPECT(holds(v.lo() + v.hi(), 4, 6) && holds(v.even() * v.odd(), 2, 12));
  EXPECT(holds(v.wzyx().hi().yx(), 1, 2));

  v.xyzw() = v.wzyx();
  EXPECT(holds(v, 4, 3, 2, 1));
  v = v.yxwz();
  EXPECT(holds(v, 3, 4, 1, 2));
  v.xy() += v.yx();
  v.hi() = 9;
  ++v.zx().lo();
  EXPECT(holds(v, 7, 7, 10, 9));

  int4 other(0);
  other.xz() = v.xz();
  other.odd() = int2(5, 6);
  EXPECT(holds(other, 7, 5, 10, 6));
  const int element = std::as_const(other).swizzle<1>();
  EXPECT(element == 5 && holds(other * other.swizzle<1>(), 35, 25, 50, 30));

  other.lo() = {1, 2};
  other.hi() *= {3, 4};
  other += {1, 0, 0, 1};
  EXPECT(holds(other, 2, 2, 30, 25));

  int3 three(1, 2, 3);
  three.hi() = 8;
  EXPECT(holds(three, 1, 2, 8) && three.zyx().hi().x() == 1);

  short16 wide(0);
  wide.hi().hi().odd() = short2(1, 2);
  EXPECT(wide.sD() == 1 && wide.sF() == 2 && wide.sE() == 0);
}

void loads_and_stores(checker &c) {
  int memory[9] = {0, 1, 2, 3, 4, 5, 6, 7, 8};
  const auto pointer =
      address_space_cast<access::address_space::private_space, access::decorated::no>(memory);
  int3 v;
  v.load(c.one, raw_private_ptr<const int>(pointer));
  EXPECT(holds(v, 3, 4, 5));
  constexpr auto space = access::address_space::private_space;
  v.load<space>(0, pointer);
  v.yz().load<space>(2, raw_private_ptr<const int>(pointer));
  EXPECT(holds(v, 0, 4, 5));
  v.zx().load(3, pointer);
  v.store(0, pointer);
  v.yy().store(2, memory);
  EXPECT(memory[0] == 7 && memory[2] == 6 && memory[3] == 3 && memory[5] == 4 && memory[6] == 6);
  EXPECT(holds(float2(c.one, -2).as<uint2>(), 0x3f800000, 0xc0000000));
  EXPECT(uchar4(1, 2, 3, 4).wzyx().as<vec<uint, 1>>() == 0x01020304);
}

template <typename To, typename From> vec<To, 4> by_each_mode(From value) {
  const vec<From, 1> v = value;
  return {
      v.template convert<To, rounding_mode::rte>(), v.template convert<To, rounding_mode::rtz>(),
      v.template convert<To, rounding_mode::rtp>(), v.template convert<To, rounding_mode::rtn>()};
}

void conversions(checker &c) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  EXPECT(holds(float4(1.9 * c.one, -1.9, 2.5, -3.5).convert<int>(), 2, -2, 2, -4));
  EXPECT(holds(double2(0.5 * c.one, 4294967297.5).yx().convert<long>(), 4294967298, 0));
  EXPECT(holds(half2(1.5 * c.one, 254.75).convert<uchar>(), 2, 255));
  EXPECT(holds(by_each_mode<int>(2.5F * c.one), 2, 2, 3, 2));
  EXPECT(holds(by_each_mode<long>(-3.5 * c.one), -4, -3, -3, -4));
  EXPECT(holds(by_each_mode<uchar>(half(1.5) * c.one), 2, 1, 2, 1));
  EXPECT(holds(by_each_mode<float>(16777219 * c.one), 16777220, 16777218, 16777220, 16777218));
  EXPECT(holds(by_each_mode<float>(-16777217 * c.one), -16777216, -16777216, -16777216, -16777218));
  EXPECT(holds(by_each_mode<double>(UINT64_MAX * c.one), 0x1p64, 0x1p64 - 2048, 0x1p64,
               0x1p64 - 2048));
  EXPECT(holds(by_each_mode<float>(INT64_MIN * c.one), -0x1p63, -0x1p63, -0x1p63, -0x1p63));
  EXPECT(
      holds(by_each_mode<float>(-(1L << 60) - c.one), -0x1p60, -0x1p60, -0x1p60, -0x1p60 - 0x1p37));
  EXPECT(holds(by_each_mode<float>(INT64_MAX * c.one), 0x1p63, 0x1p63 - 0x1p39, 0x1p63,
               0x1p63 - 0x1p39));
  EXPECT(holds(by_each_mode<half>(-70000 * c.one), -infinity, -65504, -65504, -infinity));
  EXPECT(holds(by_each_mode<half>(infinity * c.one), infinity, infinity, infinity, infinity));
  EXPECT(holds(by_each_mode<float>(1e-60 * c.one), 0, 0, 0x1p-149, 0));
  EXPECT(holds(by_each_mode<float>(-1e-60 * c.one), 0, 0, 0, -0x1p-149));
  EXPECT(holds(int2(257 * c.one, 2).convert<std::byte>().convert<float>(), 1, 2));
}

void marrays(checker &c) {
  marray<int, 5> m(mint2(c.one, 2), 3, mint2(4));
  EXPECT(holds(m, 1, 2, 3, 4, 4) && holds(mfloat2(), 0, 0));
  m += 2 * m--;
  EXPECT(holds(m, 2, 5, 8, 11, 11));
  EXPECT_TYPE(mbool2, mdouble2() < 1);
  EXPECT(holds(m > 5 && !(m == 11), false, false, true, false, false));
  EXPECT(holds(minimum<>()(m, 6), 2, 5, 6, 6, 6));
  EXPECT(holds(maximum<int2>()(int2(c.one, 4), int2(3, 2)), 3, 4));
  int sum = 0;
  for (const int element : m)
    sum += element;
  EXPECT(sum == 37);
  const int single = marray<int, 1>(7);
  EXPECT(single == 7);
  EXPECT_TYPE(mfloat2, marray(1.0F, 2.0F));

  const marray<std::complex<float>, 2> turns(std::complex<float>(0, c.one));
  EXPECT(holds(turns * turns, -1, -1));
}

int main() {
  run_on_host_and_device<construction, arithmetic, comparisons, swizzles, loads_and_stores,
                         conversions, marrays>();
}
