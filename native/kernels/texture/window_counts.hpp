// Counts of the keys in a sliding window. A step to the right takes back the keys of the column
// that leaves and counts those of the one that enters, and a table says what each count does to
// the window's sums (count_steps.hpp).
//
// A band of windows, one below another, slides together. A key has a vector of counters, with a
// lane for each window, so one addition counts it in all the windows that hold its row. For a band
// of four windows that are three rows tall:
//
//     row of keys     held by         its counters are noted in
//     0               a . . .         slot 0
//     1               a b . .         slot 1
//     2               a b c .         slot 2
//     3               . b c d         slot 0
//     4               . . c d         slot 1
//     5               . . . d         slot 2
//
// Each slot ends with one counter for each window. Their steps are looked up a column later, which
// fills the time that a counter takes to come back from memory when equal keys follow each other.
#pragma once

#include "kernels/texture/count_steps.hpp"
#include "kernels/texture/tally.hpp"
#include "kernels/texture/tile_pairs.hpp"

namespace imkern {
namespace {

// The counts of one distribution's keys, in the windows of a tile.
class WindowCounts {
 public:
  // A key's counters are eight of 16 bits, or for the largest windows four of 32.
  static constexpr Index kBytesPerKey = 16, kTallestBand = kBytesPerKey / sizeof(uint16_t);

  WindowCounts(Context& context, const CountSteps& table, const TilePairs& pairs)
      : table_(table),
        pairs_(pairs),
        pacer_(context),
        band_(table.has_short_counters() ? kTallestBand : kTallestBand / 2) {}

  // Begins a grid of keys that are below `possible`, with `keys_per_pair` rows for each of pairs.
  void start(Index keys_per_pair, Index possible) {
    width_ = pairs_.width();
    keys_per_pair_ = keys_per_pair;
    const Index count = keys_per_pair * pairs_.height() * width_;
    keys_.reset(count + padded(1));
    filled_ = 0;
    // Where few keys are possible, each has counters. Otherwise those that occur are numbered.
    constexpr Index kFewKeys = 4096;
    possible_ = possible;
    is_numbered_ = possible > min(kFewKeys, count);
    if (is_numbered_) numbering_.reset(possible, count);
  }

  template <class KeyAt>
  void append_row(const KeyAt& key_at) {
    uint32_t* row = &keys_[filled_];
    fill_row(row, width_, key_at);
    if (is_numbered_) numbering_.number(row, width_);
    filled_ += width_;
  }

  // Ends the grid. `kind_of(key)` is a KeyKind.
  template <class KindOf>
  void finish(const KindOf& kind_of) {
    // Numbers start at 1.
    const Index first = is_numbered_, end = is_numbered_ ? numbering_.count() + 1 : possible_;
    counters_.reset(end);
    for (Index i = first; i < end; ++i) {
      const uint32_t empty = table_.empty_counter(kind_of(is_numbered_ ? numbering_.key(i) : i));
      counters_[i] = Counters{} + (table_.has_short_counters() ? empty << 16 | empty : empty);
    }
  }

  // Calls `body(x, Σ e ln e, Σ e²)` for each window in the tile's row y. Rows are taken in turn.
  template <class Body>
  [[gnu::noinline]] void for_each_window(Index y, const Body body) {
    if (y % band_ == 0) table_.has_short_counters() ? slide<uint16_t>(y) : slide<uint32_t>(y);
    const Index windows = pairs_.windows_across(), lead = moves_ - windows;
    const CountStep* changes = &changes_[y % band_ * moves_];
    const Wide* spills = is_tall() ? &spills_[y % band_ * moves_] : nullptr;
    Wide terms = 0;
    int64_t squares = 0;
    const auto add = [&](Index move) {
      terms += int64_t(changes[move][0]);
      if (spills) terms += spills[move];
      squares += int64_t(changes[move][1]);
    };
    for (Index move = 0; move < lead; ++move) add(move);
    for (Index x = 0; x < windows; ++x) {
      add(lead + x);
      body(x, terms, squares);
    }
  }

 private:
  // Short counters are kept two to a lane. Neither ever carries into the other.
  using Counters = Vec<uint32_t, kBytesPerKey / sizeof(uint32_t)>;
  enum Edge { kLeaving, kEntering };

  // The sum of the steps along such a window's edge may not fit 64 bits.
  bool is_tall() const { return slots_ > CountSteps::kMostAtOnce; }

  // Finds which rows of keys the band from the tile's row y holds, and which window holds which.
  template <class Counter>
  void place_band(Index y) {
    const Index windows = min(band_, pairs_.windows_down() - y);
    const Index top = pairs_.window_rows(y).begin, bottom = pairs_.window_rows(y + windows - 1).end;
    top_ = &keys_[top * keys_per_pair_ * width_];
    holders_.assign((bottom - top) * keys_per_pair_, Counters{});
    slots_ = 0;
    for (Index w = 0; w < windows; ++w) {
      const Span rows = pairs_.window_rows(y + w);
      Vec<Counter, kBytesPerKey / sizeof(Counter)> lane{};
      lane[w] = ~Counter{};
      Counters* holders = holders_.data() + (rows.begin - top) * keys_per_pair_;
      const Index height = rows.length() * keys_per_pair_;
      for (Index row = 0; row < height; ++row) holders[row] |= Counters(lane);
      slots_ = max(slots_, height);
    }
  }

