// The constants of `float`. Each array is the Chebyshev interpolant of the function above it, with
// its highest power first.
#pragma once

// log(2), with a head so short that its product with an exponent is exact
static const Pair ln2 = {0x1.62e4p-1F, 0x1.7f7d1cp-20F};
// log10(2), likewise
static const Pair log10_2 = {0x1.344p-2F, 0x1.3509f8p-18F};
// log(10)
static const Pair ln10 = {0x1.26bb1cp+1F, -0x1.12aabap-25F};
// 1 / log(2)
static const Pair log2_e = {0x1.715476p+0F, 0x1.4ae0cp-26F};
// 1 / log(10)
static const Pair log10_e = {0x1.bcb7b2p-2F, -0x1.5b235ep-27F};
// log2(10)
static const Pair log2_10 = {0x1.a934fp+1F, 0x1.2f346ep-24F};
// 2 / 3
static const Pair two_thirds = {0x1.555556p-1F, -0x1.555556p-26F};
// pi / 2
static const Pair half_pi = {0x1.921fb6p+0F, -0x1.777a5cp-25F};
// What is left of pi / 2 after `half_pi`
static const T half_pi_rest = -0x1.ee59dap-50F;

// (exp(r) - 1 - r) / r^2, for |r| <= log(2) / 2
static const T exp_terms[] = {0x1.6d11fep-10F, 0x1.120c62p-7F, 0x1.555518p-5F, 0x1.5554dcp-3F,
                              0x1p-1F};
// (log(1 + f) - f + f^2 / 2) / f^3, for 1 + f within a factor of sqrt(2) of 1
static const T log_terms[] = {-0x1.43b246p-4F, 0x1.02814ep-3F, -0x1.0a33eap-3F, 0x1.231ce6p-3F,
                              -0x1.54d03ep-3F, 0x1.999f14p-3F, -0x1.0000cep-2F, 0x1.555554p-2F};
// (2 atanh(s) - 2 s - 2 s^3 / 3) / s^5 in s^2, for |s| <= 3 - sqrt(8)
static const T atanh_terms[] = {0x1.d80b28p-3F, 0x1.247a24p-2F, 0x1.9999a4p-2F};
// (sin(r) - r) / r^3 in r^2, for |r| <= 1.02 pi / 4
static const T sin_terms[] = {-0x1.9a9318p-13F, 0x1.110bc2p-7F, -0x1.555552p-3F};
// (cos(r) - 1 + r^2 / 2) / r^4 in r^2, for |r| <= 1.02 pi / 4
static const T cos_terms[] = {0x1.9bacd6p-16F, -0x1.6c128p-10F, 0x1.555554p-5F};
// (atan(a) - a) / a^3 in a^2, for |a| <= 1
static const T atan_terms[] = {-0x1.38de56p-9F, 0x1.ba9f66p-7F,  -0x1.25dc12p-5F,
                               0x1.0001c6p-4F,  -0x1.6295f8p-4F, 0x1.c3f168p-4F,
                               -0x1.246cd2p-3F, 0x1.99983cp-3F,  -0x1.555554p-2F};
// (asin(s) - s) / s^3 in s^2, for |s| <= 1 / 2
static const T asin_terms[] = {0x1.37fe16p-5F, 0x1.b311d2p-6F, 0x1.70a6bcp-5F, 0x1.332732p-4F,
                               0x1.55555ep-3F};
// (sinh(a) - a) / a^3 in a^2, for |a| <= 1
static const T sinh_terms[] = {0x1.78a70ep-19F, 0x1.a009p-13F, 0x1.11111ep-7F, 0x1.555556p-3F};
// cbrt(1 + f), for 1 + f within a factor of sqrt(2) of 1
static const T cbrt_terms[] = {0x1.a2dfecp-6F,  -0x1.6b5e56p-5F, 0x1.ff9bbap-5F,
                               -0x1.c6a8dep-4F, 0x1.5550c4p-2F,  0x1.ffffecp-1F};
// erf(a) / a in a^2, for |a| <= 1
static const T erf_terms[] = {0x1.4a569p-14F, -0x1.a45088p-11F, 0x1.54127p-8F, -0x1.b7fabap-6F,
                              0x1.ce2d1p-4F,  -0x1.81273ep-2F,  0x1.20dd74p+0F};
// erfc(a) exp(a^2) (a + 3) in (a - 3) / (a + 3), for a from 1 / 2 to where erfc vanishes
static const T erfc_terms[] = {-0x1.fea17cp-13F, 0x1.781f02p-9F,  -0x1.689a4ep-10F,
                               -0x1.b6f742p-6F,  0x1.e9b5bap-4F,  -0x1.3debecp-2F,
                               0x1.2e322cp-1F,   -0x1.c44c44p-1F, 0x1.12f21ep+0F};

// These have the least greatest error in the result that they serve, and are not interpolants.

// (2^r - 1) / r, for |r| <= 1 / 2
static const T exp2_terms[] = {0x1.4178a6p-13F, 0x1.5f0952p-10F, 0x1.3b2dd4p-7F,
                               0x1.c6af7ap-5F,  0x1.ebfbdcp-3F,  0x1.62e43p-1F};
// 2^(r + 1), for |r| <= 1 / 2
static const T twice_exp2_terms[] = {0x1.5bd89ep-9F, 0x1.3ce8cp-6F,  0x1.c6b6dcp-4F,
                                     0x1.ebf9c2p-2F, 0x1.62e42ap+0F, 2};
// log2(1 + f) / f, for 1 + f within a factor of sqrt(2) of 1
static const T log2_terms[] = {-0x1.2c078p-3F,  0x1.df2f86p-3F, -0x1.fd1628p-3F, 0x1.25f97ap-2F,
                               -0x1.70ea86p-2F, 0x1.ec77b8p-2F, -0x1.71550cp-1F, 0x1.715474p+0F};
// (2 atanh(s) - 2 s) / (s^3 log(2)) in s^2, for |s| <= 3 - sqrt(8)
static const T log2_series_terms[] = {0x1.b93ea4p-2F, 0x1.274cap-1F, 0x1.ec70d2p-1F};
// (sin(r) - r) / r^3 in r^2, for |r| <= 1.005 pi / 2
static const T wide_sin_terms[] = {0x1.5da2p-19F, -0x1.9f6f28p-13F, 0x1.110ed4p-7F,
                                   -0x1.55554cp-3F};
// log2(erfc(a)) / a, for a up to where erf rounds to 1
static const T log2_erfc_terms[] = {-0x1.f54076p-15F, 0x1.2436c6p-11F, -0x1.df3e3ap-10F,
                                    -0x1.15fd4p-12F,  0x1.c854a2p-6F,  -0x1.2fc338p-3F,
                                    -0x1.d63e62p-1F,  -0x1.a0be84p+0F};
