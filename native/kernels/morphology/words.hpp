// Between 64 bytes and the bits of one word, the first byte being the lowest bit.
#pragma once

#include "core/simd.hpp"

namespace imkern {
namespace {

using Word = uint64_t;
constexpr Index kWordBits = 64;

// The lowest `count` bits, for any count.
inline Word bits_below(Index count) {
  return count >= kWordBits ? ~Word{} : (Word{1} << max<Index>(count, 0)) - 1;
}

// Which of the bytes are not zero. No more are read than are `available`.
inline Word nonzero_bits(const uint8_t* bytes, Index available = kWordBits) {
  uint8_t padded[kWordBits] = {};
  if (available < kWordBits) bytes = static_cast<uint8_t*>(std::memcpy(padded, bytes, available));
  Word word = 0;
  for (Index at = 0; at < kWordBits; at += kVectorBytes) {
    word |= differing_bytes(load(bytes + at), Vec<uint8_t>{}) << at;
  }
  return word;
}

// A vector of `one` where the word's lowest bits are set, and zero elsewhere.
inline Vec<uint8_t> bytes_of(Word word, uint8_t one) {
#if defined(__AVX512BW__)
  return Vec<uint8_t>(_mm512_maskz_mov_epi8(word, __m512i(splat(one))));
#else
  // Eight lanes get a copy of each byte of the word, and each looks at its own bit of that.
#if defined(__AVX2__)
  constexpr int64_t kEachByte = 0x0101010101010101;
  const __m256i sources = _mm256_setr_epi64x(0, kEachByte, 2 * kEachByte, 3 * kEachByte);
  const auto copies = Vec<uint8_t>(_mm256_shuffle_epi8(_mm256_set1_epi32(int(word)), sources));
#else
  constexpr Word kEachByte = 0x0101010101010101;
  const auto copies =
      Vec<uint8_t>(Vec<Word>{uint8_t(word) * kEachByte, uint8_t(word >> 8) * kEachByte});
#endif
  const auto own_bit = Vec<uint8_t>(splat<Word>(0x8040201008040201));
  return Vec<uint8_t>((copies & own_bit) == own_bit) & one;
#endif
}

// No more bytes are written than are `available`.
inline void store_bits(Word word, uint8_t one, uint8_t* bytes, Index available) {
  uint8_t padded[kWordBits];
  uint8_t* const target = available < kWordBits ? padded : bytes;
  for (Index at = 0; at < kWordBits; at += kVectorBytes)
    store(target + at, bytes_of(word >> at, one));
  if (available < kWordBits) std::memcpy(bytes, padded, available);
}

}  // namespace
}  // namespace imkern
