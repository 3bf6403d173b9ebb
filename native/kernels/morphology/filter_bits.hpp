// The keys of a binary image, as one bit a pixel. Their maximum is an OR, for eight times as many
// pixels as a vector of bytes holds. The interface is that of LaneKeys in filter_keys.hpp.
#pragma once

#include "core/simd.hpp"
#include "imkern/morphology.hpp"

namespace imkern {
namespace {

class BitKeys {
 public:
  using Lane = uint8_t;
  using V = Vec<uint8_t>;  // on their way in and out, keys are bytes of 0 or 1
  static constexpr Index kKeyBits = 1, kUnit = 64;

  BitKeys(DType, Method method) : flip_(splat<uint8_t>(method == Method::Erosion)) {}

  V key(V values) const { return min(values, splat<uint8_t>(1)) ^ flip_; }
  V value(V keys) const { return keys ^ flip_; }
  static V reversed(V keys) { return keys ^ 1; }
  static V difference(V high, V low) { return high - low; }
  static V lowest() { return V{}; }

  static V get(const uint8_t* row, Index first, Index i) {
    const Index bit = (first & 7) + (i & 7), shift = bit & 7;
    const uint8_t* bytes = row + (first >> 3) + (bit >> 3) + (i >> 3);
    uint64_t low, high = 0;
    std::memcpy(&low, bytes, sizeof low);
    if constexpr (kVectorBytes == 64) std::memcpy(&high, bytes + 1, sizeof high);
    return unpack(low >> shift | high << (8 - shift));
  }

  // Only the last vector of a row can start within a byte, and that byte has been put already.
  static void put(uint8_t* row, Index i, V keys) {
    const uint64_t bits = differing_bytes(keys, V{}) >> (-i & 7);
    std::memcpy(row + ((i + 7) >> 3), &bits, kVectorBytes / 8);
  }

  static void clear(uint8_t* row, Index begin, Index end) {
    for (Index i = begin & -kUnit; i < end; i += kUnit) store(row + (i >> 3), uint64_t{});
  }

  // The bits that a shift brings into each word come from the same words read a byte earlier.
  static Vec<uint64_t> tap(const uint8_t* keys, int bits) {
    return Vec<uint64_t>(load(keys)) << bits |
           Vec<uint64_t>(load(keys - (bits > 0))) >> (-bits & 7);
  }
  static Vec<uint64_t> greater(Vec<uint64_t> a, Vec<uint64_t> b) { return a | b; }

 private:
  // A byte for each of the lowest bits.
  static V unpack(uint64_t bits) {
#if defined(__AVX512BW__)
    return V(_mm512_maskz_set1_epi8(bits, 1));
#else
    // Each byte of the bits is copied eight times, and each copy keeps one bit.
    constexpr uint64_t kEveryByte = 0x0101010101010101, kOwnBit = 0x8040201008040201;
#if defined(__AVX2__)
    const Vec<uint64_t> source = {0, kEveryByte, 2 * kEveryByte, 3 * kEveryByte};
    const auto copies = Vec<uint64_t>(_mm256_shuffle_epi8(__m256i(splat(bits)), __m256i(source)));
#else
    const Vec<uint64_t> copies = {(bits & 255) * kEveryByte, (bits >> 8 & 255) * kEveryByte};
#endif
    return min(V(copies & kOwnBit), splat<uint8_t>(1));
#endif
  }

  V flip_;
};

}  // namespace
}  // namespace imkern
