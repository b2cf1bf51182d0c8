// Each instruction beside the host's answer. NVIDIA's headers supply that for 16-bit values.
#include <cfenv>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <random>

using u32 = uint32_t;
using u64 = uint64_t;
using i64 = int64_t;

#define BOTH __host__ __device__ inline
#ifdef __CUDA_ARCH__
#define EITHER(device, host) (device)
#else
#define EITHER(device, host) (host)
#endif
// An instruction whose operands are all 32-bit registers.
#define PTX(text)                                                                                  \
  [&] {                                                                                            \
    u32 d;                                                                                         \
    asm(text ";" : "=r"(d) : "r"(a), "r"(b), "r"(c));                                              \
    return d;                                                                                      \
  }()
#define ROUNDED(mode, value)                                                                       \
  [&] {                                                                                            \
    std::fesetround(mode);                                                                         \
    volatile auto r = (value);                                                                     \
    std::fesetround(FE_TONEAREST);                                                                 \
    return r;                                                                                      \
  }()

constexpr int count = 4096, most_results = 128;

struct Result {
  u64 bits;
  double value, tolerance;
  int line;
};

struct Results {
  Result *next;
  BOTH void exact(int line, u64 bits) { *next++ = {bits, 0, 0, line}; }
  // Zeros differ by sign, and NaNs are all alike.
  BOTH void real(int line, double value, double tolerance = 0) {
    *next++ = {value == 0 && tolerance == 0 && signbit(value), value, tolerance, line};
  }
};
#define EXACT(...) out.exact(__LINE__, __VA_ARGS__)
#define REAL(...) out.real(__LINE__, __VA_ARGS__)

