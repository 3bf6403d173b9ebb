// Moving values between their places in a picture and a packed list of those that are in use.
//
//     used      1 1 0 0 1 0 1
//     pixels    a b . . c . d      pack →     a b c d     ← unpack
//
// Both go by words: the flags of 64 pixels, as the bits of one integer. A word of ones is a plain
// copy. Any other takes a step for each bit that is set, so that scattered gaps cost no branches,
// or for each vector where the processor can pack one.
#pragma once

#include "core/simd.hpp"

namespace imkern {
namespace {

constexpr Index kWordPixels = 64;
constexpr uint64_t kAllUsed = ~uint64_t{0};
// A packed list needs room for this many values after its end, which whole vectors may touch.
constexpr Index kPackingSlack = 16;

// A bit for each of the first `count` flags, or the first 64, that is not zero.
inline uint64_t word_of(const uint8_t* used, Index count) {
  uint64_t word = 0;
  Index i = 0;
  for (count = min(count, kWordPixels); i + kVectorBytes <= count; i += kVectorBytes) {
    word |= differing_bytes(load(used + i), Vec<uint8_t>{}) << i;
  }
  for (; i < count; ++i) word |= uint64_t{used[i] != 0} << i;
  return word;
}

inline Index count_bits(uint64_t word) { return __builtin_popcountll(word); }
inline Index lowest_bit(uint64_t word) { return __builtin_ctzll(word); }
inline uint64_t without_lowest_bit(uint64_t word) { return word & (word - 1); }

// Copies one pixel's values. A call to memcpy would take longer than a short row does.
template <class T, class Width>
[[gnu::always_inline]] inline void copy_row(const T* from, Width width, T* to) {
  constexpr Index kStep = 4;
  if (width <= kStep) {
    std::memcpy(to, from, width * sizeof(T));
  } else if (width < kLanes<T>) {
    for (Index i = 0; i + kStep < width; i += kStep) {
      std::memcpy(to + i, from + i, kStep * sizeof(T));
    }
    std::memcpy(to + width - kStep, from + width - kStep, kStep * sizeof(T));
  } else {
    for (Index i = 0; i + kLanes<T> < width; i += kLanes<T>) store(to + i, load(from + i));
    store(to + width - kLanes<T>, load(from + width - kLanes<T>));
  }
}

using Single = std::integral_constant<Index, 1>;

// Packs those of `count` pixels that are in use, of `width` values each. Returns the list's end.
template <class T, class Width>
T* pack(const uint8_t* used, Index count, Width width, const T* pixels, T* packed) {
  for (Index first = 0; first < count; first += kWordPixels) {
    const T* from = pixels + first * width;
    uint64_t word = word_of(used + first, count - first);
    if (word == kAllUsed) {
      std::memcpy(packed, from, kWordPixels * width * sizeof(T));
      packed += kWordPixels * width;
      continue;
    }
#if defined(__AVX512BW__)
    if constexpr (sizeof(T) == 4 && std::is_same_v<Width, Single>) {
      for (Index i = 0; i < min(kWordPixels, count - first); i += kLanes<T>) {
        const __mmask16 lanes = __mmask16(word >> i);
        const __m512i values = _mm512_maskz_loadu_epi32(lanes, from + i);
        store(packed, _mm512_maskz_compress_epi32(lanes, values));
        packed += count_bits(lanes);
      }
      continue;
    }
#endif
    for (; word; word = without_lowest_bit(word), packed += width) {
      copy_row(from + lowest_bit(word) * width, width, packed);
    }
  }
  return packed;
}

// Writes `count` pixels: the next packed value to each that is in use, and `filler` to the others.
// Returns what is left of the list.
template <class T>
const T* unpack(const uint8_t* used, Index count, const T* packed, T filler, T* pixels) {
  for (Index first = 0; first < count; first += kWordPixels) {
    const Index size = min(kWordPixels, count - first);
    T* to = pixels + first;
    uint64_t word = word_of(used + first, size);
    if (word == kAllUsed) {
      std::memcpy(to, packed, kWordPixels * sizeof(T));
      packed += kWordPixels;
      continue;
    }
#if defined(__AVX512BW__)
    if constexpr (sizeof(T) == 4) {
      const uint64_t inside = kAllUsed >> (kWordPixels - size);
      for (Index i = 0; i < size; i += kLanes<T>) {
        const __mmask16 lanes = __mmask16(word >> i);
        const __m512i values =
            _mm512_mask_expand_epi32(__m512i(splat(filler)), lanes, __m512i(load(packed)));
        _mm512_mask_storeu_epi32(to + i, __mmask16(inside >> i), values);
        packed += count_bits(lanes);
      }
      continue;
    }
#endif
    fill(to, size, filler);
    for (; word; word = without_lowest_bit(word)) to[lowest_bit(word)] = *packed++;
  }
  return packed;
}

}  // namespace
}  // namespace imkern
