// The built-in functions on vecs, swizzles and marrays, and those with exact results.
#include "../types/parts/expect.hpp"

#include <cstdint>
#include <limits>

using namespace sycl;

constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

bool close(double found, double wanted) { return fabs(found - wanted) <= 4e-7 * fabs(wanted); }

void maths_by_lane(checker &c) {
  const float4 v(c.one, 4, -2.5, 9);
  EXPECT(holds(sycl::floor(v), 1, 4, -3, 9) && holds(sycl::sqrt(v.odd()), 2, 3));
  EXPECT(holds(sycl::fmin(v, 2), 1, 2, -2.5, 2) &&
         holds(sycl::mad(v.lo(), v.hi(), v.lo()), -1.5, 40));
  EXPECT(holds(sycl::ldexp(v.lo(), int2(1, -1)), 2, 2) && holds(sycl::ldexp(v.lo(), 2), 4, 16));
  EXPECT(holds(sycl::ilogb(mdouble2(8 * c.one, 0.5)), 3, -1));
  EXPECT(holds(sycl::isnan(sycl::nan(ulong2(c.one, 0))), -1, -1));
  EXPECT_TYPE(half, sycl::nan(std::uint16_t{}));
  EXPECT_TYPE(float, sycl::nan(0U));

  float2 whole;
  EXPECT(holds(sycl::fract(v.hi(), &whole), 0.5, 0) && holds(whole, -3, 9));
  EXPECT(holds(sycl::modf(v.hi(), private_ptr<float2>(&whole)), -0.5, 0) && holds(whole, -2, 9));
  EXPECT(holds(sycl::sincos(v.lo() * 0, &whole), 0, 0) && holds(whole, 1, 1));
  mint2 second;
  EXPECT(holds(sycl::frexp(mhalf2(c.one, infinity), &second), 0.5, infinity));
  EXPECT(holds(second, 1, 0));
  EXPECT(holds(sycl::remquo(mfloat2(301 * c.one, -1001), mfloat2(3), &second), 1, 1));
  EXPECT(holds(second, 100, -(334 % 128)));
  sycl::lgamma_r(mdouble2(-0.5 * c.one, -1.5), &second);
  EXPECT(holds(second, -1, 1));
}

void half_has_its_own_neighbours(checker &c) {
  const half one = c.one;
  const half least = std::numeric_limits<half>::denorm_min();
  half whole;
  EXPECT(sycl::nextafter(one, 2) == 1 + 0x1p-10F && sycl::nextafter(one - one, -one) == -least);
  EXPECT(sycl::fract(-least, &whole) == 1 - 0x1p-11F && whole == -1);
  EXPECT(!sycl::isnormal(least * one) && sycl::isnormal(one));
  // The product lies halfway between two halves, and a float would lose the addend.
  EXPECT(sycl::fma(3 * one, half(683), least) == 2050);
}

void integers(checker &c) {
  EXPECT(holds(sycl::add_sat(uchar2(250, c.one), uchar2(10)), 255, 11));
  EXPECT(holds(sycl::clamp(mlong3(-5, c.one, 9), 0, 4), 0, 1, 4));
  EXPECT(sycl::mul24(-3 * c.one, 5) == -15 && sycl::mad24(3U * c.one, 5U, 1U) == 16);
  EXPECT_TYPE(short2, sycl::upsample(char2(), uchar2()));
  EXPECT(holds(sycl::upsample(char2(-c.one, 1), uchar2(2, 255)), -254, 511));
  EXPECT(sycl::upsample(1U * c.one, 2U) == 0x100000002);
}

void common(checker &c) {
  const float4 v(-2 * c.one, -0.0F, 0.5, not_a_number);
  EXPECT(holds(sycl::sign(v), -1, 0, 1, 0) && sycl::signbit(sycl::sign(v.y())));
  EXPECT(holds(sycl::clamp(v, -1, 0.25), -1, 0, 0.25, -1));
  EXPECT(holds(sycl::step(0.5F, v.even()), 0, 1));
  EXPECT(holds(sycl::smoothstep(0, 2, v.even()), 0, 0.15625));
  EXPECT(holds(sycl::mix(v.even(), float2(2), 0.25F), -1, 0.875));
  EXPECT(close(sycl::degrees(1.0F * c.one), 57.29577951) &&
         close(sycl::radians(90.0 * c.one), 1.570796327));
}

