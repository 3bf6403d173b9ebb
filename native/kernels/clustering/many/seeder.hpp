// Greedy k-means++ for points with many features. It chooses what ../seeding.cpp would, to the bit.
//
// A point's *mass* is its squared distance to the nearest centre so far. A rival for the next
// centre takes some mass from the few points that it is nearer to, and the one that takes most
// wins.
//
// The points are coded once, in panels (see codes.hpp), and each round scores them against the
// rivals. That flags the points from which each rival might take anything, and brackets its *gain*.
// Float64 distances are needed only for the winner's flagged points, and for those of any rival
// whose bracket overlaps the winner's.
#pragma once

#include "kernels/clustering/many/coded_points.hpp"

namespace imkern::many {
namespace {

struct Gain {
  double least, greatest;
};

// The masses are summed just as ../seeding.cpp sums them, so that even rivals whose gains are equal
// have the same winner: in these chunks, lane by lane through the tiles, and then by halves.
Chunks chunks_of(const Selection& points) {
  return {points.count, round_up(ceil_div(16384, points.features + 1), 4 * kTilePoints)};
}

double total_of_tiles(const double* masses, Index count) {
  double lanes[kTilePoints] = {};
  for (Index tile = 0; tile < count; tile += kTilePoints) {
    for (Index i = 0; i < kTilePoints; ++i) lanes[i] += masses[tile + i];
  }
  for (Index half = kTilePoints / 2; half > 0; half /= 2) {
    for (Index i = 0; i < half; ++i) lanes[i] += lanes[i + half];
  }
  return lanes[0];
}

double total(const Buffer<double>& values) {
  double sum = 0;
  for (const double value : values) sum += value;
  return sum;
}

template <class T>
class Seeder {
 public:
  Seeder(Context& context, const Selection& points, Index trials, Index spare_bytes)
      : context_(context),
        points_(points),
        features_(points.features),
        trials_(trials),
        chunks_(chunks_of(points)),
        padded_(round_up(points.count, kTilePoints)),
        coded_(context, points, chunks_, spare_bytes),
        rows_(points),
        rivals_(trials * features_),
        rival_codes_(trials, features_, coded_.origin.data()),
        masses_(padded_, 0),
        floors_(padded_, -float(kInfinity)),
        ceilings_(padded_, -float(kInfinity)),
        flags_(trials * padded_ / kPanel, 0),
        gains_(chunks_.count() * trials),
        chunk_masses_(chunks_.count()),
        masses_left_(chunks_.count()) {}

  void run(Index centers, const double* draws, int64_t* chosen) {
    chosen[0] = choose_first(draws[0]);
    Buffer<Index> rivals(trials_);
    for (Index center = 1; center < centers; ++center) {
      for (Index t = 0; t < trials_; ++t) {
        rivals[t] = draw(draws[center * trials_ + t]);
        rows_.copy(rivals[t], rival(t));
      }
      screen_rivals();
      const Index winner = best_rival();
      weigh(winner, /*adopt=*/true);
      chosen[center] = rivals[winner];
    }
    for (Index center = 0; center < centers; ++center) {
      chosen[center] = points_.pixel_of(chosen[center]);
    }
  }

 private:
  static constexpr Index kChunksPerTask = 8;
  static constexpr double kNanosecondsToScreen = 0.08, kNanosecondsToWeigh = 0.5;  // each value

  double* rival(Index t) const { return &rivals_[t * features_]; }
  uint16_t* flags_of(Index t) const { return &flags_[t * padded_ / kPanel]; }

  Index choose_first(double fraction) {
    fill(masses_.data(), points_.count, 1.0);
    for (Index c = 0; c < chunks_.count(); ++c) chunk_masses_[c] = double(chunks_.size(c));
    const Index first = draw(fraction);
    rows_.copy(first, rival(0));
    fill(masses_.data(), points_.count, kInfinity);
    for (Index i = 0; i < points_.count; ++i) flags_[i / kPanel] |= uint16_t(1 << i % kPanel);
    weigh(0, /*adopt=*/true);
    return first;
  }

