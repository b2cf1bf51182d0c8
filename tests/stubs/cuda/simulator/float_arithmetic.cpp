// Floating-point arithmetic, exact and approximate.
#include "floats.hpp"

#include <algorithm>

namespace {

// The error of an approximation: at most `bound`, and always the same for the same result.
double error(double exact, double bound) {
  return bound * static_cast<int32_t>(scramble(to_bits(exact))) * 0x1p-31;
}

// With the final rounding, each error stays within what the ISA allows. Exact results stay exact.
float approximate(double exact, double relative, double absolute = 0) {
  if (!std::isfinite(exact) || static_cast<float>(exact) == exact)
    return canonical(static_cast<float>(exact));
  return static_cast<float>(exact + error(exact, std::abs(exact) * relative + absolute));
}

// As far out as the ISA lets `ex2` be, since precise functions are built on it.
float two_ulps_out(double exact) {
  const float nearest = canonical(static_cast<float>(exact));
  if (!std::isnormal(nearest) || nearest == exact)
    return nearest;
  const int steps = static_cast<int>(scramble(to_bits(exact)) % 5) - 2;
  const double moved = nearest + std::ldexp(steps, std::ilogb(exact) - 23);
  return static_cast<float>(std::min<double>(moved, std::numeric_limits<float>::max()));
}

float wave(double exact, float angle) {
  return std::clamp(approximate(exact, 0, 0x1p-23 + std::abs(angle) * 0x1p-24), -1.0F, 1.0F);
}

Handler approximate_float(std::string_view name) {
  if (name == "rcp")
    return each_lane([](float a) { return approximate(1.0 / a, 0x1p-25); });
  if (name == "sqrt")
    return each_lane([](float a) { return approximate(std::sqrt(double{a}), 0x1p-24); });
  if (name == "rsqrt")
    return each_lane([](float a) { return approximate(1 / std::sqrt(double{a}), 0x1p-24); });
  if (name == "ex2")
    return each_lane([](float a) { return two_ulps_out(std::exp2(double{a})); });
  if (name == "lg2")
    return each_lane([](float a) {
      const bool is_near_one = a > 0.5F && a < 2;
      return approximate(std::log2(double{a}), is_near_one ? 0 : 0x1p-23,
                         is_near_one ? 0x1p-23 : 0);
    });
  if (name == "sin")
    return each_lane([](float a) { return wave(std::sin(double{flushed(a)}), a); });
  if (name == "cos")
    return each_lane([](float a) { return wave(std::cos(double{a}), a); });
  if (name == "tanh")
    return each_lane([](float a) {
      return std::clamp(approximate(std::tanh(double{a}), 0x1p-12), -1.0F, 1.0F);
    });
  if (name == "div")
    // It multiplies by a reciprocal, which vanishes for a huge divisor.
    return each_lane([](float a, float b) {
      return std::abs(b) > 0x1p126F ? canonical(a * std::copysign(0.0F, b))
                                    : approximate(double{a} / b, 0x1p-24);
    });
  return nullptr;
}

// The flushing forms of double precision read and write only the upper word.
double upper_word(double a) {
  return std::isnan(a) ? from_bits<double>(0x7fffffffULL << 32)
                       : from_bits<double>(to_bits(flushed(a)) >> 32 << 32);
}

Handler approximate_double(std::string_view name, bool flushes) {
  if (name == "rcp" && flushes)
    return each_lane([](double a) { return upper_word(1 / upper_word(a)); });
  if (name == "rsqrt" && flushes)
    return each_lane([](double a) { return upper_word(1 / std::sqrt(upper_word(a))); });
  return name == "rsqrt" ? each_lane([](double a) { return 1 / std::sqrt(a); }) : nullptr;
}

Handler approximate_half(std::string_view name) {
  if (name == "ex2")
    return each_lane(
        [](double a) { return std::exp2(a) * (a == std::rint(a) ? 1 : 1 + error(a, 0x1p-12)); });
  return name == "tanh" ? each_lane([](double a) { return std::tanh(a); }) : nullptr;
}

// The product of 16-bit values is exact. An inexact sum is made odd, so that it rounds only once.
double fma_of_halves(double a, double b, double c) {
  const double product = a * b, sum = product + c, from_c = sum - product;
  const double lost = (product - (sum - from_c)) + (c - from_c);
  const bool is_settled = !std::isfinite(sum) || lost == 0 || to_bits(sum) & 1;
  return is_settled ? sum : std::nextafter(sum, lost * INFINITY);
}

template <class F, class T, class... Rest>
Handler with_rounding(u32 rounding, T (F::*)(T, Rest...) const) {
  if (rounding == nearest)
    return each_lane([](T a, Rest... rest) { return canonical(F{}(a, rest...)); });
  return each_lane(
      [](T a, Rest... rest, Mode mode) { return canonical(rounded(mode.bits, F{}, a, rest...)); });
}

template <class T> Handler exact(Statement &s, u32 rounding) {
  const auto rounds = [&]<class F>(F) { return with_rounding<F>(rounding, &F::operator()); };
  const std::string_view name = s.opcode;
  if (name == "add")
    return rounds([](T a, T b) { return a + b; });
  if (name == "sub")
    return rounds([](T a, T b) { return a - b; });
  if (name == "mul")
    return rounds([](T a, T b) { return a * b; });
  if (name == "div")
    return rounds([](T a, T b) { return a / b; });
  if (name == "fma" || name == "mad")
    return rounds([](T a, T b, T c) { return std::fma(a, b, c); });
  if (name == "rcp")
    return rounds([](T a) { return 1 / a; });
  if (name == "sqrt")
    return rounds([](T a) { return std::sqrt(a); });
  // What these two make of a NaN's sign and payload is not specified.
  if (name == "neg")
    return each_lane([](T a) { return canonical(-a); });
  if (name == "abs")
    return each_lane([](T a) { return canonical(std::abs(a)); });
  if (name == "copysign")
    return each_lane([](T a, T b) { return std::copysign(b, a); });
  if (name != "min" && name != "max")
    return nullptr;
  const auto choose = []<bool is_max, bool keeps_nan> {
    return each_lane([](T a, T b) {
      if (std::isnan(a) || std::isnan(b))
        return canonical(keeps_nan ? a + b : std::isnan(a) ? b : a);
      return (a == b ? std::signbit(a) : a < b) != is_max ? a : b;
    });
  };
  if (s.operands.size() != 3)
    return nullptr;
  if (s.take("NaN"))
    return name == "max" ? choose.template operator()<true, true>()
                         : choose.template operator()<false, true>();
  return name == "max" ? choose.template operator()<true, false>()
                       : choose.template operator()<false, false>();
}

} // namespace

