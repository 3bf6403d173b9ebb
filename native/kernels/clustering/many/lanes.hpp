// Vector operations that core/simd.hpp lacks.
#pragma once

#include "core/processor.hpp"
#include "core/simd.hpp"

namespace imkern::many {
namespace {

using Floats = Vec<float>;
using Ints = Vec<int32_t>;
using Words = Vec<uint32_t>;  // for sums that may wrap round
constexpr Index kWidth = kLanes<float>;

inline Ints lane_numbers() {
  Ints numbers{};
  unroll<kWidth>([&](auto lane) { numbers[lane.value] = lane; });
  return numbers;
}

// Each lane holds a pair of 16-bit integers, and sums the products of both with another pair.
class PairProducts {
 public:
#if defined(__SSE2__)
  void add(Ints a, Ints b) {
#if defined(__AVX512BW__)
    sums_ += Words(_mm512_madd_epi16(__m512i(a), __m512i(b)));
#elif defined(__AVX2__)
    sums_ += Words(_mm256_madd_epi16(__m256i(a), __m256i(b)));
#else
    sums_ += Words(_mm_madd_epi16(__m128i(a), __m128i(b)));
#endif
  }
  Ints sums() const { return Ints(sums_); }

 private:
  Words sums_{};
#else
  void add(Ints a, Ints b) {
    low_ = vmlal_s16(low_, vget_low_s16(int16x8_t(a)), vget_low_s16(int16x8_t(b)));
    high_ = vmlal_high_s16(high_, int16x8_t(a), int16x8_t(b));
  }
  Ints sums() const { return Ints(vpaddq_s32(low_, high_)); }

 private:
  int32x4_t low_{}, high_{};
#endif
};

#if defined(__AVX512BW__)
// PairProducts in one instruction, for a processor that has_fused_products(). It is written in
// assembly because the intrinsic can't be inlined into code that must also run on the others.
class FusedPairProducts {
 public:
  void add(Ints a, Ints b) {
    Ints sums = sums_;  // a member that the assembly named would be kept in memory
    asm("vpdpwssd %2, %1, %0" : "+v"(sums) : "v"(a), "v"(b));
    sums_ = sums;
  }
  Ints sums() const { return sums_; }

 private:
  Ints sums_{};
};
inline bool has_fused_products() { return kProcessor.vnni; }
#else
using FusedPairProducts = PairProducts;
constexpr bool has_fused_products() { return false; }
#endif

// The low 16 bits of each lane of `a`, and then of `b`.
template <std::size_t... kLane>
Ints low_halves(Ints a, Ints b, std::index_sequence<kLane...>) {
  using Halves = Vec<int16_t>;
#if defined(__clang__)
  return Ints(__builtin_shufflevector(Halves(a), Halves(b), 2 * kLane...));
#else
  return Ints(__builtin_shuffle(Halves(a), Halves(b), Halves{2 * kLane...}));
#endif
}
inline Ints low_halves(Ints a, Ints b) {
  return low_halves(a, b, std::make_index_sequence<2 * kWidth>{});
}

inline Vec<double> load_doubles(const double* values) { return load(values); }
inline Vec<double> load_doubles(const float* values) {
#if defined(__AVX512BW__)
  return _mm512_cvtps_pd(_mm256_loadu_ps(values));
#elif defined(__AVX2__)
  return _mm256_cvtps_pd(_mm_loadu_ps(values));
#else
  return Vec<double>{values[0], values[1]};
#endif
}

inline Floats square_root(Floats values) {
#if defined(__AVX512BW__)
  return _mm512_sqrt_ps(values);
#elif defined(__AVX2__)
  return _mm256_sqrt_ps(values);
#elif defined(__SSE2__)
  return _mm_sqrt_ps(values);
#else
  return vsqrtq_f32(values);
#endif
}

// These give a bit for each lane in which the comparison holds.
#if defined(__AVX512BW__)
inline uint32_t lanes_at_most(Floats a, Floats b) { return _mm512_cmp_ps_mask(a, b, _CMP_LE_OQ); }
inline uint32_t equal_lanes(Ints a, Ints b) {
  return _mm512_cmpeq_epi32_mask(__m512i(a), __m512i(b));
}
#else
inline uint32_t true_lanes(Ints truths) {
#if defined(__AVX2__)
  return _mm256_movemask_ps(Floats(truths));
#elif defined(__SSE2__)
  return _mm_movemask_ps(Floats(truths));
#else
  return vaddvq_u32(uint32x4_t(truths) & uint32x4_t{1, 2, 4, 8});
#endif
}
inline uint32_t lanes_at_most(Floats a, Floats b) { return true_lanes(a <= b); }
inline uint32_t equal_lanes(Ints a, Ints b) { return true_lanes(a == b); }
#endif

// Calls `body` with the number of each bit that is set, lowest first.
template <class Body>
void for_each_set_bit(uint64_t bits, const Body& body) {
  for (; bits; bits &= bits - 1) body(Index(__builtin_ctzll(bits)));
}

// Lane i of the result combines all the lanes of rows[i]. It costs far less than a fold of each.
template <class V, class Combine>
[[gnu::always_inline]] inline V fold_each(V (&rows)[kWidth / 2], const Combine& combine) {
  constexpr std::make_index_sequence<kWidth> lanes;
#pragma GCC unroll 4
  for (Index half = kWidth / 4; half > 0; half /= 2) {
#pragma GCC unroll 4
    for (Index i = 0; i < half; ++i) {
      const V a = rows[i], b = rows[i + half];
      rows[i] = combine(interleave<0>(a, b, lanes), interleave<1>(a, b, lanes));
    }
  }
  return combine(rows[0], V(shift_lanes<-kVectorBytes / 2>(Ints(rows[0]))));
}

}  // namespace
}  // namespace imkern::many
