// Moving values between their places in a picture and a packed list of those that are in use.
//
//     used      1 1 0 0 1 0 1
//     pixels    a b . . c . d      pack →     a b c d     ← unpack
//
// Both go by words: the flags of 64 pixels, as the bits of one integer. Where the processor can
// permute a vector, short pixels are moved a vector of 32-bit lanes at a time. Otherwise there is a
// step for each bit that is set. Neither way has a branch for scattered gaps to upset.
#pragma once

#include <type_traits>

#include "core/simd.hpp"

namespace imkern {
namespace {

constexpr Index kWordPixels = 64;

// A bit for each of 64 flags that is not zero.
inline uint64_t whole_word(const uint8_t* used) {
  uint64_t word = 0;
  for (Index i = 0; i < kWordPixels; i += kVectorBytes) {
    word |= differing_bytes(load(used + i), Vec<uint8_t>{}) << i;
  }
  return word;
}

// The word that starts at `first`, among `count` flags. It has zeros for any beyond them.
inline uint64_t word_at(const uint8_t* used, Index first, Index count) {
  const Index beyond = first + kWordPixels - count;
  if (beyond <= 0) return whole_word(used + first);
  if (first >= beyond) return whole_word(used + first - beyond) >> beyond;
  uint64_t word = 0;
  for (Index i = first; i < count; ++i) word |= uint64_t{used[i] != 0} << (i - first);
  return word;
}

inline Index count_bits(uint64_t word) { return __builtin_popcountll(word); }
inline Index lowest_bit(uint64_t word) { return __builtin_ctzll(word); }
inline uint64_t without_lowest_bit(uint64_t word) { return word & (word - 1); }

// The place of the set bit that has `rank` others below it.
inline Index nth_bit(uint64_t word, Index rank) {
#if defined(__BMI2__)
  return lowest_bit(_pdep_u64(uint64_t{1} << rank, word));
#else
  for (; rank > 0; --rank) word = without_lowest_bit(word);
  return lowest_bit(word);
#endif
}

#if defined(__AVX2__)

using Lanes = Vec<int32_t>;
constexpr Index kLaneCount = kLanes<int32_t>;
constexpr uint32_t kEveryLane = (1 << kLaneCount) - 1;

// `compress` moves the chosen lanes to the front. `expand` undoes that, and fills the other lanes.
#if defined(__AVX512BW__)
inline Lanes compress(Lanes values, uint32_t chosen) {
  return Lanes(_mm512_mask_compress_epi32(__m512i(values), __mmask16(chosen), __m512i(values)));
}

inline Lanes expand(Lanes values, uint32_t chosen, Lanes filler) {
  return Lanes(_mm512_mask_expand_epi32(__m512i(filler), __mmask16(chosen), __m512i(values)));
}
#else
// For each choice of lanes, the lane that each one's value comes from; -1 for the filler.
struct Permutations {
  int8_t compressing[kEveryLane + 1][kLaneCount] = {}, expanding[kEveryLane + 1][kLaneCount] = {};

  constexpr Permutations() {
    for (uint32_t chosen = 0; chosen <= kEveryLane; ++chosen) {
      for (int8_t lane = 0, next = 0; lane < kLaneCount; ++lane) {
        const bool taken = chosen >> lane & 1;
        expanding[chosen][lane] = taken ? next : -1;
        if (taken) compressing[chosen][next++] = lane;
      }
    }
  }
};
constexpr Permutations kPermutations;

inline __m256i as_lanes(const int8_t* sources) {
  return _mm256_cvtepi8_epi32(_mm_loadl_epi64(reinterpret_cast<const __m128i*>(sources)));
}

inline Lanes compress(Lanes values, uint32_t chosen) {
  const __m256i sources = as_lanes(kPermutations.compressing[chosen]);
  return Lanes(_mm256_permutevar8x32_epi32(__m256i(values), sources));
}

inline Lanes expand(Lanes values, uint32_t chosen, Lanes filler) {
  const __m256i sources = as_lanes(kPermutations.expanding[chosen]);
  return Lanes(sources) < 0 ? filler : Lanes(_mm256_permutevar8x32_epi32(__m256i(values), sources));
}
#endif

// The bits of a byte, each repeated for a pixel's lanes: with three, 101 becomes 111000111.
template <Index kPixelLanes>
struct RepeatedBits {
  uint32_t of[256] = {};

  constexpr RepeatedBits() {
    for (uint32_t byte = 0; byte < 256; ++byte) {
      for (Index bit = 0; bit < 32; ++bit) of[byte] |= (byte >> bit / kPixelLanes & 1) << bit;
    }
  }
};

// Which lanes are in use in the vector that starts at the lane `first` of a word's pixels.
template <Index kPixelLanes>
uint32_t lanes_in_use(uint64_t word, Index first) {
  if constexpr (kPixelLanes == 1) {
    return word >> first & kEveryLane;
  } else {
    static constexpr RepeatedBits<kPixelLanes> kRepeated;
    return kRepeated.of[uint8_t(word >> first / kPixelLanes)] >> first % kPixelLanes & kEveryLane;
  }
}

// Packs a whole word of pixels by vectors.
template <Index kPixelLanes>
void pack_lanes(uint64_t word, const int32_t* pixels, int32_t* packed) {
  unroll<kWordPixels * kPixelLanes / kLaneCount>([&](auto v) {
    const uint32_t chosen = lanes_in_use<kPixelLanes>(word, v * kLaneCount);
    store(packed, compress(load(pixels + v * kLaneCount), chosen));
    packed += count_bits(chosen);
  });
}

#endif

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

// Packs those of `count` pixels that are in use, of `width` values each, and returns the list's
// end. A vector's worth of room after that may be overwritten.
template <class T, class Width>
[[gnu::flatten]] T* pack(const uint8_t* used, Index count, Width width, const T* pixels,
                         T* packed) {
  for (Index first = 0; first < count; first += kWordPixels) {
    const T* from = pixels + first * width;
    uint64_t word = word_at(used, first, count);
#if defined(__AVX2__)
    if constexpr (!std::is_integral_v<Width>) {
      if (first + kWordPixels <= count) {
        constexpr Index kPixelLanes = Width::value * sizeof(T) / sizeof(int32_t);
        pack_lanes<kPixelLanes>(word, reinterpret_cast<const int32_t*>(from),
                                reinterpret_cast<int32_t*>(packed));
        packed += count_bits(word) * width;
        continue;
      }
    }
#endif
    for (; word; word = without_lowest_bit(word), packed += width) {
      copy_row(from + lowest_bit(word) * width, width, packed);
    }
  }
  return packed;
}

// Writes `count` pixels: the next packed value to each that is in use, and `filler` to the others.
// Returns what is left of the list, after whose end a vector's worth may be read.
template <class T>
const T* unpack(const uint8_t* used, Index count, const T* packed, T filler, T* pixels) {
  for (Index first = 0; first < count; first += kWordPixels) {
    const Index end = min(first + kWordPixels, count);
    uint64_t word = word_at(used, first, count);
    Index done = first;
#if defined(__AVX2__)
    if constexpr (std::is_same_v<T, int32_t>) {
      for (; done + kLaneCount <= end; done += kLaneCount, word >>= kLaneCount) {
        store(pixels + done, expand(load(packed), word & kEveryLane, splat(filler)));
        packed += count_bits(word & kEveryLane);
      }
    }
#endif
    fill(pixels + done, end - done, filler);
    for (; word; word = without_lowest_bit(word)) pixels[done + lowest_bit(word)] = *packed++;
  }
  return packed;
}

}  // namespace
}  // namespace imkern