bool decode_float(Statement &s) {
  if (!s.last_type().is_float())
    return false;
  const Type type = s.take_type();
  const FloatSteps steps{s};
  const u32 rounding = std::max(0, s.take_any({"rn", "rz", "rm", "rp"}));
  Handler run;
  if (s.take("approx"))
    run = type.bits == 32   ? approximate_float(s.opcode)
          : type.bits == 64 ? approximate_double(s.opcode, steps.flushes)
                            : approximate_half(s.opcode);
  else if (s.opcode == "div" && type.bits == 32 && s.take("full"))
    run = each_lane([](float a, float b) { return approximate(double{a} / b, 0x1p-24); });
  else if (s.opcode == "fma" && type.bits == 16)
    run = each_lane([](double a, double b, double c) { return fma_of_halves(a, b, c); });
  else
    run = type.bits == 32 ? exact<float>(s, rounding) : exact<double>(s, rounding);

  Slot parts[2];
  for (int part = 0; part <= type.is_pair; ++part) {
    const auto source = [&](size_t index) {
      return index < s.operands.size() ? steps.read(s[index], type, part) : sink;
    };
    parts[part] =
        steps.finish(s.compute(run, {source(1), source(2), source(3)}, rounding), type, rounding);
  }
  s.move(s[0], type.is_pair ? steps.pack(parts[0], parts[1]) : parts[0]);
  return true;
}
