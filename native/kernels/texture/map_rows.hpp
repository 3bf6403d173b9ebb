// Rows of numbers, with one for each pixel or pair of a tile's row. A texture map is made by short
// loops over such rows, which are padded to whole vectors and stay in the first-level cache.
#pragma once

#include "core/simd.hpp"
#include "imkern/context.hpp"

namespace imkern {
namespace {

// For sums that outgrow 64 bits.
using Wide = __int128;

// Whole numbers below this are exact as doubles, with a bit to spare.
constexpr double kExactInDouble = 0x1p52;

// The double nearest to a whole number of up to 106 bits, several times as fast as by a cast.
inline double real(Wide whole) {
  if (whole == int64_t(whole)) return double(int64_t(whole));
  // Both halves convert exactly, so the only rounding is in their sum.
  constexpr int kLowBits = 53;
  constexpr int64_t kLowSpan = int64_t{1} << kLowBits;
  const int64_t high = int64_t(whole >> kLowBits), low = int64_t(whole & (kLowSpan - 1));
  return double(high) * double(kLowSpan) + double(low);
}

inline Index padded(Index width) { return (width + kLanes<int32_t> - 1) & -kLanes<int32_t>; }

// row[x] = value_at(x), in the padding too. The compiler makes vectors of this.
template <class T, class ValueAt>
[[gnu::noinline]] void fill_row(T* __restrict row, Index width, const ValueAt value_at) {
  for (Index x = 0, end = padded(width); x < end; ++x) row[x] = value_at(x);
}

// Covers a row of the image, whose pixels are `stride` apart, by calling `body(x, x · stride,
// lanes)` for vectors that start at x. There is no padding, so the last vector overlaps its
// neighbour. A row that is short or strided has vectors of one lane.
template <class Body>
[[gnu::always_inline]] inline void cover_row(Index width, Index stride, const Body& body) {
  constexpr Index kCount = kLanes<int32_t>;
  if (width < kCount || stride != 1) {
    for (Index x = 0; x < width; ++x) body(x, x * stride, std::integral_constant<Index, 1>{});
    return;
  }
  constexpr std::integral_constant<Index, kCount> lanes;
  const Index last = width - kCount;
  for (Index x = 0; x < last; x += kCount) body(x, x, lanes);
  body(last, last, lanes);
}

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
    return _mm512_insertf32x8(_mm512_castps256_ps512(_mm512_cvtpd_ps(low)), _mm512_cvtpd_ps(high),
                              1);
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

// Calls a checkpoint now and then, in loops whose steps are too short to pay for one each.
class Pacer {
 public:
  explicit Pacer(Context& context) : context_(context) {}

  void count(Index pairs) {
    constexpr Index kPairsPerCheckpoint = 1 << 16;
    if ((pairs_ += pairs) < kPairsPerCheckpoint) return;
    pairs_ = 0;
    context_.checkpoint();
  }

 private:
  Context& context_;
  Index pairs_ = 0;
};

}  // namespace
}  // namespace imkern
