// A footprint as a network of tables, each the greatest of a few shifted copies of earlier ones.
//
// Table 0 is the image. Whatever repeats at an even step in the footprint is a run, and a table of
// short runs gives a longer run in a few taps, which may overlap. For a row of 15:
//
//   a row of 4    x x x x                          4 taps of the image
//
//   a row of 15   ------- ------- -------          4 taps of the rows of 4
//                                       -------
//
// The runs of pixels along rows come first: the chords of Urbach and Wilkinson (2008). The places
// at which each table is then needed are searched for runs in their turn, along their commonest
// step. That finds the columns of a rectangle, the planes of a box, a diagonal, and the repeating
// pattern of a slanted line, all at a cost that grows as the logarithm of their length. What is
// left over, such as the rim of a disk, is gathered tap by tap.
#pragma once

#include "core/support.hpp"

namespace imkern {
namespace {

// Empties a buffer, so that it takes this many values before it must move.
template <class T>
void leave_room(Buffer<T>& buffer, Index count) {
  buffer.reset(count);
  buffer.reset(0);
}

// A displacement in a stream of rows, where all the axes but the last are counted as rows.
struct Shift {
  Index row, column;

  Shift operator+(Shift other) const { return {row + other.row, column + other.column}; }
  Shift operator-(Shift other) const { return {row - other.row, column - other.column}; }
  Shift operator*(Index times) const { return {row * times, column * times}; }
  bool operator==(Shift other) const { return row == other.row && column == other.column; }
};

inline Shift furthest(Shift a, Shift b) { return {max(a.row, b.row), max(a.column, b.column)}; }

// `length` places at an even step, from `first` on.
struct EvenRun {
  Shift first;
  Index length;
};

// A table's value at a place is the greatest of its taps: those of earlier tables, `delay` before
// that place. No delay is negative, so every table can be made in step with the image's rows.
struct Tap {
  Index table;
  Shift delay;
};

class Network {
 public:
  // The chords are in the order of the stream, and their pixels are `channels` columns apart.
  Network(const Buffer<EvenRun>& chords, Index channels, Index row_bytes) : row_bytes_(row_bytes) {
    leave_room(taps_, kUsualCount);
    leave_room(terms_, kUsualCount);
    leave_room(tap_starts_, kUsualCount);
    tap_starts_.assign(2, 0);  // the image has no taps

    Index pixels = 0;
    for (const EvenRun& chord : chords) pixels += chord.length;
    const Shift along_row{0, channels};
    if (pixels <= kMostInRun || is_slanted_line(chords, pixels, channels)) {
      for (const EvenRun& chord : chords) add_terms({0, 1}, along_row, chord);
      if (pixels > kMostInRun) find_runs(0, best_interleave(), 0);
    } else {
      cover(0, along_row, chords, 0);
    }
    gather();
  }

  // The last table is the result, whose value for a pixel comes `lag()` after that pixel.
  Index tables() const { return tap_starts_.size() - 1; }
  Shift lag() const { return lag_; }

  // Each table has the taps from `first_tap(table)` up to `first_tap(table + 1)`.
  const Buffer<Tap>& taps() const { return taps_; }
  Index first_tap(Index table) const { return tap_starts_[table]; }

 private:
  // A part of the footprint: the shape that a table covers, with its bottom right corner `at`.
  struct Term {
    Index table;
    Shift at;
  };

  // A table whose shape is a run of this length.
  struct Rung {
    Index table, length;
  };

  static constexpr Index kTableCost = 1;    // of storing a table, in taps
  static constexpr Index kMostInRun = 7;    // taps; a longer run is cheaper with another table
  static constexpr Index kGrowth = 4;       // from one such table's length to the next
  static constexpr int kDeepestSearch = 8;  // for runs of runs, which bounds the time to plan
  static constexpr Index kMostInterleaved = 1024;  // pixels, for the same reason
  static constexpr double kTapsPerRun = 1.5;
  static constexpr Index kUsualCount = 32;  // room that spares small footprints any reallocation
  // The rows that a group of terms keeps in memory, unless it has too few terms to be worth a
  // table.
  static constexpr Index kGroupBytes = 256 << 10, kLeastGroup = 4;

  // Or anything as thin. Its pattern repeats over several chords, so it is searched pixel by pixel.
  static bool is_slanted_line(const Buffer<EvenRun>& chords, Index pixels, Index channels) {
    if (chords.size() == 1 || pixels > kMostInterleaved) return false;
    Shift before{}, after{};
    for (const EvenRun& chord : chords) {
      before = furthest(before, chord.first * -1);
      after = furthest(after, chord.first + Shift{0, (chord.length - 1) * channels});
    }
    const Shift extent = before + after;
    return pixels <= 1 + max(extent.row, extent.column / channels);
  }

  // Adds terms for runs of one table's shape.
  void cover(Index table, Shift step, const Buffer<EvenRun>& runs, int depth) {
    Buffer<Rung> ladder;
    build_ladder(table, step, runs, ladder);
    // Each run takes the longest rung that fits in it.
    for (Index i = 0; i < ladder.size(); ++i) {
      const Index first_term = terms_.size();
      for (const EvenRun& run : runs) {
        const bool next_fits = i + 1 < ladder.size() && ladder[i + 1].length <= run.length;
        if (ladder[i].length <= run.length && !next_fits) add_terms(ladder[i], step, run);
      }
      const bool worth_searching = (depth == 0 || ladder.size() > 1) && depth < kDeepestSearch;
      if (worth_searching && terms_.size() - first_term > kMostInRun)
        find_runs(first_term, 1, depth);
    }
  }