  // Slides the band from the tile's row y, and keeps what each move changes in each window's sums.
  template <class Counter>
  [[gnu::noinline]] void slide(Index y) {
    constexpr Index kBand = kBytesPerKey / sizeof(Counter);
    place_band<Counter>(y);
    // The windows come in from the left, where they are empty.
    const Span reach = pairs_.first_reach();
    const Index lead = max<Index>(0, reach.end - 1), moves = lead + pairs_.windows_across();
    moves_ = moves;
    changes_.reset(kBand * moves);
    if (is_tall()) spills_.assign(kBand * moves, 0);
    for (Buffer<Counters>& notes : notes_) notes.assign(slots_, Counters{});

    for (Index move = 0; move <= moves; ++move) {
      // A move's steps are looked up during the next, so there is one more that counts nothing.
      constexpr Index kNoColumn = -1;
      const Index x = move - lead, done = max<Index>(0, move - 1);
      CountStep changes[kBand] = {};
      pass<Counter, kLeaving>(move < moves ? x + reach.begin - 1 : kNoColumn, done, changes);
      pass<Counter, kEntering>(move < moves ? x + reach.end - 1 : kNoColumn, done, changes);
      CountStep* out = &changes_[done];
      unroll<kBand>([&](auto w) { out[w * moves] = changes[w]; });
      pacer_.count(slots_);
    }
    empty_counters<Counter>();
  }

  // Takes back the keys that the band's last windows hold.
  template <class Counter>
  void empty_counters() {
    const Span last = pairs_.window_columns(pairs_.windows_across() - 1);
    for (Index row = 0; row < holders_.size(); ++row) {
      for (Index x = last.begin; x < last.end; ++x) {
        count<Counter, kLeaving>(counters_[top_[row * width_ + x]], holders_[row]);
      }
      pacer_.count(last.length());
    }
  }

  // Counts a key in or out of the windows that hold it. Returns the places of their steps.
  template <class Counter, Edge kEdge>
  [[gnu::always_inline]] static Counters count(Counters& counters, Counters holders) {
    using Lanes = Vec<Counter, kBytesPerKey / sizeof(Counter)>;
    const Counters step = Counters(Lanes(holders) & CountSteps::kWordsPerStep), before = counters;
    counters = kEdge == kEntering ? before + step : before - step;
    return (kEdge == kEntering ? before : counters) & holders;
  }

  // Counts a column, if it is in the grid. Meanwhile adds to `changes` the steps that this edge
  // noted in the move that is `done`.
  template <class Counter, Edge kEdge, Index kBand>
  [[gnu::always_inline]] void pass(Index column, Index done, CountStep (&changes)[kBand]) {
    const bool is_in_grid = 0 <= column && column < width_;
    if (!is_in_grid && !has_notes_[kEdge]) return;
    has_notes_[kEdge] = is_in_grid;

    const uint64_t* words = table_.words();
    const Index width = width_, slots = slots_, rows = holders_.size();
    const Counters* holders = holders_.data();
    Counters *counters = counters_.data(), *notes = notes_[kEdge].data();
    const uint32_t* keys = top_;
    Index place = column;
    const auto count_row = [&](Index row) {
      const uint32_t key = keys[place];
      place += width;
      return count<Counter, kEdge>(counters[key], holders[row]);
    };
    const auto look_up = [&](Index slot) {
      unroll<kBand>([&](auto w) {
        Counter noted;
        std::memcpy(&noted, reinterpret_cast<const char*>(notes + slot) + w * sizeof noted,
                    sizeof noted);
        const CountStep step = load_lanes<2>(words + noted);
        changes[w] = kEdge == kEntering ? changes[w] + step : changes[w] - step;
      });
    };

    // The first rows fill the slots. A tall window's steps are spilled before they can overflow.
    for (Index slot = 0; slot < slots;) {
      const Index end = min(slots, slot + CountSteps::kMostAtOnce);
      for (; slot < end; ++slot) {
        look_up(slot);
        notes[slot] = is_in_grid ? count_row(slot) : Counters{};
      }
      if (slots <= CountSteps::kMostAtOnce) break;
      unroll<kBand>([&](auto w) {
        spills_[w * moves_ + done] += int64_t(changes[w][0]);
        changes[w][0] = 0;
      });
    }
    // The other rows fill the lanes that those left empty.
    for (Index row = slots, slot = 0; is_in_grid && row < rows; ++row) {
      notes[slot] |= count_row(row);
      if (++slot == slots) slot = 0;
    }
  }

  const CountSteps& table_;
  const TilePairs& pairs_;
  Pacer pacer_;
  Index band_;  // how many windows slide together

  // For the tile.
  Index width_ = 0, keys_per_pair_ = 0, filled_ = 0, possible_ = 0;
  bool is_numbered_ = false;
  Numbering numbering_;
  Buffer<uint32_t> keys_;      // or their numbers
  Buffer<Counters> counters_;  // by the same

  // For the band.
  const uint32_t* top_ = nullptr;  // its first row of keys
  Buffer<Counters> holders_;  // for each row, all ones in the lanes of the windows that hold it
  Index slots_ = 0, moves_ = 0;
  Buffer<Counters> notes_[2];  // by edge, then by slot
  bool has_notes_[2] = {};     // whether that edge counted a column in the last move
  Buffer<CountStep> changes_;  // by window, then by move
  Buffer<Wide> spills_;        // the same, for a tall window's Σ e ln e
};

}  // namespace
}  // namespace imkern