  // The point at which the running mass passes this fraction of the whole. Whatever the rounding,
  // it is a point with some mass, or point 0 if there is none.
  Index draw(double fraction) const {
    double left = fraction * total(chunk_masses_), left_in_chunk = 0;
    Index chunk = 0, point = 0;
    for (Index c = 0; c < chunks_.count() && left >= 0; left -= chunk_masses_[c++]) {
      if (chunk_masses_[c] > 0) chunk = c, left_in_chunk = left;
    }
    for (Index i = chunks_.begin(chunk); i < chunks_.end(chunk) && left_in_chunk >= 0; ++i) {
      if (masses_[i] > 0) point = i;
      left_in_chunk -= masses_[i];
    }
    return point;
  }

  // Fills flags_ and gains_.
  void screen_rivals() {
    rival_codes_.encode(rivals_.data(), trials_);
    const double cost = kNanosecondsToScreen * padded_ * features_;
    parallel_region(context_, chunks_.count(), cost, [&](Tasks& tasks) {
      typename CodedPoints<T>::Coder coder(coded_);
      for (Index chunk; tasks.next(chunk);) {
        const CodedChunk coded = coder.find(chunk);
        for (Index t = 0; t < trials_; t += kRows) screen_chunk(chunk, coded, t);
      }
    });
  }

  // Against kRows of the rivals.
  [[gnu::flatten, gnu::noinline]] void screen_chunk(Index chunk, CodedChunk coded, Index first) {
    const Index count = min(kRows, trials_ - first);
    int32_t rows[kRows];
    unroll<kRows>([&](auto r) { rows[r] = int32_t(first + r); });
    Floats least[kRows] = {}, greatest[kRows] = {};
    Index panel = coded.first;
    for (Index start = chunks_.begin(chunk); start < chunks_.end(chunk); start += kPanel) {
      Floats scores[kRows][kPanelParts];
      coded.panels.fetch_ahead(panel);
      coded.panels.score(panel++, rival_codes_, rows, scores);
      unroll<kRows>([&](auto r) {
        uint32_t flags = 0;
        unroll<kPanelParts>([&](auto part) {
          const Floats floor = load(&floors_[start + part * kWidth]);
          const Floats ceiling = load(&ceilings_[start + part * kWidth]);
          least[r] += max(floor - scores[r][part], Floats{});
          greatest[r] += max(ceiling - scores[r][part], Floats{});
          flags |= lanes_at_most(scores[r][part], ceiling) << part * kWidth;
        });
        if (r < count) flags_of(first + r)[size_t(start) / kPanel] = uint16_t(flags);
      });
    }
    const auto add = [](Floats a, Floats b) { return a + b; };
    const Floats lows = fold_each(least, add), highs = fold_each(greatest, add);
    for (Index r = 0; r < count; ++r) gains_[chunk * trials_ + first + r] = {lows[r], highs[r]};
  }

  // The first of the rivals that leave the least mass.
  Index best_rival() {
    Buffer<Gain> gains(trials_, {0, 0});
    for (Index i = 0; i < gains_.size(); i += trials_) {
      for (Index t = 0; t < trials_; ++t) {
        gains[t].least += gains_[i + t].least;
        gains[t].greatest += gains_[i + t].greatest;
      }
    }
    // The brackets were summed in float32, and the masses that decide would be summed in float64.
    constexpr double kBracketError = 0x1p-14;
    const double mass_error = total(chunk_masses_) * (chunks_.count() + kTilePoints) * 0x1p-52;
    double assured = 0;
    for (const Gain& gain : gains) assured = max(assured, gain.least);
    Buffer<Index> contenders;
    for (Index t = 0; t < trials_; ++t) {
      if (gains[t].greatest + mass_error >= assured * (1 - kBracketError)) contenders.push(t);
    }

    Index best = contenders[0];
    if (contenders.size() == 1) return best;
    double least = kInfinity;
    for (const Index t : contenders) {
      const double left = weigh(t, /*adopt=*/false);
      if (left < least) least = left, best = t;
    }
    return best;
  }

