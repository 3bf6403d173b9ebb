// The features of a sliding window that need its counts: entropies and the angular second moment.
// The window moves one edge at a time, and both sums over the counts are kept in integers.
#pragma once

#include "core/simd.hpp"
#include "kernels/texture/tally.hpp"

namespace imkern {
namespace {

// Σ e ln e in fixed point, and Σ e², over a matrix's entries e.
using CountSums = Vec<uint64_t, 2>;

// What one more pair adds to the sums. A counter is an index into this table, which has a part for
// each kind of key.
class CountSteps {
 public:
  explicit CountSteps(Index most_pairs)
      : part_(2 * most_pairs + 1), terms_(part_), steps_(3 * part_, CountSums{}) {
    const double unit = 0x1p62 / (part_ * __builtin_log(double(part_)));
    per_unit_ = 1 / unit;
    for (Index e = 0; e < part_; ++e)
      terms_[e] = e ? uint64_t(unit * e * __builtin_log(double(e))) : 0;
    const auto sums = [&](Index e) { return CountSums{terms_[e], uint64_t(e * e)}; };
    for (Index c = 0; c < most_pairs; ++c) {
      steps_[doubled() + c] = sums(2 * c + 2) - sums(2 * c);
      steps_[mirrored() + c] = 2 * (sums(c + 1) - sums(c));
    }
    for (Index c = 0; c < 2 * most_pairs; ++c) steps_[single() + c] = sums(c + 1) - sums(c);
  }

  // Where a counter starts. Every kind of key but the last adds 2 to the entries for each pair.
  uint32_t doubled() const { return 0; }                     // to one entry
  uint32_t mirrored() const { return uint32_t(part_ / 2); }  // to an entry and its mirror image
  uint32_t single() const { return uint32_t(part_); }        // one of a pair's two keys
  uint32_t ignored() const { return uint32_t(2 * part_); }   // no pair

  const CountSums* steps() const { return steps_.data(); }

  double entropy(CountSums sums, Index pairs) const {
    return double(int64_t(terms_[2 * pairs] - sums[0])) * per_unit_ / double(2 * pairs);
  }

 private:
  Index part_;
  double per_unit_;
  Buffer<uint64_t> terms_;
  Buffer<CountSums> steps_;
};

// The counts of one kind of key in a window that slides along the rows of a tile.
class WindowCounts {
 public:
  // The tile's keys, for the caller to fill: `rows` of `width`.
  uint32_t* keys(Index rows, Index width) {
    width_ = width;
    keys_.reset(rows * width);
    return keys_.data();
  }

  // `start_of(key)` says where its counter starts in the steps.
  template <class StartOf>
  void prepare(Index possible, const StartOf& start_of) {
    numbering_.reset(possible, keys_.size());
    numbering_.number(keys_.data(), keys_.size());
    counters_.reset(numbering_.count() + 1);
    for (Index i = 1; i < counters_.size(); ++i) counters_[i] = start_of(numbering_.key(i));
  }

  // Writes the sums for each window: rows top..bottom-1, and columns begins[x]..ends[x]-1.
  void slide(const CountSteps& table, Index top, Index bottom, const Index* begins,
             const Index* ends, Index windows, CountSums* __restrict out) {
    const CountSums* __restrict steps = table.steps();
    uint32_t* __restrict counters = counters_.data();
    const uint32_t* __restrict keys = keys_.data() + top * width_;
    const Index width = width_, height = (bottom - top) * width;
    CountSums gained{}, lost{};
    Index begin = begins[0], end = begin;
    for (Index x = 0; x < windows; ++x) {
      for (; begin < begins[x] && begin < end; ++begin) {
#pragma GCC unroll 4
        for (Index i = begin; i < begin + height; i += width) lost += steps[--counters[keys[i]]];
      }
      for (; end < ends[x]; ++end) {
#pragma GCC unroll 4
        for (Index i = end; i < end + height; i += width) gained += steps[counters[keys[i]]++];
      }
      out[x] = gained - lost;
    }
    for (Index row = 0; row < height; row += width) {
      for (Index x = begin; x < end; ++x) --counters[keys[row + x]];
    }
  }

 private:
  Index width_ = 0;
  Numbering numbering_;
  Buffer<uint32_t> keys_, counters_;
};

}  // namespace
}  // namespace imkern
