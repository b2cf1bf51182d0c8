// Vectors convert between 64-bit integers and floating point as single numbers do.
// LAUNCH: convert 8 256
// X86: vroundpd
#include "../common/kernel.h"

// Numbers of every length, with long runs of zeros and ones, which are near ties.
static unsigned long number(unsigned long index) {
  const unsigned long hash = (index + 1) * 0x9e3779b97f4a7c15;
  const unsigned long value = ((hash << (hash >> 20 & 63)) + (index % 4 - 1)) >> (hash >> 30 & 63);
  return index & 4 ? -value : value;
}

template <class Real, class Integer> unsigned long there_and_back(Integer integer) {
  const auto real = static_cast<Real>(integer);
  return __builtin_bit_cast(unsigned long, static_cast<double>(real)) * 3 +
         static_cast<Integer>(real * static_cast<Real>(0.7));
}

static unsigned long digest(unsigned long value) {
  return there_and_back<float>(value) + 5 * there_and_back<double>(value) +
         7 * there_and_back<float, long>(value) + 11 * there_and_back<double, long>(value);
}

KERNEL(convert, unsigned long) {
  unsigned long *found = local_array<unsigned long, 256>();
  found[local_id()] = digest(number(global_id()));
  barrier();
  // These are the same for all work-items, and so are scalar.
#pragma clang loop vectorize(disable)
  for (int item = 0; item < 256; ++item)
    EXPECT(found[item] == digest(number(group_id() * 256 + item)) + data[0]);
}
