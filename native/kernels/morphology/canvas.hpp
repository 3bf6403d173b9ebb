// The working copy of a reconstruction: seed and mask as order keys, so that erosion is dilation,
// laid out as lines of whole vectors amid enough zeros that no step needs a bounds check.
#pragma once

#include "core/parallel.hpp"
#include "core/reader.hpp"
#include "core/simd.hpp"
#include "imkern/morphology.hpp"
#include "kernels/common/order.hpp"
#include "kernels/morphology/errors.hpp"
#include "kernels/morphology/footprint.hpp"
#include "kernels/morphology/outlets.hpp"

namespace imkern {
namespace {

// A value may move this many lines on, and this many pixels along.
struct Move {
  Index lines, pixels;
};

template <class Key>
class Canvas {
 public:
  // Zeroed beyond the image, and addressed from its first pixel.
  class Layer {
   public:
    explicit Layer(const Canvas& canvas)
        : storage_(canvas.lines * canvas.stride + 2 * canvas.margin_),
          keys(storage_.data() + canvas.margin_) {
      fill<Key>(storage_.data(), canvas.margin_, 0);
      fill<Key>(storage_.end() - canvas.margin_, canvas.margin_, 0);
    }

   private:
    Buffer<Key> storage_;

   public:
    Key* const keys;
  };

  Canvas(const View& image, const View& footprint, Method method)
      : image_(image), order_(image.dtype, method == Method::Erosion) {
    // The padding after one row or plane also comes before the next.
    const int last = image.ndim - 1;
    const auto reach = [&](int axis) {
      return min(footprint.shape[axis] / 2, image.shape[axis] - 1);
    };
    for (Index axis = last - 1, step = 1; axis >= 0; --axis) {
      line_steps_[axis] = step;
      lines += (image.shape[axis] - 1) * step;
      line_reach += reach(axis) * step;
      step *= image.shape[axis] + reach(axis);
    }
    width_ = image.shape[last];
    pixel_reach = reach(last);
    columns = ceil_div(width_, kLanes<Key>);
    stride = round_up(width_ + pixel_reach, kLanes<Key>);
    // Lines that are a large power of two apart would all fall in the same cache sets.
    if (stride * sizeof(Key) % 512 == 0) stride += 64 / sizeof(Key);
    margin_ = line_reach * stride + round_up(pixel_reach, 64);

    for_each_chord(footprint, image.shape, [&](const Index* offset, Index length) {
      Index down = 0;
      for (int axis = 0; axis < last; ++axis) down += offset[axis] * line_steps_[axis];
      for (Index along = offset[last]; along < offset[last] + length; ++along) {
        if (down == 0 && along == 0) continue;
        moves.push({down, along});
        sources_.push(-(down * stride + along));
      }
    });
    Index straight = 0;
    for (const Move move : moves) straight += abs(move.lines) + abs(move.pixels) == 1;
    if (line_reach == 1 && pixel_reach == 1 && straight == 4 && moves.size() % 4 == 0) {
      neighbourhood_ = moves.size() == 8 ? kSquare : kCross;
    }
  }

  // A missing pixel gets the lowest limit, so that nothing passes through it.
  void import(Context& context, const View& seed, const View& mask, const View& valid,
              Key* seed_keys, Key* mask_keys) const {
    for_each_span(context, [&](const auto& spans) {
      RawReader<Key> seeds(seed, kSpan), masks(mask, kSpan);
      MaskReader flags(valid, kSpan);
      spans([&](Index flat, Index count, Index at, Index padding) {
        Key *low = seed_keys + at, *high = mask_keys + at;
        const uint8_t* present = flags.read(flat, count);
        const auto encode = [&](RawReader<Key>& values, Key* keys) {
          return order_.encode(values.read(flat, count), present, order_.lowest, count, keys);
        };
        if (!encode(seeds, low)) fail(kSeedHoldsNaN);
        if (!encode(masks, high)) fail(kMaskHoldsNaN);
        Key excess = 0;
        for (Index i = 0; i < count; ++i) excess |= Key(max(low[i], high[i]) - high[i]);
        if (excess) fail(kSeedBeyondMask);
        fill<Key>(low + count, padding, 0);
        fill<Key>(high + count, padding, 0);
      });
    });
  }

