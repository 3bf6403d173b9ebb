// Dealing values out in turn, as one deals cards, and collecting them again.
//
// Dealt to three hands, r g b r g b ... becomes r r ... g g ... b b ... Both ways are made of
// perfect shuffles. One shuffle of n values moves that at i to 2i, modulo n − 1, so k shuffles move
// it to 2^k·i: which, if each hand has 2^k values, is where dealing puts it.
#pragma once

#include "core/simd.hpp"

namespace imkern {
namespace {

// The even (kOdd = 0) or odd lanes of `a` followed by `b`.
template <int kOdd, class V, std::size_t... kLane>
V every_other(V a, V b, std::index_sequence<kLane...>) {
#if defined(__clang__)
  return __builtin_shufflevector(a, b, 2 * kLane + kOdd...);
#else
  return __builtin_shuffle(a, b, decltype(a < b){2 * kLane + kOdd...});
#endif
}

// Interleaves the lanes of the first `half` vectors with those of the next.
template <class V>
[[gnu::always_inline]] inline void shuffle(const V* from, Index half, V* to) {
  constexpr std::make_index_sequence<sizeof(V) / sizeof from[0][0]> lanes;
  for (Index i = 0; i < half; ++i) {
    const V a = from[i], b = from[half + i];
    to[2 * i] = interleave<0>(a, b, lanes);
    to[2 * i + 1] = interleave<1>(a, b, lanes);
  }
}

// Undoes `shuffle`.
template <class V>
[[gnu::always_inline]] inline void unshuffle(const V* from, Index half, V* to) {
  constexpr std::make_index_sequence<sizeof(V) / sizeof from[0][0]> lanes;
  for (Index i = 0; i < half; ++i) {
    const V a = from[2 * i], b = from[2 * i + 1];
    to[i] = every_other<0>(a, b, lanes);
    to[half + i] = every_other<1>(a, b, lanes);
  }
}

// Deals the values of kHands vectors, a power of two, so that each vector is one hand; or collects
// them.
template <Index kHands, bool kCollect, class T>
[[gnu::always_inline]] inline void deal(const T* values, T* dealt) {
  Vec<T> from[kHands], to[kHands];
  unroll<kHands>([&](auto i) { from[i] = load(values + i * kLanes<T>); });
  unroll<__builtin_ctz(kHands)>([&](auto) {
    kCollect ? shuffle(from, kHands / 2, to) : unshuffle(from, kHands / 2, to);
    unroll<kHands>([&](auto i) { from[i] = to[i]; });
  });
  unroll<kHands>([&](auto i) { store(dealt + i * kLanes<T>, from[i]); });
}

// Deals to any number of hands, two vectors to each at a time. Hand h starts at h·capacity.
template <class T>
class Dealer {
  // AVX-512 shuffles single bytes slowly.
  static constexpr Index kWidth = sizeof(T) == 1 && kLanes<T> > 32 ? 32 : kLanes<T>;
  using V = Vec<T, kWidth>;

 public:
  // A hand's capacity is a multiple of this.
  static constexpr Index kRound = 2 * kWidth;

  Dealer(Index hands, Index capacity) : hands_(hands), capacity_(capacity), piles_(4 * hands) {}

  // Each hand gets `count` values.
  [[gnu::noinline]] void deal(const T* mixed, Index count, T* dealt) {
    for (Index at = 0; at < count; at += kRound) {
      const Index bytes = min(kRound, count - at) * hands_ * sizeof(T);
      in_piles(bytes, [&](auto hands, auto size, V* from, V* to) __attribute__((always_inline)) {
        std::memcpy(from, mixed + at * hands, size);
        unroll<kShuffles>([&](auto) __attribute__((always_inline)) {
          shuffle(from, hands, to);
          swap(from, to);
        });
        for (Index i = 0; i < 2 * hands; ++i) store(dealt + place(i, at), from[i]);
      });
    }
  }

  [[gnu::noinline]] void collect(const T* dealt, Index count, T* mixed) {
    for (Index at = 0; at < count; at += kRound) {
      const Index bytes = min(kRound, count - at) * hands_ * sizeof(T);
      in_piles(bytes, [&](auto hands, auto size, V* from, V* to) __attribute__((always_inline)) {
        for (Index i = 0; i < 2 * hands; ++i)
          std::memcpy(from + i, dealt + place(i, at), sizeof(V));
        unroll<kShuffles>([&](auto) __attribute__((always_inline)) {
          unshuffle(from, hands, to);
          swap(from, to);
        });
        std::memcpy(mixed + at * hands, from, size);
      });
    }
  }

 private:
  static constexpr Index kShuffles = __builtin_ctz(kRound);

  // Where vector i of a round goes, in the hands.
  Index place(Index i, Index at) const { return i / 2 * capacity_ + at + i % 2 * kWidth; }

  // Calls `round(hands, bytes, one pile, another)`. A whole round of RGB stays in registers.
  template <class Round>
  [[gnu::always_inline]] void in_piles(Index bytes, const Round& round) {
    constexpr std::integral_constant<Index, 3> kRgb;
    V first[2 * kRgb], second[2 * kRgb];
    if (hands_ == kRgb && bytes == sizeof first) {
      return round(kRgb, std::integral_constant<Index, sizeof first>{}, first, second);
    }
    round(hands_, bytes, piles_.data(), &piles_[2 * hands_]);
  }

  Index hands_, capacity_;
  Buffer<V> piles_;
};

}  // namespace
}  // namespace imkern
