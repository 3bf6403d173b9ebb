// The working copy of a reconstruction: seed and mask as order keys, so that erosion is dilation,
// laid out on a Grid with zeros for its padding.
//
// The canvas is stored in strips, each one tile wide, so that a tile is in one piece. A footprint
// that is not a usual connectivity reads across the tiles' edges at any offset. For that the lines
// of a tile are single vectors, and the values are stored in whole lines.
#pragma once

#include "kernels/morphology/encoder.hpp"
#include "kernels/morphology/key_line.hpp"

namespace imkern {
namespace {

// Strips or lines that are a large power of two apart would all fall in the same cache sets.
template <class Key>
Index skewed(Index stride) {
  return stride * sizeof(Key) % 2048 == 0 ? stride + 320 / sizeof(Key) : stride;
}

// Strips for the limits. The output isn't written until they are done with, so as many as fit are
// kept there: fresh memory costs as much as a pass over the image.
template <class Key>
class BorrowedStrips {
 public:
  BorrowedStrips(const View& out, Index strips, Index length) : length_(length) {
    if (fills_its_extent(out)) {
      const Index unaligned = -reinterpret_cast<uintptr_t>(out.data) % kVectorBytes / sizeof(Key);
      borrowed_strips_ = clamp<Index>((size(out) - unaligned) / length, 0, strips);
      if (borrowed_strips_) borrowed_ = static_cast<Key*>(out.data) + unaligned;
    }
    rest_.reset((strips - borrowed_strips_) * length);
  }

  Key* operator[](Index strip) const {
    return strip < borrowed_strips_ ? borrowed_ + strip * length_
                                    : &rest_[(strip - borrowed_strips_) * length_];
  }

 private:
  static bool fills_its_extent(const View& view) {
    Index extent = sizeof(Key);
    for (int axis = 0; axis < view.ndim; ++axis) {
      if (view.strides[axis] < 0) return false;
      extent += (view.shape[axis] - 1) * view.strides[axis];
    }
    return extent == size(view) * Index{sizeof(Key)};
  }

  Index length_, borrowed_strips_ = 0;
  Key* borrowed_ = nullptr;
  Buffer<Key> rest_;
};

template <class Key, Index kVectors>
class Canvas {
 public:
  using Offer = Key;
  static constexpr Index kTileWidth = kVectors * kLanes<Key>;
  static constexpr double kMoveCost = 4.0 + kVectors;  // nanoseconds for each line of a tile
  static constexpr bool kIsBinary = false;

  class Tile;

  Canvas(const Part& part, const Grid& layout)
      : grid(layout),
        columns(ceil_div(grid.width, kTileWidth)),
        part_(part),
        blocks_(part, grid),
        order_(part.out.dtype, part.method == Method::Erosion),
        limits_(part.out, part.channels * columns, skewed<Key>(grid.lines * kTileWidth)) {
    grid.usual ? lay_out_strips() : lay_out_lines();
    import();
  }

  // Takes up to this many synchronous steps. This is in geodesic_steps.cpp.
  void take_steps(Index steps);

  void export_values() const {
    blocks_.for_each(kCopyCost, [&](const auto& blocks) {
      BlockStream<Key> out(blocks_, part_.out),
          kept(blocks_, part_.valid.data ? part_.kept : View{});
      BlockStream<uint8_t> flags(blocks_, part_.valid);
      const Buffer<Key> keys(blocks_.capacity + kTileWidth);
      blocks([&](const Block& block) {
        const uint8_t* valid = flags.read(block);
        const Key* originals = kept.read(block);
        // The last tile of a row may run on into the next row, which is collected after it.
        blocks_.for_each_row(block, [&](const Grid::Row& row, Index from) {
          const bool fetches = blocks_.outgrows_cache;
          const Key* source = values(block.channel, row.line, block.x / kTileWidth);
          for (Index at = from; at < from + block.width;
               at += kTileWidth, source += column_stride_) {
            if (fetches) {
              prefetch(source, line_stride_ * sizeof(Key), sizeof(Line));
              out.fetch_ahead(block, at, kTileWidth);
            }
            deal<kVectors, true>(source, &keys[at]);
          }
        });
        out.write(block, [&](Key* results) {
          order_.decode(keys.data(), block.count(), results);
          if (valid) restore_missing(valid, originals, block.count(), results);
        });
      });
    });
  }