template <class To, class From> BOTH To as(From from) {
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

BOTH u32 picked_bytes(u64 bytes, u32 selectors) {
  u32 result = 0;
  for (int i = 0; i < 4; ++i, selectors >>= 4) {
    const int8_t byte = bytes >> selectors % 8 * 8;
    result |= u32{static_cast<uint8_t>(selectors & 8 ? byte >> 7 : byte)} << 8 * i;
  }
  return result;
}

BOTH u32 signed_field(u32 a, u32 start, u32 length) {
  u32 result = 0;
  for (u32 i = 0; i < 32 && length; ++i) {
    const u32 source = start + (i < length ? i : length - 1);
    result |= (a >> (source < 31 ? source : 31) & 1) << i;
  }
  return result;
}

BOTH void integers(Results &out, u64 x, u64 y) {
  const u32 a = x, b = y, c = x >> 32;
  EXACT(i64{int(a)} * int(b) + y);
  EXACT(u64{a} * b + x);
  EXACT(EITHER(__mulhi(a, b), int(i64{int(a)} * int(b) >> 32)));
  EXACT(EITHER(__mul64hi(x, y), i64(__int128{i64(x)} * i64(y) >> 64)));
  EXACT(u64(((__int128{i64(x)} << 64 | y) + (__int128{i64(y)} << 64 | x) * 12345) >> 40));
  EXACT(i64(x) / (i64(y) >> 40 & ~1 | 2) ^ int(a) % (short(b) & ~1 | 2) ^ x % (b | 1));
  EXACT(int(a) >> b % 32 ^ x >> b % 64 ^ short(c) >> a % 16 ^ int8_t(a));
  EXACT(EITHER(__popcll(x) + 100 * __clz(a | 1) + 10000 * __ffs(b),
               __builtin_popcountll(x) + 100 * __builtin_clz(a | 1) + 10000 * __builtin_ffs(b)));
  EXACT(EITHER(__funnelshift_l(a, b, c), u32((u64{b} << 32 | a) << c % 32 >> 32)));
  EXACT(EITHER(__funnelshift_rc(a, b, c % 40),
               u32((u64{b} << 32 | a) >> (c % 40 < 32 ? c % 40 : 32))));
  EXACT(EITHER(__mul24(a, b), int(i64{int(a << 8) >> 8} * (int(b << 8) >> 8))));
  EXACT(EITHER(PTX("prmt.b32 %0, %1, %2, %3"), picked_bytes(u64{b} << 32 | a, c)));
  EXACT(EITHER(PTX("prmt.b32.f4e %0, %1, %2, %3"), u32((u64{b} << 32 | a) >> c % 4 * 8)));
  EXACT(EITHER(PTX("lop3.b32 %0, %1, %2, %3, 0x1a"), ((a & b) | c) ^ a));
  EXACT(EITHER(PTX("bfe.s32 %0, %1, %2, %3"), signed_field(a, b & 255, c & 255)));
  EXACT(EITHER(PTX("bfe.s32 %0, %1, 5, 9"), signed_field(a, 5, 9)));
  EXACT(EITHER(PTX("bfi.b32 %0, %1, %2, 28, 9"), a << 28 | (b & 0xfffffff)));
  EXACT(EITHER(PTX("shr.s32 %0, %1, 40"), u32(int(a) >> 31)));
  EXACT(EITHER(PTX("cvt.sat.u8.s32 %0, %1"), int(a) < 0 ? 0 : a > 255 ? 255 : a));
}

BOTH void floats(Results &out, u64 x, u64 y) {
  volatile float a = as<float>(u32(x)), b = as<float>(u32(y));
  volatile double c = as<double>(x), d = as<double>(y);
  volatile i64 whole = x;
  REAL(a / b), REAL(c / d), REAL(fmaf(a, b, a)), REAL(sqrt(c)), REAL(float(c)), REAL(float(x));
  REAL(floorf(a)), REAL(rint(c)), REAL(copysignf(a, b)),
      EXACT((a < b) + 2 * !(c >= d) + 4 * (a != b));
  REAL(EITHER(__fadd_ru(a, b), ROUNDED(FE_UPWARD, a + b)));
  REAL(EITHER(__dmul_rd(c, d), ROUNDED(FE_DOWNWARD, c * d)));
  REAL(EITHER(__ll2float_rz(whole), ROUNDED(FE_TOWARDZERO, float(whole))));
  REAL(EITHER(__double2float_ru(c), ROUNDED(FE_UPWARD, float(c))));
  EXACT(EITHER(__float2int_rd(a), a != a ? 0 : int(fmax(-0x1p31, fmin(0x1p31 - 1, floor(a))))));
}

BOTH void halves(Results &out, u64 x, u64 y) {
  const auto a = as<__half2>(u32(x)), b = as<__half2>(u32(y));
  const auto c = as<__nv_bfloat162>(u32(x)), d = as<__nv_bfloat162>(u32(y));
  const float f = as<float>(u32(x)), g = float(int(x)) / 16384;
  REAL(float(a.x + b.x)), REAL(__high2float(__hmul2_rn(a, b))), REAL(__low2float(__hsub2(a, b)));
  REAL(float(c.x - d.y)), REAL(__high2float(__hmul2_rn(c, d))), REAL(float(__hmax(a.y, b.y)));
  REAL(float(__hadd_sat(a.x, b.y)) + 0.0F), REAL(float(__hneg(c.x))),
      REAL(__high2float(__hlt2(a, b)));
  EXACT(__hgtu(a.x, b.x) + 2 * __hble2(a, b) + 4 * __hge(c.x, d.x));
  REAL(float(__float2half_rn(f))), REAL(float(__float2half_rz(g))), REAL(float(__float2half_ru(f)));
  REAL(float(__float2bfloat16_rn(f))), REAL(float(__float2bfloat16_rd(f)));
  REAL(__high2float(__floats2half2_rn(f, g))), REAL(float(__ll2bfloat16_rn(x)));
  EXACT(__half2int_rz(a.x)), EXACT(__half2ushort_rz(a.y));
  REAL(float(EITHER(__hfma2(a, b, a).y, __double2half(fma(double(float(a.y)), double(float(b.y)),
                                                          double(float(a.y)))))));
}

// The bounds are those of CUDA's programming guide.
BOTH void functions(Results &out, u64 x) {
  const double d = double(x % 1000003 + 1) / 320000;
  const float f = d;
  const double e = f, ulp = 0x1p-23;
  REAL(EITHER(__sinf(f), sin(e)), exp2(-21.41));
  REAL(EITHER(__cosf(f), cos(e)), exp2(-21.19));
  REAL(EITHER(__log2f(f), log2(e)), fmax(0x1p-22, 2 * ulp * fabs(log2(e))));
  // Its two ulps count from the correctly rounded result.
  REAL(EITHER(exp2f(f), exp2(e)), 2.5 * ulp * exp2(e));
  REAL(EITHER(rsqrtf(f), 1 / sqrt(e)), 2 * ulp / sqrt(e));
  REAL(EITHER(__fdividef(3, f), 3 / e), 6 * ulp / e);
  REAL(EITHER(powf(f, 7.5F), pow(e, 7.5)), 4 * ulp * fmax(pow(e, 7.5), 0x1p-126));
  REAL(EITHER(tanhf(f), tanh(e)), 2 * ulp * tanh(e));
  REAL(sin(d * 1e15), 0x1p-51), REAL(log(d), 0x1p-50 * fabs(log(d))), REAL(cbrt(d), 0x1p-49);
}

BOTH void all(const u64 *inputs, Result *results, int i) {
  Results out{results + i * most_results};
  const u64 x = inputs[i], y = inputs[(i * 7 + 1) % count];
  integers(out, x, y), floats(out, x, y), halves(out, x, y), functions(out, x);
}

__global__ void on_device(const u64 *inputs, Result *results) {
  all(inputs, results, blockIdx.x * blockDim.x + threadIdx.x);
}

int main() {
  u64 *inputs;
  Result *found;
  std::vector<Result> wanted(count * most_results);
  cudaMallocManaged(&inputs, count * sizeof *inputs);
  cudaMallocManaged(&found, wanted.size() * sizeof *found);
  const u32 edges[] = {0,          1,          ~0U,        0x80000000, 0x7f800000,
                       0xfc007c00, 0x7bff0400, 0x3f800000, 0x7ff00000};
  std::mt19937_64 random;
  const auto word = [&]() -> u64 { return random() % 4 ? u32(random()) : edges[random() % 9]; };
  for (int i = 0; i < count; ++i)
    inputs[i] = word() << 32, inputs[i] |= word();
  on_device<<<count / 64, 64>>>(inputs, found);
  for (int i = 0; i < count; ++i)
    all(inputs, wanted.data(), i);
  cudaStreamSynchronize(nullptr);
  int wrong = 0;
  for (size_t i = 0; i < wanted.size() && wrong < 20; ++i) {
    const Result &a = found[i], &b = wanted[i];
    const bool is_near = a.value == b.value || fabs(a.value - b.value) <= b.tolerance ||
                         (std::isnan(a.value) && std::isnan(b.value));
    if (b.line && !(a.bits == b.bits && is_near) && ++wrong)
      std::printf("line %d, result %zu, input %lx: %lx and %a, not %lx and %a\n", b.line,
                  i % most_results, inputs[i / most_results], a.bits, a.value, b.bits, b.value);
  }
  return wrong != 0;
}
