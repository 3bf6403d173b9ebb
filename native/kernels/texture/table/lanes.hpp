// Grey levels, counts and the numbers of pixels all have 32 bits here, so that their lanes match.
#pragma once

#include "core/simd.hpp"
#include "kernels/texture/table/pace.hpp"

namespace imkern::IMKERN_ISA {
namespace {

using Lanes = Vec<uint32_t>;
using LaneMask = Vec<int32_t>;  // each lane is all ones or all zeros
constexpr Index kWidth = kLanes<uint32_t>;

inline Lanes lane_numbers() {
  static constexpr uint32_t kNumbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  return load(kNumbers);
}

// Each lane becomes the greatest of itself and those before it.
template <int kBytes = sizeof(uint32_t)>
Lanes running_max(Lanes values) {
  if constexpr (kBytes == kVectorBytes) {
    return values;
  } else {
    return running_max<2 * kBytes>(max(values, shift_lanes<kBytes>(values)));
  }
}

// Stores the chosen lanes one after another, and returns their number. It may write a whole vector.
inline Index store_chosen(uint32_t* out, Lanes values, LaneMask chosen) {
#if defined(__AVX512BW__)
  const __mmask16 bits = _mm512_movepi32_mask(__m512i(chosen));
  store(out, _mm512_maskz_compress_epi32(bits, __m512i(values)));
  return __builtin_popcount(bits);
#elif defined(__AVX2__)
  // The numbers of the chosen lanes are picked out of a word that has one in each byte.
  const unsigned bits = _mm256_movemask_ps(__m256(chosen));
  const uint64_t bytes = _pdep_u64(bits, 0x0101'0101'0101'0101) * 0xff;
  const __m128i numbers = _mm_cvtsi64_si128(_pext_u64(0x0706'0504'0302'0100, bytes));
  store(out, _mm256_permutevar8x32_epi32(__m256i(values), _mm256_cvtepu8_epi32(numbers)));
  return __builtin_popcount(bits);
#else
  Index count = 0;
  for (Index lane = 0; lane < kWidth; ++lane) out[count] = values[lane], count -= chosen[lane];
  return count;
#endif
}

// Adds 1 to each code's counter.
[[gnu::noinline]] inline void count_codes(const uint32_t* codes, Index count,
                                          uint32_t* __restrict counters) {
#pragma GCC unroll 8
  for (Index i = 0; i < count; ++i) ++counters[codes[i]];
}

// The same, and lists the codes whose counters were 0. Returns the end of the
// list, which needs room for a vector more.
[[gnu::noinline]] inline uint32_t* count_and_list(const uint32_t* codes, Index count,
                                                  uint32_t* __restrict counters,
                                                  uint32_t* __restrict list) {
  // The list is made afterwards, or each counter would wait to learn where the last code was put.
  constexpr Index kBlock = 512;
  uint32_t before[kBlock];
  for (Index block; count > 0; codes += block, count -= block) {
    block = min(count, kBlock);
    const Index vectors = block / kWidth * kWidth;
#pragma GCC unroll 4
    for (Index i = 0; i < block; ++i) before[i] = counters[codes[i]]++;
    for (Index i = 0; i < vectors; i += kWidth)
      list += store_chosen(list, load(codes + i), load(before + i) == 0);
    for (Index i = vectors; i < block; ++i) *list = codes[i], list += before[i] == 0;
  }
  return list;
}

inline uint32_t* filled(Pace& pace, uint32_t* numbers, Index count, uint32_t value) {
  pace.for_each(count, [=](Index i) { numbers[i] = value; });
  return numbers;
}

}  // namespace
}  // namespace imkern::IMKERN_ISA
