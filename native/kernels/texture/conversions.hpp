// Vectors from one type of lane to another, for texture maps. `kCount` is the number of lanes:
// those of a whole vector of the result's type, or one.
#pragma once

#include "core/simd.hpp"

namespace imkern {
namespace {

template <Index kCount, class T>
Vec<T, kCount> load_lanes(const T* values) {
  Vec<T, kCount> vector;
  std::memcpy(&vector, values, sizeof vector);
  return vector;
}

template <Index kCount>
Vec<double, kCount> load_reals(const int32_t* values) {
  const auto whole = load_lanes<kCount>(values);
  // GCC would convert these in two halves.
#if defined(__AVX512BW__)
  if constexpr (kCount == 8) return _mm512_cvtepi32_pd(__m256i(whole));
#elif defined(__AVX2__)
  if constexpr (kCount == 4) return _mm256_cvtepi32_pd(__m128i(whole));
#endif
  return __builtin_convertvector(whole, Vec<double, kCount>);
}

template <Index kCount>
Vec<double, kCount> load_reals(const double* values) {
  return load_lanes<kCount>(values);
}

// Makes uint8 or uint16 lanes into a vector of int32. GCC would convert them one by one.
template <class V>
auto widen(V narrow) {
  constexpr Index kCount = sizeof narrow / sizeof narrow[0];
  using Result = Vec<int32_t, kCount>;
  [[maybe_unused]] constexpr bool kBytes = sizeof narrow[0] == 1;
  if constexpr (kCount == 1) {
    return Result{narrow[0]};
  } else {
#if defined(__AVX512BW__)
    if constexpr (kBytes) return Result(_mm512_cvtepu8_epi32(__m128i(narrow)));
    if constexpr (!kBytes) return Result(_mm512_cvtepu16_epi32(__m256i(narrow)));
#elif defined(__AVX2__)
    if constexpr (kBytes) return Result(_mm256_cvtepu8_epi32(_mm_cvtsi64_si128(int64_t(narrow))));
    if constexpr (!kBytes) return Result(_mm256_cvtepu16_epi32(__m128i(narrow)));
#elif defined(__SSE2__)
    __m128i words;
    if constexpr (kBytes) words = _mm_unpacklo_epi8(_mm_cvtsi32_si128(int32_t(narrow)), __m128i{});
    if constexpr (!kBytes) words = _mm_cvtsi64_si128(int64_t(narrow));
    return Result(_mm_unpacklo_epi16(words, __m128i{}));
#else
    return __builtin_convertvector(narrow, Result);
#endif
  }
}

// A vector of floats, rounded from two of doubles. `doubles_at(i, lanes)` gives those from lane i.
template <Index kCount, class DoublesAt>
[[gnu::always_inline]] inline Vec<float, kCount> rounded(const DoublesAt& doubles_at) {
  if constexpr (kCount == 1) {
    return Vec<float, 1>{float(doubles_at(0, std::integral_constant<Index, 1>{})[0])};
  } else {
    constexpr std::integral_constant<Index, kLanes<double>> half;
    const Vec<double> low = doubles_at(0, half), high = doubles_at(half, half);
#if defined(__AVX512BW__)
    const __m512 first_half = _mm512_castps256_ps512(_mm512_cvtpd_ps(low));
    return _mm512_insertf32x8(first_half, _mm512_cvtpd_ps(high), 1);
#elif defined(__AVX2__)
    return _mm256_set_m128(_mm256_cvtpd_ps(high), _mm256_cvtpd_ps(low));
#elif defined(__SSE2__)
    return _mm_movelh_ps(_mm_cvtpd_ps(low), _mm_cvtpd_ps(high));
#else
    return Vec<float>{float(low[0]), float(low[1]), float(high[0]), float(high[1])};
#endif
  }
}

template <Index kCount>
Vec<float, kCount> load_floats(const double* values) {
  return rounded<kCount>([=](Index i, auto lanes) { return load_lanes<lanes>(values + i); });
}
template <Index kCount>
Vec<float, kCount> load_floats(const int32_t* values) {
  return __builtin_convertvector(load_lanes<kCount>(values), Vec<float, kCount>);
}

// Stores integers whose top bits are clear as the nearest doubles.
inline void store_reals(double* reals, Vec<uint64_t> whole) {
#if defined(__SSE2__) && !defined(__AVX512DQ__)
  // There is no instruction for this. Written into the low bits of 2^52 or 2^84, each half of a
  // lane is an exact double.
  const Vec<uint64_t> low = (whole & UINT32_MAX) | Vec<uint64_t>(splat(0x1p52));
  const Vec<uint64_t> high = (whole >> 32) | Vec<uint64_t>(splat(0x1p84));
  store(reals, (Vec<double>(high) - (0x1p84 + 0x1p52)) + Vec<double>(low));
#else
  store(reals, __builtin_convertvector(Vec<int64_t>(whole), Vec<double>));
#endif
}

}  // namespace
}  // namespace imkern
