// Vectors as wide as this translation unit's instruction set allows. Arithmetic, comparisons and
// `?:` come from the compiler's vector extensions; this file adds what they lack.
#pragma once

#if defined(__SSE2__)
// GCC 12 warns about the deliberately undefined operands inside its own AVX-512 intrinsics.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#if !defined(__clang__)
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <immintrin.h>
#pragma GCC diagnostic pop
#elif defined(__aarch64__)
#include <arm_neon.h>
#else
#error "imkern runs on x86-64 and AArch64"
#endif

#include <utility>

#include "core/support.hpp"

namespace imkern {
namespace {

#if defined(__AVX512BW__)
constexpr Index kVectorBytes = 64;
#elif defined(__AVX2__)
constexpr Index kVectorBytes = 32;
#else
constexpr Index kVectorBytes = 16;
#endif

template <class T>
constexpr Index kLanes = kVectorBytes / sizeof(T);

template <class T, Index kCount>
struct VectorOf {
  typedef T type __attribute__((vector_size(kCount * sizeof(T))));
};
template <class T, Index kCount = kLanes<T>>
using Vec = typename VectorOf<T, kCount>::type;

template <class T>
Vec<T> load(const T* values) {
  Vec<T> vector;
  std::memcpy(&vector, values, sizeof vector);
  return vector;
}

template <class T, class V>
void store(T* values, V vector) {
  std::memcpy(values, &vector, sizeof vector);
}

template <class T>
Vec<T> splat(T value) {
  return value - Vec<T>{};
}

// Calls `body(i)` for the constants 0..kCount-1, or `body(i, j)` for two counts. Arrays that are
// indexed this way stay in registers, which the compiler's own unrolling does not ensure.
template <class Body, Index... kIndex>
[[gnu::always_inline]] inline void unroll(const Body& body,
                                          std::integer_sequence<Index, kIndex...>) {
  (body(std::integral_constant<Index, kIndex>{}), ...);
}
template <Index kCount, class Body>
[[gnu::always_inline]] inline void unroll(const Body& body) {
  unroll(body, std::make_integer_sequence<Index, kCount>{});
}
template <Index kOuter, Index kInner, class Body>
[[gnu::always_inline]] inline void unroll(const Body& body) {
  unroll<kOuter>([&](auto i) { unroll<kInner>([&](auto j) { body(i, j); }); });
}

// Starts fetching memory, which need not exist. Processors are slow to do this for themselves when
// reading comes in bursts between long calculations.
inline void prefetch(const void* base, Index offset, Index bytes) {
  const uintptr_t first = reinterpret_cast<uintptr_t>(base) + offset;
  for (Index i = 0; i < bytes; i += 64)
    __builtin_prefetch(reinterpret_cast<void*>(first + i), 0, 2);
}

// found[i] = table[indices[i]], for indices below `size`. The table has room for 256 at least.
template <class T>
void gather(const T* table, [[maybe_unused]] Index size, const int32_t* indices, Index count,
            T* found) {
  Index i = 0;
#if defined(__AVX512BW__)
  if constexpr (sizeof(T) == 4) {
    // A small table is looked up in registers: 32 entries a permutation, then a tree of choices.
    for (; size <= 256 && i + 16 <= count; i += 16) {
      const Vec<int32_t> index = load(indices + i);
      Vec<int32_t> parts[8];
      unroll<8>([&](auto p) {
        parts[p] = Vec<int32_t>(_mm512_permutex2var_epi32(
            __m512i(load(table + 32 * p)), __m512i(index), __m512i(load(table + 32 * p + 16))));
      });
      unroll<4>([&](auto p) { parts[p] = index & 128 ? parts[p + 4] : parts[p]; });
      unroll<2>([&](auto p) { parts[p] = index & 64 ? parts[p + 2] : parts[p]; });
      store(found + i, index & 32 ? parts[1] : parts[0]);
    }
  }
#endif
#pragma GCC unroll 8
  for (; i < count; ++i) {
    // Plain loads beat both the gather instructions and the compiler's imitation of them, which
    // this empty statement prevents.
    T value = table[indices[i]];
    asm("" : "+r"(value));
    found[i] = value;
  }
}

// One bit for each byte in which `a` and `b` differ.
template <class V>
uint64_t differing_bytes(V a, V b) {
#if defined(__AVX512BW__)
  return _mm512_cmpneq_epi8_mask(__m512i(a), __m512i(b));
#elif defined(__AVX2__)
  return ~uint32_t(_mm256_movemask_epi8(_mm256_cmpeq_epi8(__m256i(a), __m256i(b))));
#elif defined(__SSE2__)
  return 0xffff ^ _mm_movemask_epi8(_mm_cmpeq_epi8(__m128i(a), __m128i(b)));
#else
  const uint8x16_t weights = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
  const uint8x16_t bits = vbicq_u8(weights, vceqq_u8(uint8x16_t(a), uint8x16_t(b)));
  return vaddv_u8(vget_low_u8(bits)) | vaddv_u8(vget_high_u8(bits)) << 8;
#endif
}

template <class V>
bool any(V vector) {
  return differing_bytes(vector, V{}) != 0;
}

// Bytes kFrom onwards of `low` followed by `high`.
template <int kFrom, class V>
V concatenate(V low, V high) {
#if defined(__AVX512BW__)
  const __m512i a = __m512i(low), b = __m512i(high);
  if constexpr (kFrom % 4 == 0) {
    return V(_mm512_alignr_epi32(b, a, kFrom / 4));
  } else {
    constexpr int kBlock = kFrom / 16 * 16;
    const V first = kBlock == 0 ? low : concatenate<kBlock>(low, high);
    const V second = kBlock == 48 ? high : concatenate<(kBlock + 16) % 64>(low, high);
    return V(_mm512_alignr_epi8(__m512i(second), __m512i(first), kFrom % 16));
  }
#elif defined(__AVX2__)
  const __m256i middle = _mm256_permute2x128_si256(__m256i(low), __m256i(high), 0x21);
  if constexpr (kFrom == 16) return V(middle);
  if constexpr (kFrom < 16) return V(_mm256_alignr_epi8(middle, __m256i(low), kFrom % 16));
  return V(_mm256_alignr_epi8(__m256i(high), middle, kFrom % 16));
#elif defined(__SSE2__)
  return V(_mm_srli_si128(__m128i(low), kFrom) | _mm_slli_si128(__m128i(high), 16 - kFrom));
#else
  return V(vextq_u8(uint8x16_t(low), uint8x16_t(high), kFrom));
#endif
}

// Moves every lane kBytes towards higher addresses, or lower if negative. Zeros come in.
template <int kBytes, class V>
V shift_lanes(V vector) {
  if constexpr (kBytes > 0) {
    return concatenate<kVectorBytes - kBytes>(V{}, vector);
  } else {
    return concatenate<-kBytes>(vector, V{});
  }
}

// Combines all the lanes of a vector of integers.
template <int kBytes = kVectorBytes / 2, class V, class Combine>
auto fold(V vector, const Combine& combine) {
  if constexpr (kBytes < int(sizeof vector[0])) {
    return vector[0];
  } else {
    return fold<kBytes / 2>(combine(vector, shift_lanes<-kBytes>(vector)), combine);
  }
}

// a·b + c, fused where the processor can. Only for screens, whose rounding reaches no result.
inline Vec<float> multiply_add(Vec<float> a, Vec<float> b, Vec<float> c) {
#if defined(__AVX512BW__)
  return _mm512_fmadd_ps(a, b, c);
#elif defined(__AVX2__)
  return _mm256_fmadd_ps(a, b, c);
#elif defined(__SSE2__)
  return a * b + c;
#else
  return vfmaq_f32(c, a, b);
#endif
}

// Alternates the lanes of the first (kHalf = 0) or second halves of two vectors.
template <int kHalf, class V, std::size_t... kLane>
V interleave(V a, V b, std::index_sequence<kLane...>) {
  constexpr int kCount = sizeof...(kLane);
#if defined(__clang__)
  return __builtin_shufflevector(a, b, (kHalf * kCount + kLane) / 2 + kLane % 2 * kCount...);
#else
  return __builtin_shuffle(a, b,
                           decltype(a < b){(kHalf * kCount + kLane) / 2 + kLane % 2 * kCount...});
#endif
}

// Transposes a square of vectors.
template <class V, Index kCount>
[[gnu::always_inline]] inline void transpose(V (&rows)[kCount]) {
  constexpr std::make_index_sequence<kCount> lanes;
#pragma GCC unroll 4
  for (Index round = 1; round < kCount; round *= 2) {
    V mixed[kCount];
#pragma GCC unroll 8
    for (Index i = 0; i < kCount / 2; ++i) {
      mixed[2 * i] = interleave<0>(rows[i], rows[i + kCount / 2], lanes);
      mixed[2 * i + 1] = interleave<1>(rows[i], rows[i + kCount / 2], lanes);
    }
#pragma GCC unroll 16
    for (Index i = 0; i < kCount; ++i) rows[i] = mixed[i];
  }
}

}  // namespace
}  // namespace imkern
