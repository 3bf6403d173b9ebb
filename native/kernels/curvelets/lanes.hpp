// Moving numbers between arrays, where a complex number is a pair, and the lanes of vectors.
#pragma once

#include "kernels/curvelets/butterflies.hpp"

namespace imkern::curvelets {
namespace {

// Lane i of the result is lane Source::of(i) of `a` followed by `b`.
template <class Source, class V, std::size_t... kLane>
V pick(V a, V b, std::index_sequence<kLane...>) {
#if defined(__clang__)
  return __builtin_shufflevector(a, b, Source::of(kLane, sizeof...(kLane))...);
#else
  return __builtin_shuffle(a, b, decltype(a < b){Source::of(kLane, sizeof...(kLane))...});
#endif
}
template <class Source, class V>
V pick(V a, V b) {
  return pick<Source>(a, b, std::make_index_sequence<sizeof a / sizeof a[0]>{});
}

// The real (0) or imaginary (1) parts of two vectors of pairs.
template <int kPart, bool kBackwards>
struct Parts {
  static constexpr int of(int lane, int lanes) {
    return 2 * (kBackwards ? lanes - 1 - lane : lane) + kPart;
  }
};

// The first (0) or second (1) vector of pairs that real and imaginary parts make.
template <int kHalf, bool kBackwards>
struct Pairs {
  static constexpr int of(int lane, int lanes) {
    const int number = (kHalf * lanes + lane) / 2;
    return (kBackwards ? lanes - 1 - number : number) + lane % 2 * lanes;
  }
};

template <bool kBackwards = false, class V>
Complex<V> split(V low, V high) {
  return {pick<Parts<0, kBackwards>>(low, high), pick<Parts<1, kBackwards>>(low, high)};
}

template <int kHalf, bool kBackwards = false, class V>
V paired(const Complex<V>& numbers) {
  return pick<Pairs<kHalf, kBackwards>>(numbers.re, numbers.im);
}

// These two touch only the first `count` values, which may be any number. Missing lanes are 0.
#if defined(__AVX512BW__)
inline __mmask16 first_lanes(Index count) { return (1u << clamp<Index>(count, 0, 16)) - 1; }

template <class Real>
Vec<Real> load_first(const Real* values, Index count) {
  return Vec<Real>(_mm512_maskz_loadu_ps(first_lanes(count * Index(sizeof(Real) / 4)), values));
}

template <class Real>
void store_first(Real* values, Index count, Vec<Real> vector) {
  _mm512_mask_storeu_ps(values, first_lanes(count * Index(sizeof(Real) / 4)), __m512(vector));
}
#else
template <class Real>
[[gnu::noinline]] Vec<Real> load_few(const Real* values, Index count) {
  Vec<Real> vector = {};
  unroll<kLanes<Real>>([&](auto i) { vector[i.value] = i < count ? values[i] : 0; });
  return vector;
}

template <class Real>
[[gnu::noinline]] void store_few(Real* values, Index count, Vec<Real> vector) {
  unroll<kLanes<Real>>([&](auto i) {
    if (i < count) values[i] = vector[i.value];
  });
}

template <class Real>
Vec<Real> load_first(const Real* values, Index count) {
  return count >= kLanes<Real> ? load(values) : count > 0 ? load_few(values, count) : Vec<Real>{};
}

template <class Real>
void store_first(Real* values, Index count, Vec<Real> vector) {
  if (count >= kLanes<Real>) return store(values, vector);
  if (count > 0) store_few(values, count, vector);
}
#endif

}  // namespace
}  // namespace imkern::curvelets