  // Replaces the terms from `first_term` on, which are of one table, by terms for their runs. With
  // an `interleave` of n, the members of a run are every nth term.
  void find_runs(Index first_term, Index interleave, int depth) {
    const Term* terms = &terms_[first_term];
    const Index count = terms_.size() - first_term;
    const Shift step = commonest_step(terms, count, interleave);
    Buffer<EvenRun> runs;
    leave_room(runs, count);
    for (Index i = 0; i < count; ++i) {
      if (follows(terms, i, interleave, step)) continue;
      Index length = 1;
      while (i + length * interleave < count &&
             follows(terms, i + length * interleave, interleave, step)) {
        ++length;
      }
      runs.push({terms[i].at, length});
    }
    const Index table = terms[0].table;
    terms_.resize(first_term);
    cover(table, step, runs, depth + 1);
  }

  static bool follows(const Term* terms, Index i, Index interleave, Shift step) {
    return i >= interleave && terms[i].at - terms[i - interleave].at == step;
  }

  // By Boyer and Moore's vote, which is right if any step has a majority.
  static Shift commonest_step(const Term* terms, Index count, Index interleave) {
    Shift leader{};
    for (Index i = interleave, lead = 0; i < count; ++i) {
      const Shift step = terms[i].at - terms[i - interleave].at;
      if (lead == 0) leader = step;
      lead += step == leader ? 1 : -1;
    }
    return leader;
  }

  // The interleave for all the terms that makes their runs both few and short. A table for the
  // mean run takes as many taps as it is long, and then each run takes one or two.
  Index best_interleave() const {
    const Index count = terms_.size();
    Index best = 1;
    double least = kInfinity;
    for (Index interleave = 1; kTapsPerRun * interleave < least; ++interleave) {
      const Shift step = commonest_step(terms_.data(), count, interleave);
      Index runs = count;
      for (Index i = 0; i < count; ++i) runs -= follows(terms_.data(), i, interleave, step);
      if (runs == 1) break;
      const double taps = kTapsPerRun * runs + double(count) / runs;
      if (taps < least) least = taps, best = interleave;
    }
    return best;
  }

  // Makes tables for those lengths of run that save more taps than they cost, shortest first.
  void build_ladder(Index table, Shift step, const Buffer<EvenRun>& runs, Buffer<Rung>& ladder) {
    Index longest = 0;
    for (const EvenRun& run : runs) longest = max(longest, run.length);
    Buffer<Index> counts(longest + 1, 0);
    for (const EvenRun& run : runs) ++counts[run.length];

    Rung top{table, 1};
    const auto climb_to = [&](Index length) {
      ladder.push(top);
      const Index first_term = terms_.size();
      add_terms(top, step, {{}, length});
      top = {add_table(&terms_[first_term], terms_.size() - first_term).table, length};
      terms_.resize(first_term);
    };
    for (Index length = 2; length <= longest; ++length) {
      if (counts[length] == 0) continue;
      while (length > kMostInRun * top.length) climb_to(kGrowth * top.length);
      Index saving = -ceil_div(length, top.length) - kTableCost;
      const Index furthest_served = min(longest, kMostInRun * top.length);
      for (Index other = length; other <= furthest_served && saving <= 0; ++other) {
        if (counts[other] == 0) continue;
        saving += counts[other] * (ceil_div(other, top.length) - ceil_div(other, length));
      }
      if (saving > 0) climb_to(length);
    }
    ladder.push(top);
  }

  // Covers a run with copies of a rung, of which the last may overlap the one before.
  void add_terms(Rung rung, Shift step, EvenRun run) {
    const Shift corner = furthest({}, step * (rung.length - 1));
    for (Index done = 0; done < run.length; done += rung.length) {
      terms_.push({rung.table, run.first + step * min(done, run.length - rung.length) + corner});
    }
  }

  // Makes a table of the greatest of some terms, and returns the one term that stands for them.
  Term add_table(const Term* terms, Index count, Shift corner) {
    for (Index i = 0; i < count; ++i) corner = furthest(corner, terms[i].at);
    for (Index i = 0; i < count; ++i) taps_.push({terms[i].table, corner - terms[i].at});
    tap_starts_.push(taps_.size());
    return {tables() - 1, corner};
  }
  Term add_table(const Term* terms, Index count) { return add_table(terms, count, terms[0].at); }

  // Makes the result from the terms. A table must be kept for as many rows as its longest delay,
  // so the terms are taken from the top in groups, each of which hands its result on to the next.
  void gather() {
    const Index count = terms_.size(), sources = tables();
    Index first = 0;
    const bool has_groups = count > kMostInRun;
    if (has_groups) sort_terms_by_row();
    for (Index end = kLeastGroup; has_groups && end < count; ++end) {
      if (end - first < kLeastGroup) continue;
      const Index rows = terms_[end].at.row - terms_[first + 1].at.row;
      if (rows * row_bytes_ * min(sources, end - first) <= kGroupBytes) continue;
      terms_[end - 1] = add_table(&terms_[first], end - first);
      first = end - 1;
    }
    // No result may come before its own pixel.
    lag_ = add_table(terms_.data() + first, count - first, {0, 0}).at;
  }

  void sort_terms_by_row() {
    const Index count = terms_.size();
    Buffer<Term> unsorted(count);
    Buffer<double> rows(count);
    Buffer<int32_t> order(count);
    for (Index i = 0; i < count; ++i) {
      unsorted[i] = terms_[i];
      rows[i] = double(terms_[i].at.row);
      order[i] = int32_t(i);
    }
    sort_by(rows.data(), order.data(), count);
    for (Index i = 0; i < count; ++i) terms_[i] = unsorted[order[i]];
  }

  Index row_bytes_;
  Buffer<Tap> taps_;
  Buffer<Index> tap_starts_;
  Buffer<Term> terms_;
  Shift lag_;
};

}  // namespace
}  // namespace imkern
