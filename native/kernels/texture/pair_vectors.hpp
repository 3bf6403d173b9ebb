// Pairs of 8-bit grey levels, read a vector at a time.
//
// A run of pairs is two stretches of the image, an offset apart. No load may pass the end of a run,
// so the last vector steps back to end there, and its lanes that were read before are blanked:
//
//     pairs          0 1 2 3 4 5 6 7 8 9 10        with vectors of 8 lanes
//     first vector   0 1 2 3 4 5 6 7
//     last vector          . . . . . 8 9 10
//
// Masked pairs are blanked too. A blank lane holds a pair on the diagonal, so the caller counts
// every lane without a branch, and then takes the blanks off those cells.
#pragma once

#include "core/simd.hpp"
#include "kernels/texture/pairs.hpp"

namespace imkern {
namespace {

using Bytes = Vec<uint8_t>;
// x86 can't shift bytes, so levels are handed over two to a word: an even pixel's in the low byte,
// and the next pixel's in the high byte.
using Words = Vec<uint16_t>;

// The box if its rows are at least a vector long, and else an empty one.
inline Box if_wide(Box box) {
  if (box.length(2) < kVectorBytes || box.size() == 0) {
    std::memcpy(box.end, box.begin, sizeof box.end);
  }
  return box;
}

// All ones in the last `count` lanes, and zero in the others.
inline Bytes last_lanes(Index count) {
  Bytes numbers{};
  unroll<kVectorBytes>([&](auto lane) { numbers[lane.value] = lane; });
  return Bytes(numbers >= uint8_t(kVectorBytes - count));
}

inline Index count_zero_lanes(Bytes lanes) {
  return kVectorBytes - __builtin_popcountll(differing_bytes(lanes, Bytes{}));
}

// Makes blanks the pair (k, k), for each k below kCells in turn, and counts them.
template <int kCells>
class Blanks {
 public:
  // Blanks one vector of pairs, apart from the lanes in which `keep` is all ones.
  void blank(Bytes keep, Bytes& first, Bytes& second) {
    const int level = kCells > 1 ? next_ : 0;
    const Bytes filler = splat(uint8_t(level)) & ~keep;
    first = (first & keep) | filler;
    second = (second & keep) | filler;
    counts[level] += count_zero_lanes(keep);
    next_ = level + 1 < kCells ? level + 1 : 0;
  }

  Index counts[kCells] = {};

 private:
  int next_ = 0;
};

// Calls `put(first levels, second levels)` for the vectors that cover a run of `count` pairs, which
// is at least one vector long.
template <int kCells, class Put>
void for_each_vector(const Texture& texture, Index start, Index offset, Index count,
                     Blanks<kCells>& blanks, Put put) {
  constexpr Index kPrefetchAhead = 8192, kCacheLine = 64;
  const uint8_t* first = static_cast<const uint8_t*>(texture.image.data) + start;
  const uint8_t* mask = static_cast<const uint8_t*>(texture.mask.data);
  const auto put_with_blanks = [&](Index i, Bytes keep) {
    if (mask) {
      const Bytes lesser_mask = min(load(mask + start + i), load(mask + start + offset + i));
      keep &= Bytes(lesser_mask != 0);
    }
    Bytes a = load(first + i), b = load(first + offset + i);
    blanks.blank(keep, a, b);
    put(Words(a), Words(b));
  };

  for (Index i = 0; i + kVectorBytes <= count; i += kVectorBytes) {
    prefetch(first, offset + i + kPrefetchAhead, kCacheLine);
    if (mask) {
      put_with_blanks(i, ~Bytes{});
    } else {
      put(Words(load(first + i)), Words(load(first + offset + i)));
    }
  }
  const Index rest = count % kVectorBytes;
  if (rest) put_with_blanks(count - kVectorBytes, last_lanes(rest));
}

}  // namespace
}  // namespace imkern
