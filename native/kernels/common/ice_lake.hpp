// The instructions that permute, compress and count the bits of bytes, which AVX-512 processors
// have from Ice Lake and Zen 4 onward. A function that uses them is marked [[IMKERN_ICE_LAKE]], and
// is called only if has_ice_lake().
#pragma once

#include "core/processor.hpp"
#include "core/simd.hpp"

#if defined(__AVX512BW__)

#define IMKERN_ICE_LAKE gnu::target("avx512vpopcntdq,avx512vbmi,avx512vbmi2")

namespace imkern {
namespace {

inline bool has_ice_lake() { return kProcessor.ice_lake; }

// bytes[place] for each of the places, which lie within the first 1 to 4 `vectors` of bytes.
[[IMKERN_ICE_LAKE]] inline __m512i look_up(const uint8_t* bytes, Index vectors, __m512i places) {
  __m512i parts[4];
  for (Index i = 0; i < 4; ++i)
    parts[i] = __m512i(load(bytes + min(i, vectors - 1) * kVectorBytes));
  // A permutation picks from two vectors by a place's low 7 bits. The top bit chooses the pair.
  const __m512i near = _mm512_permutex2var_epi8(parts[0], places, parts[1]);
  if (vectors <= 2) return near;
  const __m512i far = _mm512_permutex2var_epi8(parts[2], places, parts[3]);
  return _mm512_mask_blend_epi8(_mm512_movepi8_mask(places), near, far);
}

// 0, step, 2 * step and so on, for a step of at most 4.
inline Vec<uint8_t> places_of(Index step) {
  Vec<uint8_t> lanes{};
  unroll<kVectorBytes>([&](auto lane) { lanes[Index(lane)] = lane; });
  // No product reaches 256, so pairs of lanes can be multiplied as one.
  return Vec<uint8_t>(Vec<uint16_t>(lanes) * uint16_t(step));
}

// A vector of every step-th byte, for a step from 1 to 4. It reads the gap after the last one too.
[[IMKERN_ICE_LAKE]] inline __m512i load_spaced(const uint8_t* bytes, Index step) {
  if (step == 1) return __m512i(load(bytes));
  return look_up(bytes, step, __m512i(places_of(step)));
}

}  // namespace
}  // namespace imkern

#endif