  // Makes the image the limit, and seeds it where the outside reaches in: at the outlets, and at
  // the missing pixels, which get the highest key.
  void import_with_outlets(Context& context, const View& valid, const Outlets& outlets,
                           Key* seed_keys, Key* mask_keys) const {
    for_each_span(context, [&](const auto& spans) {
      RawReader<Key> values(image_, kSpan);
      MaskReader flags(valid, kSpan);
      spans([&](Index flat, Index count, Index at, Index padding) {
        Key* __restrict low = seed_keys + at;
        Key* __restrict high = mask_keys + at;
        const uint8_t* __restrict present = flags.read(flat, count);
        const Key lowest = order_.lowest, highest = order_.highest;
        if (!order_.encode(values.read(flat, count), present, highest, count, high)) {
          fail(kImageHoldsNaN);
        }
        const Outlets::Span inner = outlets.inner_part(flat, count);
        std::memcpy(low, high, inner.begin * sizeof(Key));
        if (present) {
          for (Index i = inner.begin; i < inner.end; ++i) low[i] = present[i] ? lowest : highest;
        } else {
          fill(low + inner.begin, inner.end - inner.begin, lowest);
        }
        std::memcpy(low + inner.end, high + inner.end, (count - inner.end) * sizeof(Key));
        fill<Key>(low + count, padding, 0);
        fill<Key>(high + count, padding, 0);
      });
    });
  }

  // Spoils `keys`. Missing pixels are copied from the image that the canvas was made for.
  void export_to(Context& context, Key* keys, const View& valid, const View& out) const {
    const Strided target(out);
    for_each_span(context, [&](const auto& spans) {
      RawReader<Key> originals(image_, valid.data ? kSpan : 0);
      MaskReader flags(valid, kSpan);
      spans([&](Index flat, Index count, Index at, Index) {
        const uint8_t* present = flags.read(flat, count);
        order_.decode(keys + at, present, present ? originals.read(flat, count) : nullptr, count);
        target.write(flat, count, keys + at);
      });
    });
  }

  // One geodesic step for the vector at `values`.
  Vec<Key> step(const Key* values, Vec<Key> limit) const {
    if (neighbourhood_ == kOther) {
      Vec<Key> best = load(values);
      for (const Index source : sources_) best = max(best, load(values + source));
      return min(best, limit);
    }
    // An unaligned load must wait for a store that it overlaps, so the usual footprints shift
    // aligned vectors.
    const auto column = [this](const Key* middle) {
      return max(max(load(middle - stride), load(middle + stride)), load(middle));
    };
    const auto beside = [&](const Key* middle) {
      return neighbourhood_ == kSquare ? column(middle) : load(middle);
    };
    const Vec<Key> own = beside(values);
    const Vec<Key> left =
        concatenate<kVectorBytes - sizeof(Key)>(beside(values - kLanes<Key>), own);
    const Vec<Key> right = concatenate<sizeof(Key)>(own, beside(values + kLanes<Key>));
    return min(max(max(left, right), column(values)), limit);
  }

  Index lines = 1, columns, stride;  // columns are vectors; the stride is in keys
  Index line_reach = 0, pixel_reach;
  Buffer<Move> moves;

 private:
  static constexpr Index kSpan = 8192 / sizeof(Key);

  // Where a row of the image starts; the row after the last is the end of the canvas.
  Index position(Index row) const {
    Index line = 0;
    for (int axis = image_.ndim - 2; axis >= 0; row /= image_.shape[axis--]) {
      line += row % image_.shape[axis] * line_steps_[axis];
    }
    return (row ? lines : line) * stride;
  }

  // Each thread calls `worker(spans)`, and `spans(body)` calls `body(index in the image, count,
  // index in the canvas, padding that follows)` for that thread's pieces of rows.
  template <class Worker>
  void for_each_span(Context& context, const Worker& worker) const {
    const Chunks chunks{size(image_), 16 * kSpan};
    parallel_region(context, chunks.count(), 0.2 * sizeof(Key) * chunks.total, [&](Tasks& tasks) {
      worker([&](const auto& body) {
        for (Index chunk; tasks.next(chunk);) {
          for (Index flat = chunks.begin(chunk); flat < chunks.end(chunk);) {
            const Index row = flat / width_, x = flat % width_, at = position(row) + x;
            const Index count = min(min(kSpan, width_ - x), chunks.end(chunk) - flat);
            body(flat, count, at, x + count < width_ ? 0 : position(row + 1) - at - count);
            flat += count;
          }
        }
      });
    });
  }

  const View& image_;
  Order<Key> order_;
  Index width_, margin_, line_steps_[kMaxDims];
  Buffer<Index> sources_;  // for each move, the step from where a value arrives to where it was
  enum { kCross, kSquare, kOther } neighbourhood_ = kOther;
};

}  // namespace
}  // namespace imkern
