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

  void deal(const T* mixed, Index count, T* dealt) {
    for (Index at = 0; at < count; at += kRound) {
      V *from = piles_.data(), *to = from + 2 * hands_;
      std::memcpy(from, mixed + at * hands_, min(kRound, count - at) * hands_ * sizeof(T));
      for (Index moved = 1; moved < kRound; moved *= 2, swap(from, to)) shuffle(from, hands_, to);
      for (Index hand = 0; hand < hands_; ++hand) {
        std::memcpy(dealt + hand * capacity_ + at, from + 2 * hand, 2 * sizeof(V));
      }
    }
  }

  void collect(const T* dealt, Index count, T* mixed) {
    for (Index at = 0; at < count; at += kRound) {
      V *from = piles_.data(), *to = from + 2 * hands_;
      for (Index hand = 0; hand < hands_; ++hand) {
        std::memcpy(from + 2 * hand, dealt + hand * capacity_ + at, 2 * sizeof(V));
      }
      for (Index moved = 1; moved < kRound; moved *= 2, swap(from, to)) unshuffle(from, hands_, to);
      std::memcpy(mixed + at * hands_, from, min(kRound, count - at) * hands_ * sizeof(T));
    }
  }

 private:
  Index hands_, capacity_;
  Buffer<V> piles_;
};

}  // namespace
}  // namespace imkern
