// Conversion of one number under a rounding mode.
#pragma once

#include <sycl/detail/libm.hpp>
#include <sycl/detail/shape.hpp>

#include <limits>

namespace sycl {
inline namespace _V1 {

enum class rounding_mode { automatic, rte, rtz, rtp, rtn };

namespace detail {

template <typename T>
inline constexpr bool is_real =
    std::numeric_limits<T>::is_specialized && !std::numeric_limits<T>::is_exact;

// On the host, rint would follow the thread's rounding mode.
template <typename T> T round_to_even(T x) {
#ifdef __SYCL_DEVICE_ONLY__
  return scalar::rint(x);
#else
  if constexpr (std::is_same_v<T, float>)
    return __builtin_roundevenf(x);
  else
    return __builtin_roundeven(x);
#endif
}

template <rounding_mode Mode, typename T> T round_to_whole(T x) {
  if constexpr (Mode == rounding_mode::rte || Mode == rounding_mode::automatic)
    return round_to_even(x);
  else if constexpr (Mode == rounding_mode::rtp)
    return scalar::ceil(x);
  else if constexpr (Mode == rounding_mode::rtn)
    return scalar::floor(x);
  else
    return x;
}

// Whether `rounded` is on the wrong side of `exact`, which it should not exceed if `downwards`.
template <typename From> bool overshoots(double rounded, From exact, bool downwards) {
  if constexpr (is_real<From> || sizeof(From) < 8) {
    const auto wide = static_cast<double>(exact);
    return downwards ? rounded > wide : rounded < wide;
  } else {
    // The integer may not fit a double, but each half does, and so does this difference.
    using half_of = std::conditional_t<std::is_signed_v<From>, int32_t, uint32_t>;
    const double high = static_cast<half_of>(exact >> 32) * 0x1p32;
    return overshoots(rounded - high, static_cast<uint32_t>(exact), downwards);
  }
}

template <typename To, rounding_mode Mode, typename From> constexpr To convert_rounding(From x) {
  constexpr bool directed = Mode != rounding_mode::automatic && Mode != rounding_mode::rte;
  if constexpr (std::is_same_v<From, std::byte>) {
    return convert_rounding<To, Mode>(static_cast<unsigned char>(x));
  } else if constexpr (std::is_same_v<To, std::byte>) {
    return static_cast<To>(convert_rounding<unsigned char, Mode>(x));
  } else if constexpr (is_real<From> && !is_real<To>) {
    using wide = std::conditional_t<std::is_same_v<From, double>, double, float>;
    return static_cast<To>(round_to_whole<Mode, wide>(x));
  } else if constexpr (is_real<To> && directed) {
    // Round to nearest, then step to the neighbour if that went the wrong way.
    const To nearest = static_cast<To>(x);
    const bool negative = x < From();
    const bool downwards = Mode == rounding_mode::rtn || (Mode == rounding_mode::rtz && !negative);
    const int step = overshoots(static_cast<double>(nearest), x, downwards)
                         ? (downwards == negative ? 1 : -1)
                         : 0;
    return __builtin_bit_cast(
        To, static_cast<bits_t<To>>(__builtin_bit_cast(bits_t<To>, nearest) + step));
  } else {
    return static_cast<To>(x);
  }
}

} // namespace detail
} // namespace _V1
} // namespace sycl
