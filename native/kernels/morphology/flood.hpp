// Brings a canvas to the fixed point of its steps.
//
// The canvas is cut into tiles, 64 lines tall, each with a bit for every line that may be out of
// date. A visit sweeps those lines down and up until none is left, and marks the lines of other
// tiles that can see a change. Tiles are visited in order of the highest value on offer to them, as
// in Dijkstra's algorithm: low values don't flood ground that high ones are about to cover, which
// bounds the work on winding masks. The fixed point is unique, so neither this order nor the
// threads can change the result.
#pragma once

#include "core/parallel.hpp"
#include "kernels/morphology/grid.hpp"
#include "kernels/morphology/tile_queue.hpp"

namespace imkern {
namespace {

// The Canvas holds keys (canvas.hpp) or bits (bit_canvas.hpp).
template <class Canvas>
class Flood {
 public:
  Flood(Context& context, const Canvas& canvas, Index channel)
      : context_(context),
        canvas_(canvas),
        grid_(canvas.grid),
        channel_(channel),
        columns_(canvas.columns),
        tile_rows_(ceil_div(grid_.lines, kTileLines)),
        stale_(tile_rows_ * columns_, 0),
        offers_(stale_.size(), 0) {
    for (const Move move : grid_.moves) learn(move);
    TileQueue<Offer> none(0, 0);
    for (Index row = 0; row < tile_rows_; ++row) {
      for (Index column = 0; column < columns_; ++column) {
        Lines stale = existing_lines(row);
        if constexpr (Canvas::kIsBinary) {
          // Only a line that can see a seed needs a visit.
          stale = tile_at(row, column).seeded_lines();
          if (stale) announce(row, column, {stale, stale, stale}, 0, none);
        }
        stale_[row * columns_ + column] |= stale;
      }
      if (row % 256 == 255) context.checkpoint();
    }
  }

  // A rough time for one channel, in nanoseconds.
  static double cost(const Canvas& canvas) {
    return Canvas::kMoveCost * canvas.grid.moves.size() * canvas.grid.lines * canvas.columns;
  }

  void run(bool alone) {
    // Threads take bands of tile rows and leave a seam at each end, wide enough that they share no
    // memory. A second round with the bands shifted covers the seams; the rest is done alone.
    const Index seam = ceil_div(grid_.line_reach + 1, kTileLines);
    const Index team = alone ? 1 : team_size(context_, tile_rows_ / (6 * seam), cost(canvas_));
    for (Index round = 0; round < 2 && team > 1; ++round) {
      const auto cut = [&](Index band) {
        return clamp<Index>((2 * band - round) * tile_rows_ / (2 * team), 0, tile_rows_);
      };
      parallel_for(context_, team + round, cost(canvas_), [&](Index band) {
        const Index top = cut(band), bottom = cut(band + 1);
        settle(top ? top + seam : 0, bottom < tile_rows_ ? bottom - seam : bottom, round == 0);
      });
    }
    settle(0, tile_rows_, team == 1);
  }

 private:
  using Offer = typename Canvas::Offer;

  // Where a change can be seen from: so many columns over, and on these lines.
  struct Reach {
    Index columns, tile_rows;
    int lines;  // 0..63, on top of the tile rows
  };

