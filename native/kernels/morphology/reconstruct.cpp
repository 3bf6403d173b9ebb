// Morphological reconstruction, for any footprint and number of dimensions.
//
// The canvas is cut into tiles, one vector wide and 64 lines tall, each with a bit for every line
// that may be out of date. A visit sweeps those lines down and up until none is left, and marks the
// lines of other tiles that can see a change. Tiles are visited in order of the highest value on
// offer to them, as in Dijkstra's algorithm: low values don't flood ground that high ones are about
// to cover, which bounds the work on winding masks. The fixed point is unique, so neither this
// order nor the threads can change the result.
#include "core/isa.hpp"
#include "kernels/morphology/canvas.hpp"
#include "kernels/morphology/tile_queue.hpp"

namespace imkern::IMKERN_ISA {
namespace {

using Lines = uint64_t;
constexpr Index kTileLines = 64;

// Carries values along a vector as far as the limits let them go, towards higher lanes if kBytes
// is positive. Each step is a clamp and clamps compose, so the reach doubles every round.
template <int kBytes, class V>
V carry(V values, V limits) {
  values = max(values, min(limits, shift_lanes<kBytes>(values)));
  if constexpr (2 * kBytes == kVectorBytes || 2 * kBytes == -kVectorBytes) {
    return values;
  } else {
    return carry<2 * kBytes>(values, min(limits, shift_lanes<kBytes>(limits)));
  }
}

template <class Key>
class Flood {
 public:
  Flood(Context& context, const Canvas<Key>& canvas, Key* values, const Key* limits)
      : context_(context),
        canvas_(canvas),
        values_(values),
        limits_(limits),
        tile_rows_(ceil_div(canvas.lines, kTileLines)),
        stale_(tile_rows_ * canvas.columns),
        offers_(stale_.size(), 0) {
    for (Index row = 0; row < tile_rows_; ++row) {
      fill(&stale_[row * canvas.columns], canvas.columns, existing_lines(row));
    }
    for (const Move move : canvas.moves) learn(move);
  }

  void run() {
    // Threads take bands of tile rows and leave a seam at each end, wide enough that they share no
    // memory. A second round with the bands shifted covers the seams; the rest is done alone.
    const Index seam = ceil_div(canvas_.line_reach + 1, kTileLines);
    const double cost = 5.0 * canvas_.moves.size() * canvas_.lines * canvas_.columns;
    const Index team = team_size(context_, tile_rows_ / (6 * seam), cost);
    for (Index round = 0; round < 2 && team > 1; ++round) {
      const auto cut = [&](Index band) {
        return clamp<Index>((2 * band - round) * tile_rows_ / (2 * team), 0, tile_rows_);
      };
      parallel_for(context_, team + round, cost, [&](Index band) {
        const Index top = cut(band), bottom = cut(band + 1);
        settle(top ? top + seam : 0, bottom < tile_rows_ ? bottom - seam : bottom, round == 0);
      });
    }
    settle(0, tile_rows_, team == 1);
  }

 private:
  using V = Vec<Key>;
  static constexpr int kKeyBytes = sizeof(Key);

  // Where a change can be seen from: so many columns over, and on these lines.
  struct Reach {
    Index columns, tile_rows;
    int lines;  // 0..63, on top of the tile rows
  };

  void learn(Move move) {
    if (move.lines == 0 && abs(move.pixels) == 1) {
      (move.pixels > 0 ? carries_right_ : carries_left_) = true;
    }
    const Index first = floor_div(move.pixels, kLanes<Key>);
    for (Index columns = first; columns <= first + (move.pixels % kLanes<Key> != 0); ++columns) {
      if (columns == 0 && abs(move.lines) < kTileLines) {
        // A carry leaves nothing more to do on its own line.
        if (move.lines == 0 && abs(move.pixels) == 1) continue;
        if (move.lines >= 0) seen_below_ |= Lines{1} << move.lines;
        if (move.lines < 0) seen_above_ |= Lines{1} << (63 + move.lines);
      }
      const Index tile_rows = floor_div(move.lines, kTileLines);
      const Reach reach{columns, tile_rows, int(move.lines - tile_rows * kTileLines)};
      // Moves come in order, so a repeat is among the last two.
      bool known = false;
      for (Index i = max<Index>(0, reaches_.size() - 2); i < reaches_.size(); ++i) {
        known |= reaches_[i].columns == columns && reaches_[i].tile_rows == tile_rows &&
                 reaches_[i].lines == reach.lines;
      }
      if (!known) reaches_.push(reach);
    }
  }

  Lines existing_lines(Index tile_row) const {
    return ~Lines{} >> max<Index>(0, (tile_row + 1) * kTileLines - canvas_.lines);
  }

  // Brings tile rows top..bottom-1 to a fixed point.
  void settle(Index top, Index bottom, bool sweep_first) {
    const Index first = top * canvas_.columns, last = bottom * canvas_.columns;
    Index visits = 0;
    const auto visit_tile = [&](Index tile, TileQueue<Key>& queue) {
      if (++visits % 64 == 0 || canvas_.moves.size() > 64) context_.checkpoint();
      visit(tile, queue);
    };
    if (sweep_first) {
      TileQueue<Key> none(0, 0);
      for (Index tile = first; tile < last; ++tile) visit_tile(tile, none);
    }
    TileQueue<Key> queue(first, last);
    for (Index tile = first; tile < last; ++tile) {
      if (stale_[tile]) queue.raise(tile, offers_[tile]);
    }
    while (!queue.empty()) visit_tile(queue.pop(), queue);
  }