  Tile tile(Index channel, Index top, Index column) const { return {*this, channel, top, column}; }

  const Grid& grid;
  const Index columns;  // of tiles

 private:
  using Line = KeyLine<Key, kVectors>;
  static constexpr double kCopyCost = 0.2;  // nanoseconds a byte

  // A margin of empty lines comes before and after each strip.
  void lay_out_strips() {
    line_stride_ = kTileWidth;
    margin_ = grid.line_reach * line_stride_;
    column_stride_ = skewed<Key>(grid.lines * line_stride_ + margin_);
    channel_stride_ = columns * column_stride_;
    make_room(part_.channels * columns, column_stride_);
  }

  // A margin comes before and after each channel, and empty pixels after each line.
  void lay_out_lines() {
    column_stride_ = kTileWidth;
    line_stride_ = skewed<Key>(round_up(grid.width + grid.pixel_reach, kTileWidth));
    margin_ = grid.line_reach * line_stride_ + round_up(grid.pixel_reach, kTileWidth);
    channel_stride_ = grid.lines * line_stride_ + margin_;
    make_room(part_.channels, channel_stride_);
  }

  // Makes room for so many pieces, `stride` apart, and zeroes all but their lines.
  [[gnu::noinline]] void make_room(Index pieces, Index stride) {
    storage_.reset(margin_ + pieces * stride);
    origin_ = &storage_[margin_];
    fill<Key>(storage_.data(), margin_, 0);
    const Index used = grid.lines * line_stride_;
    for (Index i = 0; i < pieces; ++i) fill<Key>(origin_ + i * stride + used, stride - used, 0);
  }

  Key* values(Index channel, Index line, Index column) const {
    return origin_ + channel * channel_stride_ + line * line_stride_ + column * column_stride_;
  }

  Key* limits(Index channel, Index line, Index column) const {
    return limits_[channel * columns + column] + line * kTileWidth;
  }

  void import() {
    // All ones for the pixels of a row's last tile that are in the image.
    Key inside[kTileWidth];
    for (Index i = 0; i < kTileWidth; ++i) inside[i] = -Key(i <= (grid.width - 1) % kTileWidth);
    deal<kVectors, false>(inside, inside);

    blocks_.for_each(kCopyCost, [&](const auto& blocks) {
      Encoder<Key> encoder(part_, blocks_, kTileWidth);
      blocks([&](const Block& block) {
        encoder.encode(block);
        blocks_.for_each_row(block, [&](const Grid::Row& row, Index from) {
          const bool fetches = blocks_.outgrows_cache;
          Key *low = nullptr, *high = nullptr;
          for (Index x = 0; x < block.width; x += kTileWidth) {
            const Index column = (block.x + x) / kTileWidth;
            low = values(block.channel, row.line, column);
            high = limits(block.channel, row.line, column);
            if (fetches) encoder.fetch_ahead(block, from + x, kTileWidth);
            deal<kVectors, false>(&encoder.values[from + x], low);
            deal<kVectors, false>(&encoder.limits[from + x], high);
          }
          if (block.x + block.width < grid.width) return;
          Line::at(low).held_under(Line::at(inside)).store_at(low);
          Line::at(high).held_under(Line::at(inside)).store_at(high);
          if (row.empty_lines_after || !grid.usual) pad(block.channel, row);
        });
      });
    });
  }

  // Zeroes what lies between a row and the next.
  [[gnu::noinline]] void pad(Index channel, const Grid::Row& row) {
    const Index last = row.line + row.empty_lines_after;
    for (Index line = row.line + 1; line <= last; ++line) {
      for (Index column = 0; column < columns; ++column) {
        Line{}.store_at(values(channel, line, column));
        Line{}.store_at(limits(channel, line, column));
      }
    }
    for (Index line = row.line; !grid.usual && line <= last; ++line) {
      fill<Key>(values(channel, line, columns), line_stride_ - columns * kTileWidth, 0);
    }
  }