void geometry(checker &c) {
  const float4 v(c.one, 2, 2, 4);
  EXPECT(sycl::dot(v, v) == 25 && sycl::dot(v.lo(), v.hi()) == 10 && sycl::dot(2.0, 3.0) == 6);
  EXPECT(sycl::length(v) == 5 && sycl::length(-v.y()) == 2 && close(sycl::fast_length(v), 5));
  EXPECT(sycl::distance(mdouble2(c.one, 1), mdouble2(4, 5)) == 5);
  EXPECT(close(sycl::fast_distance(v, 2 * v), 5));
  EXPECT(holds(sycl::cross(v, float4(3, 1, 0, 7)), -2, 6, -5, 0));
  EXPECT(holds(sycl::cross(mhalf3(c.one, 0, 0), mhalf3(0, 1, 0)), 0, 0, 1));
  EXPECT(close(sycl::normalize(v).w(), 0.8) && close(sycl::fast_normalize(v).x(), 0.2));
  EXPECT(holds(sycl::normalize(v * 0), 0, 0, 0, 0) &&
         holds(sycl::fast_normalize(v.lo() * 0), 0, 0));

  // The squares are out of range, and the results are not.
  EXPECT(sycl::length(v * 0x1p100F) == 0x5p100F && sycl::length(v * 0x1p-149F) == 0x5p-149F);
  EXPECT(sycl::length(v.convert<double>() * 0x1p1000) == 0x5p1000);
  EXPECT(sycl::length(v.convert<half>() * 1000) == 5000);
  EXPECT(close(sycl::normalize(v * 0x1p-140F).w(), 0.8));
}

void relations(checker &c) {
  const float4 v(c.one, -0.0F, infinity, not_a_number);
  const float4 one(1);
  EXPECT(holds(isequal(v, one), -1, 0, 0, 0) && holds(isnotequal(v, one), 0, -1, -1, -1));
  EXPECT(holds(isgreater(v, one), 0, 0, -1, 0) && holds(isgreaterequal(v, one), -1, 0, -1, 0));
  EXPECT(holds(isless(v, one), 0, -1, 0, 0) && holds(islessequal(v, one), -1, -1, 0, 0));
  EXPECT(holds(islessgreater(v, one), 0, -1, -1, 0) && holds(isordered(v, one), -1, -1, -1, 0));
  EXPECT(holds(isunordered(v, one), 0, 0, 0, -1) && holds(isfinite(v), -1, -1, 0, 0));
  EXPECT(holds(isinf(v), 0, 0, -1, 0) && holds(isnan(v), 0, 0, 0, -1));
  EXPECT(holds(isnormal(v), -1, 0, 0, 0) && holds(signbit(v.lo()), 0, -1));
  EXPECT_TYPE(long2, isnan(double2()));
  EXPECT_TYPE(mbool2, isnan(mhalf2()));
  EXPECT_TYPE(bool, sycl::isnan(1.0F));

  EXPECT_TYPE(int, any(int2()));
  EXPECT_TYPE(bool, all(mbool2()));
  EXPECT(any(v > 1) == 1 && all(v > 1) == 0 && all(v.lo() < 2) == 1 && !any(int2(c.one)));
  EXPECT(all(mint2(c.one) == 1) && !any(mbool2()) && any(-c.one) && !all(c.one));
  EXPECT(holds(select(float2(1), float2(2), uint2(c.one, 1U << 31)), 1, 2));
  EXPECT(holds(select(mint2(1), mint2(2), mbool2(true, false)), 2, 1));
  EXPECT(sycl::select(1.0, 2.0, c.one) == 2 && bitselect(1.0F, -2.0F, v.y()) == -1);
}

int main() {
  run_on_host_and_device<maths_by_lane, half_has_its_own_neighbours, integers, common, geometry,
                         relations>();
}