  void learn(Move move) {
    constexpr Index kWidth = Canvas::kTileWidth;
    const Index first = floor_div(move.pixels, kWidth);
    for (Index columns = first; columns <= first + (move.pixels % kWidth != 0); ++columns) {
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
    return ~Lines{} >> max<Index>(0, (tile_row + 1) * kTileLines - grid_.lines);
  }

  auto tile_at(Index row, Index column) const {
    return canvas_.tile(channel_, row * kTileLines, column);
  }

  // Brings tile rows top..bottom-1 to a fixed point.
  [[gnu::noinline]] void settle(Index top, Index bottom, bool sweep_first) {
    const Index first = top * columns_, last = bottom * columns_;
    Index visits = 0;
    const auto visit_tile = [&](Index tile, Index next, TileQueue<Offer>& queue) {
      if (++visits % 256 == 0 || grid_.moves.size() > 64) context_.checkpoint();
      visit(tile, next, queue);
    };
    if (sweep_first) {
      TileQueue<Offer> none(0, 0);
      for (Index tile = first; tile < last; ++tile) {
        // The next tile is read at this one's edge, so the one to fetch is that after it.
        if (stale_[tile]) visit_tile(tile, min(tile + 2, last - 1), none);
      }
    }
    TileQueue<Offer> queue(first, last);
    for (Index tile = first; tile < last; ++tile) {
      if (stale_[tile]) queue.raise(tile, offers_[tile]);
    }
    while (!queue.empty()) {
      const Index tile = queue.pop();
      visit_tile(tile, queue.empty() ? tile : queue.top(), queue);
    }
  }

  [[gnu::noinline]] void visit(Index index, Index next, TileQueue<Offer>& queue) {
    const Index row = index / columns_, column = index % columns_;
    auto tile = tile_at(row, column);
    const Changes changed = sweep(tile, stale_[index], existing_lines(row), next);
    if (changed.any) announce(row, column, changed, tile.offer(), queue, index);
    stale_[index] = 0;
    offers_[index] = 0;
  }

  // With each line, this starts to fetch one of the tile that is likely to come `next`. A large
  // canvas would otherwise keep it waiting for memory for half of the time.
  template <class Tile>
  [[gnu::always_inline]] Changes sweep(Tile& tile, Lines stale, Lines existing, Index next) const {
    if constexpr (Canvas::kIsBinary) {
      if (grid_.shape != Grid::kOther) return tile.settle_plane(stale);
    }
    const Lines below = seen_below_, above = seen_above_;
    const Tile coming = tile_at(next / columns_, next % columns_);
    Lines unfetched = stale_[next];
    Changes changed{};
    for (bool down = true; stale; down = !down) {
      for (Lines ahead = ~Lines{}; stale & ahead;) {
        const int line =
            down ? __builtin_ctzll(stale & ahead) : 63 - __builtin_clzll(stale & ahead);
        const Lines bit = Lines{1} << line;
        ahead = down ? ~Lines{1} << line : bit - 1;
        stale ^= bit;
        if (unfetched) coming.prefetch(__builtin_ctzll(unfetched));
        unfetched &= unfetched - 1;

        const Change change = tile.relax(line);
        if (!change.any) continue;
        stale |= (below << line | above >> (63 - line)) & existing;
        changed.any |= bit;
        changed.left |= Lines{change.left} << line;
        changed.right |= Lines{change.right} << line;
      }
    }
    return changed;
  }

  // Marks the lines that can see these changes, except those of a tile that has seen them.
  void announce(Index row, Index column, Changes changed, Offer offer, TileQueue<Offer>& queue,
                Index settled = -1) {
    const auto mark = [&](Index down, Index over, Lines lines) {
      if (!lines || down < 0 || down >= tile_rows_ || over < 0 || over >= columns_) return;
      const Index other = down * columns_ + over;
      lines &= existing_lines(down);
      if (other == settled || !lines) return;
      stale_[other] |= lines;
      offers_[other] = max(offers_[other], offer);
      queue.raise(other, offers_[other]);
    };
    for (const Reach& reach : reaches_) {
      const Lines lines = reach.columns < 0 ? changed.left
                          : reach.columns   ? changed.right
                                            : changed.any;
      const Index down = row + reach.tile_rows, over = column + reach.columns;
      mark(down, over, lines << reach.lines);
      mark(down + 1, over, lines >> 1 >> (63 - reach.lines));
    }
  }

  Context& context_;
  const Canvas& canvas_;
  const Grid& grid_;
  const Index channel_, columns_, tile_rows_;
  Buffer<Lines> stale_;
  Buffer<Offer> offers_;  // for each tile, no less than any new value that it has yet to look at
  Buffer<Reach> reaches_;
  // Within a tile: who sees a change on line 0, and who sees one on line 63.
  Lines seen_below_ = 0, seen_above_ = 0;
};

}  // namespace
}  // namespace imkern