  void visit(Index tile, TileQueue<Key>& queue) {
    const Index tile_row = tile / canvas_.columns, column = tile % canvas_.columns;
    const Index stride = canvas_.stride;
    const Index corner = tile_row * kTileLines * stride + column * kLanes<Key>;
    const Lines existing = existing_lines(tile_row);
    const Index edge_bytes = clamp<Index>(canvas_.pixel_reach * kKeyBytes, 1, kVectorBytes);
    const uint64_t left_edge = ~uint64_t{} >> (64 - edge_bytes);
    const uint64_t right_edge = left_edge << (kVectorBytes - edge_bytes);

    Lines stale = stale_[tile], changed = 0, changed_left = 0, changed_right = 0;
    for (Lines lines = stale; lines; lines &= lines - 1) {
      const Index at = corner + __builtin_ctzll(lines) * stride;
      prefetch(values_ + at, 64, 64);
      prefetch(limits_ + at, 0, 128);
    }
    V raised{};
    for (bool down = true; stale; down = !down) {
      for (Lines ahead = ~Lines{}; stale & ahead;) {
        const int line =
            down ? __builtin_ctzll(stale & ahead) : 63 - __builtin_clzll(stale & ahead);
        const Lines bit = Lines{1} << line;
        ahead = down ? ~Lines{1} << line : bit - 1;
        stale ^= bit;

        Key* values = values_ + corner + line * stride;
        const V old = load(values), limit = load(limits_ + corner + line * stride);
        const V stepped = canvas_.step(values, limit);
        if (!differing_bytes(stepped, old)) continue;
        V next = stepped;
        const V beside = max(shift_lanes<kKeyBytes>(next), shift_lanes<-kKeyBytes>(next));
        if (differing_bytes(max(next, min(beside, limit)), next)) {
          if (carries_right_) next = carry<kKeyBytes>(stepped, limit);
          if (carries_left_) next = max(next, carry<-kKeyBytes>(stepped, limit));
        }
        store(values, next);

        stale |= (seen_below_ << line | seen_above_ >> (63 - line)) & existing;
        const uint64_t bytes = differing_bytes(next, old);
        changed |= bit;
        changed_left |= bytes & left_edge ? bit : 0;
        changed_right |= bytes & right_edge ? bit : 0;
        raised = max(raised, next != old ? next : V{});
      }
    }
    stale_[tile] = 0;
    offers_[tile] = 0;
    if (!changed) return;

    const Key offer = fold(raised, max<V>);
    const auto mark = [&](Index row, Index over, Lines lines) {
      if (!lines || row < 0 || row >= tile_rows_ || over < 0 || over >= canvas_.columns) return;
      const Index other = row * canvas_.columns + over;
      lines &= existing_lines(row);
      if (other == tile || !lines) return;
      stale_[other] |= lines;
      offers_[other] = max(offers_[other], offer);
      queue.raise(other, offers_[other]);
    };
    for (const Reach& reach : reaches_) {
      const Lines lines = reach.columns < 0 ? changed_left
                          : reach.columns   ? changed_right
                                            : changed;
      const Index row = tile_row + reach.tile_rows, over = column + reach.columns;
      mark(row, over, lines << reach.lines);
      mark(row + 1, over, lines >> 1 >> (63 - reach.lines));
    }
  }

  Context& context_;
  const Canvas<Key>& canvas_;
  Key* values_;
  const Key* limits_;
  Index tile_rows_;
  Buffer<Lines> stale_;
  Buffer<Key> offers_;  // for each tile, no less than any new value that it has yet to look at
  Buffer<Reach> reaches_;
  // Within a tile: who sees a change on line 0, and who sees one on line 63.
  Lines seen_below_ = 0, seen_above_ = 0;
  bool carries_left_ = false, carries_right_ = false;
};

}  // namespace

void reconstruct(Context& context, const View& seed, const View& mask, const View& valid,
                 const View& kept, const View& footprint, Method method, const View& out) {
  visit_width(seed.dtype, [&](auto zero) {
    using Key = decltype(zero);
    const Canvas<Key> canvas(kept, footprint, method);
    const typename Canvas<Key>::Layer values(canvas), limits(canvas);
    canvas.import(context, seed, mask, valid, values.keys, limits.keys);
    Flood<Key>(context, canvas, values.keys, limits.keys).run();
    canvas.export_to(context, values.keys, valid, out);
  });
}

void fill_holes(Context& context, const View& image, const View& valid, const View& footprint,
                const View& out) {
  visit_width(image.dtype, [&](auto zero) {
    using Key = decltype(zero);
    const Canvas<Key> canvas(image, footprint, Method::Erosion);
    const typename Canvas<Key>::Layer values(canvas), limits(canvas);
    canvas.import_with_outlets(context, valid, Outlets(image, footprint), values.keys, limits.keys);
    Flood<Key>(context, canvas, values.keys, limits.keys).run();
    canvas.export_to(context, values.keys, valid, out);
  });
}

}  // namespace imkern::IMKERN_ISA