  const Part& part_;
  const Blocks blocks_;
  const Order<Key> order_;
  BorrowedStrips<Key> limits_;
  Buffer<Key> storage_, spare_;  // of the values; only synchronous steps need the second
  Key* origin_;
  Index line_stride_, column_stride_, channel_stride_, margin_;  // in keys
};

template <class Key, Index kVectors>
class Canvas<Key, kVectors>::Tile {
 public:
  Tile(const Canvas& canvas, Index channel, Index top, Index column)
      : values_(canvas.values(channel, top, column)),
        limits_(canvas.limits(channel, top, column)),
        stride_(canvas.line_stride_),
        before_(column > 0 ? kTileWidth - kLanes<Key> - canvas.column_stride_ : 0),
        after_(column < canvas.columns - 1 ? canvas.column_stride_ : 0),
        sources_(canvas.grid, stride_),
        moves_left_(canvas.grid.moves_left),
        moves_right_(canvas.grid.moves_right) {
    const Index edge_bytes = clamp<Index>(canvas.grid.pixel_reach * sizeof(Key), 1, kVectorBytes);
    left_edge_ = ~uint64_t{} >> (64 - edge_bytes);
    right_edge_ = left_edge_ << (kVectorBytes - edge_bytes);
  }

  [[gnu::always_inline]] void prefetch(Index line) const {
    const Key* const values = values_ + line * stride_;
    imkern::prefetch(values, 0, sizeof(Line));
    imkern::prefetch(values + before_, 0, 1);
    imkern::prefetch(values + after_, 0, 1);
    imkern::prefetch(limits_ + line * kTileWidth, 0, sizeof(Line));
  }

  // One geodesic step. An unaligned load must wait for a store that it overlaps, so a fan shifts
  // aligned vectors.
  [[gnu::always_inline]] Line stepped(Index line) const {
    const Key* const values = values_ + line * stride_;
    Line fanned{}, best = Line::at(values);
    V before{}, after{};
    const auto fan = [&](Index source) __attribute__((always_inline)) {
      fanned = fanned.raised_to(Line::at(values + source));
      before = max(before, load(values + source + before_));
      after = max(after, load(values + source + after_));
    };
    const auto lone = [&](Index source) __attribute__((always_inline)) {
      best = best.raised_to(Line::at(values + source));
    };
    sources_.for_each(fan, lone);
    best = best.raised_to(fanned.widened(before_ ? before : V{}, after_ ? after : V{}));
    return best.held_under(Line::at(limits_ + line * kTileWidth));
  }

  // Takes a step on one line, and carries its values along.
  [[gnu::always_inline]] Change relax(Index line) {
    const Line old = Line::at(values_ + line * stride_), first = stepped(line);
    if (!first.differs_from(old)) return {};
    const Line limit = Line::at(limits_ + line * kTileWidth);
    Line next = first;
    if (first.widened().held_under(limit).differs_from(first)) {
      if (moves_right_) next = first.template carried<1>(limit);
      if (moves_left_) next = next.raised_to(first.template carried<-1>(limit));
    }
    next.store_at(values_ + line * stride_);
    unroll<kVectors>(
        [&](auto i) { raised_ = max(raised_, next.v[i] != old.v[i] ? next.v[i] : V{}); });
    return {true, (differing_bytes(next.v[0], old.v[0]) & left_edge_) != 0,
            (differing_bytes(next.v[Line::kLast], old.v[Line::kLast]) & right_edge_) != 0};
  }

  // The highest of the new values.
  Key offer() const { return fold(raised_, max<V>); }

 private:
  using V = Vec<Key>;

  Key* const values_;
  const Key* const limits_;
  const Index stride_;
  const Index before_, after_;  // from a line to the vectors beside it, or 0 where there is none
  const Sources sources_;
  const bool moves_left_, moves_right_;
  uint64_t left_edge_, right_edge_;  // the bytes that the tiles beside this one can see
  V raised_{};
};

}  // namespace
}  // namespace imkern
