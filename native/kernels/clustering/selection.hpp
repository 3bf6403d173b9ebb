// Which pixels are points.
//
// The kernels number the points 0, 1, 2, ... as if the missing pixels had been deleted, and cut
// their chunks and batches by those numbers. Every sum and every draw is therefore the one that a
// gathered copy would give, though only a batch at a time is ever gathered:
//
//     pixel    0 1 2 3 4 5 6 7 8 9
//     used     0 1 1 0 0 1 1 0 1 0
//     point      0 1     2 3   4
//     spans   [ points 0, 1 ][2, 3, 4]
//
// A count of the points before each block of pixels leads from a point's number to its pixel.
#pragma once

#include "core/parallel.hpp"
#include "imkern/clustering.hpp"
#include "kernels/clustering/packing.hpp"

namespace imkern {
namespace {

// `count` consecutive points, which lie among the pixels begin..end-1.
struct Span {
  Index count, begin, end;

  bool has_gaps() const { return count < end - begin; }
};

// How many values a span's packed list needs: up to a word of other pixels may follow its own, and
// then a vector.
inline Index packing_room(const Span& span, Index width) {
  return (span.count + kWordPixels) * width + kLanes<int32_t>;
}

class Selection {
 public:
  Selection(Context& context, const Points& all)
      : points(all),
        features(all.values.shape[all.values.ndim - 1]),
        pixels(size(all.values) / features),
        used(static_cast<const uint8_t*>(all.used.data)),
        count(pixels),
        context_(context) {
    if (used) count = count_by_block();
  }

  // The pixel of a point. For the one after the last, it is the end of the picture.
  Index pixel_of(Index point) const {
    if (!used) return point;
    if (point == count) return pixels;
    const Index block = block_of(point);
    Index to_skip = point - points_before_[block];
    for (Index pixel = block * kBlockPixels;; pixel += kWordPixels) {
      const uint64_t word = word_at(used, pixel, pixels);
      if (to_skip < count_bits(word)) return pixel + nth_bit(word, to_skip);
      to_skip -= count_bits(word);
    }
  }

  // Where the span that opens with this point begins. Together, the spans cover the picture.
  Index boundary_before(Index point) const { return point == 0 ? 0 : pixel_of(point); }

  // Packing is fastest by whole words, so a span may be read to the end of its last one.
  Span in_whole_words(const Span& span) const {
    const Index length = round_up(span.end - span.begin, kWordPixels);
    return {span.count, span.begin, min(span.begin + length, pixels)};
  }

  // Calls `body(first pixel, pixels)` for a span, in pieces of at most `length` pixels.
  template <class Body>
  void for_each_piece(const Span& span, Index length, const Body& body) const {
    Index checked = span.begin;
    for (Index first = span.begin; first < span.end; first += length) {
      body(first, min(length, span.end - first));
      // A gap can be of any length.
      if (first - checked > kTaskPixels) context_.checkpoint(), checked = first;
    }
  }

  bool any_used(Index first, Index length) const {
    for (Index i = 0; i < length; i += kWordPixels) {
      if (word_at(used + first, i, length)) return true;
    }
    return false;
  }

  const Points& points;
  const Index features, pixels;
  const uint8_t* const used;  // null if every pixel is a point
  Index count;                // of the points

 private:
  // A block is short enough to search for every batch, and its count is small beside its flags.
  static constexpr Index kBlockPixels = 1024;
  static constexpr Index kTaskPixels = 256 * kBlockPixels;
  static constexpr double kNanosecondsPerFlag = 0.03;

  // Fills points_before_, and returns the total.
  Index count_by_block() {
    points_before_.reset(ceil_div(pixels, kBlockPixels));
    const Chunks tasks{pixels, kTaskPixels};
    parallel_for(context_, tasks.count(), kNanosecondsPerFlag * pixels, [&](Index task) {
      for (Index first = tasks.begin(task); first < tasks.end(task); first += kBlockPixels) {
        const Index length = min(kBlockPixels, pixels - first);
        Index found = 0;
        for (Index i = 0; i < length; i += kWordPixels) {
          found += count_bits(word_at(used + first, i, length));
        }
        points_before_[first / kBlockPixels] = found;
      }
    });
    Index total = 0;
    for (Index& entry : points_before_) {
      const Index in_block = entry;
      entry = total;
      total += in_block;
    }
    return total;
  }

  // The last block that has at most `point` points before it.
  Index block_of(Index point) const {
    Index block = 0;
    for (Index left = points_before_.size(); left > 1; left -= left / 2) {
      block += points_before_[block + left / 2] <= point ? left / 2 : 0;
    }
    return block;
  }

  Context& context_;
  Buffer<Index> points_before_;
};

// One thread's access to a contiguous array with a value for each pixel, such as the labels, as if
// it had one for each point.
template <class T>
class PerPoint {
 public:
  PerPoint(const Selection& selection, const View& array)
      : selection_(selection), array_(static_cast<T*>(array.data)) {}

  T* read(const Span& span) {
    T* const values = place(span);
    if (!span.has_gaps()) return values;
    T* end = values;
    selection_.for_each_piece(
        selection_.in_whole_words(span), kPiecePixels, [&](Index first, Index length) {
          end = pack(selection_.used + first, length, Single{}, array_ + first, end);
        });
    return values;
  }

  // Where to put the values of a span's points, before `write`.
  T* prepare(const Span& span) {
    // They will be stored in one burst, so their memory is fetched in the meantime.
    if (span.has_gaps()) prefetch(array_ + span.begin, 0, span.count * sizeof(T));
    return place(span);
  }

  // Completes the writing of values to `prepare(span)`. Missing pixels get `filler`.
  void write(const Span& span, T filler) {
    if (!span.has_gaps()) return;
    const T* next = packed_.data();
    selection_.for_each_piece(span, kPiecePixels, [&](Index first, Index length) {
      next = unpack(selection_.used + first, length, next, filler, array_ + first);
    });
  }

 private:
  static constexpr Index kPiecePixels = 1 << 16;

  // The values of a span's points are kept in the array, unless the span has gaps.
  T* place(const Span& span) {
    if (!span.has_gaps()) return array_ + span.begin;
    packed_.reset(packing_room(span, 1));
    return packed_.data();
  }

  const Selection& selection_;
  T* array_;
  Buffer<T> packed_;
};

}  // namespace
}  // namespace imkern
