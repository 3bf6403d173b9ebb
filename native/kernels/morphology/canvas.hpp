// The working copy of a reconstruction: seed and mask as order keys, so that erosion is dilation,
// laid out as lines of whole vectors amid enough zeros that no step needs a bounds check.
#pragma once

#include "core/parallel.hpp"
#include "core/reader.hpp"
#include "core/simd.hpp"
#include "imkern/morphology.hpp"
#include "kernels/common/order.hpp"
#include "kernels/morphology/footprint.hpp"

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

  void import(Context& context, const View& seed, const View& mask, Key* seed_keys,
              Key* mask_keys) const {
    for_each_span(context, [&](const auto& spans) {
      RawReader<Key> seeds(seed, kSpan), masks(mask, kSpan);
      spans([&](Index flat, Index count, Index at, Index padding) {
        Key *low = seed_keys + at, *high = mask_keys + at;
        if (!order_.encode(seeds.read(flat, count), count, low)) fail("seed holds NaN; replace it");
        if (!order_.encode(masks.read(flat, count), count, high))
          fail("mask holds NaN; replace it");
        Key excess = 0;
        for (Index i = 0; i < count; ++i) excess |= Key(max(low[i], high[i]) - high[i]);
        if (excess) {
          fail(
              "seed lies beyond mask: it must be <= mask for dilation and >= mask for erosion; "
              "clip it with np.minimum or np.maximum");
        }
        fill<Key>(low + count, padding, 0);
        fill<Key>(high + count, padding, 0);
      });
    });
  }

  // Spoils `keys`.
  void export_to(Context& context, Key* keys, const View& out) const {
    const Strided target(out);
    for_each_span(context, [&](const auto& spans) {
      spans([&](Index flat, Index count, Index at, Index) {
        order_.decode(keys + at, count);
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