  // Returns the mass that a rival would leave. Adopting it as a centre makes that so.
  double weigh(Index t, bool adopt) {
    Index flagged = 0;
    for (Index i = 0; i < padded_ / kPanel; ++i) flagged += count_bits(flags_of(t)[i]);
    Buffer<double>& left = adopt ? chunk_masses_ : masses_left_;
    const Chunks shares{chunks_.count(), kChunksPerTask};
    const double cost = kNanosecondsToWeigh * flagged * features_;
    parallel_region(context_, shares.count(), cost, [&](Tasks& tasks) {
      RowReader<T> rows(points_);
      Buffer<double> copy(chunks_.length);
      Buffer<Index> listed;
      for (Index share; tasks.next(share);) {
        for (Index chunk = shares.begin(share); chunk < shares.end(share); ++chunk) {
          const Index begin = chunks_.begin(chunk);
          const Index size = round_up(chunks_.size(chunk), kTilePoints);
          list_flagged(t, begin, size, listed);
          left[chunk] = chunk_masses_[chunk];
          if (listed.size() == 0) continue;
          double* const masses = adopt ? &masses_[begin] : copy.data();
          if (!adopt) std::memcpy(masses, &masses_[begin], size * sizeof(double));
          lower_masses(rows, rival(t), begin, listed, masses);
          left[chunk] = total_of_tiles(masses, size);
          for (Index first = begin; adopt && first < begin + size; first += kWidth) {
            if (flags_of(t)[first / kPanel]) bracket_masses(first);
          }
        }
      }
    });
    const double mass = total(left);
    if (!(mass < kInfinity)) fail_not_finite();
    return mass;
  }

  // They are numbered from `begin`.
  void list_flagged(Index t, Index begin, Index size, Buffer<Index>& listed) const {
    listed.reset(0);
    for (Index start = 0; start < size; start += kPanel) {
      const uint16_t flags = flags_of(t)[(begin + start) / kPanel];
      for_each_set_bit(flags, [&](Index i) { listed.push(start + i); });
    }
  }

  void lower_masses(RowReader<T>& rows, const double* center, Index begin,
                    const Buffer<Index>& listed, double* masses) const {
    constexpr Index kAhead = 8;  // points, which are scattered
    for (Index i = 0; i < min(kAhead, listed.size()); ++i) rows.expect(begin + listed[i]);
    for (Index i = 0; i < listed.size(); ++i) {
      if (i + kAhead < listed.size()) rows.expect(begin + listed[i + kAhead]);
      const T* const row = rows.read(begin + listed[i]);
      masses[listed[i]] = min(distance_in_lanes(row, center, features_), masses[listed[i]]);
    }
  }

  // A score's error grows with the distance, so wherever a rival takes any mass, the error is at
  // most what it would be at the mass itself. That gives a floor and a ceiling for a vector of
  // them.
  void bracket_masses(Index first) {
    Vec<double, kWidth> exact;
    std::memcpy(&exact, &masses_[first], sizeof exact);
    const Floats masses = __builtin_convertvector(exact, Floats);
    const Doubt doubt = coded_.doubt_from(first);
    const Floats farthest = doubt.greatest_distance(masses);
    const Ints has_mass = __builtin_convertvector(exact > 0, Ints);
    const Floats nothing = splat(-float(kInfinity));
    store(&floors_[first], has_mass ? 2 * masses - farthest * farthest : nothing);
    store(&ceilings_[first], has_mass ? doubt.greatest_score(square_root(masses)) : nothing);
  }

  Context& context_;
  const Selection& points_;
  const Index features_, trials_;
  const Chunks chunks_;
  const Index padded_;  // the points, in whole tiles
  CodedPoints<T> coded_;
  RowReader<T> rows_;
  Buffer<double> rivals_;
  Codes rival_codes_;
  // For each point. A rival takes from it at least its floor less their score, and at most its
  // ceiling less their score.
  Buffer<double> masses_;
  Buffer<float> floors_, ceilings_;
  Buffer<uint16_t> flags_;  // (rivals, panels): a bit for each score that is under its ceiling
  Buffer<Gain> gains_;      // (chunks, rivals)
  Buffer<double> chunk_masses_, masses_left_;
};

}  // namespace
}  // namespace imkern::many
