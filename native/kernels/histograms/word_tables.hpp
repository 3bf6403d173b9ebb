// Tables with a counter for each 16-bit value.
//
// A processor commits about one store a cycle, and two if they are to one cache line, so the
// shorter the counters the faster a frame is counted. Nor is the range tested: a value that isn't
// wanted has a counter that is never read. The two tables differ in how they keep short counters
// exact.
//
//   add(block)              counts a block of at most 2^15 values
//   take(values, counts)    writes the counts of some wanted values, and zeroes their counters
//   restart()               begins again from zero, once all the wanted values are taken
#pragma once

#include "core/simd.hpp"
#include "kernels/histograms/integer_bins.hpp"

namespace imkern {
namespace {

constexpr Index kWordValues = 1 << 16;

struct WordBlock {
  const uint16_t* values;
  const uint16_t* amounts;  // 1 to count a value and 0 to leave it out, or null to count them all
  Index count;
  bool repetitive;  // whether runs of one value are worth looking for
};

// The words in a cache line.
constexpr Index kLine = 32;

inline bool is_one_value(const uint16_t* line) {
  Vec<uint16_t> differences{};
  for (Index i = 0; i < kLine; i += kLanes<uint16_t>) differences |= load(line + i) ^ line[0];
  return !any(differences);
}

// Calls `add(copy, value, amount)` to count the block. The copies from 0 to kCopies - 1 take turns.
template <Index kCopies, class Add>
[[gnu::noinline, gnu::flatten]] void deal_out(const WordBlock block, const Add add) {
  // The next block is looked over before it is counted, so all of it must have arrived by then.
  const Index bytes_ahead = 3 * block.count;
  const uint16_t *values = block.values, *amounts = block.amounts;
  const Index in_lines = block.count / kLine * kLine;
  for (Index i = 0; i < in_lines; i += kLine) {
    prefetch(values + i, bytes_ahead, 1);
    if (amounts && !is_one_value(amounts + i)) {
      unroll<kLine>([&](auto j) { add(j % kCopies, values[i + j], amounts[i + j]); });
    } else if (amounts && amounts[i] == 0) {
      continue;
    } else if (block.repetitive && is_one_value(values + i)) {
      unroll<kCopies>([&](auto copy) { add(copy, values[i], kLine / kCopies); });
    } else {
      unroll<kLine>([&](auto j) { add(j % kCopies, values[i + j], 1); });
    }
  }
  for (Index i = in_lines; i < block.count; ++i) {
    add(i % kCopies, values[i], amounts ? amounts[i] : 1);
  }
}

// Calls `body(index, first value, count)` for the negative values and for the others. A value's
// counter is the one indexed by its bits, so the two lie apart.
template <class Body>
void for_each_stretch(Values values, const Body& body) {
  const Values stretches[] = {{values.first, min(values.last, -1)},
                              {max(values.first, 0), values.last}};
  for (const Values stretch : stretches) {
    if (stretch.count()) body(Index{uint16_t(stretch.first)}, stretch.first, stretch.count());
  }
}

// Adds `amount` to the count of each listed value that is among `values`.
inline void add_listed(const Buffer<uint16_t>& list, Index amount, Values values, int64_t* counts) {
  for (const uint16_t bits : list) {
    const uint16_t place = uint16_t(bits - values.first);
    if (place < values.count()) counts[place] += amount;
  }
}

// Counters of 16 bits, kCopies times over. Counting is a bare increment: before any counter could
// wrap round, those that are half full are spilled into a list.
template <Index kCopies>
class SpillingTable {
 public:
  explicit SpillingTable(Values wanted) { want(wanted); }

  Values wanted() const { return wanted_; }

  // Wants these values from now on, which include those wanted so far.
  void want(Values values) {
    if (values.count() == wanted_.count()) return;
    if (wanted_.count() == 0) {
      counters_.reset(kCopies * kCopyStride);
      clear(values);
    } else {
      clear({values.first, wanted_.first - 1});
      clear({wanted_.last + 1, values.last});
    }
    wanted_ = values;
  }

  void add(const WordBlock& block) {
    const Index turns = ceil_div(block.count, kCopies);
    if (room_ < turns) spill();
    room_ -= turns;
    uint16_t* const counters = counters_.data();
    deal_out<kCopies>(block, [counters](Index copy, Index value, uint16_t amount) {
      (counters + copy * kCopyStride)[value] += amount;
    });
  }

  // With kAdding it adds to the counts, and the values need not all be wanted.
  template <bool kAdding = false>
  void take(Values values, int64_t* counts) {
    for_each_stretch(values.within(wanted_), [&](Index index, Index first, Index count) {
      uint16_t* __restrict counters = &counters_[index];
      int64_t* __restrict out = counts + (first - values.first);
      for (Index i = 0; i < count; ++i) {
        uint32_t sum = 0;
        for (Index copy = 0; copy < kCopies; ++copy) {
          sum += counters[copy * kCopyStride + i];
          counters[copy * kCopyStride + i] = 0;
        }
        out[i] = (kAdding ? out[i] : 0) + sum;
      }
    });
    add_listed(spilled_, kHalf, values, counts);
  }

  void restart() {
    spilled_.resize(0);
    room_ = kFull;
  }

 private:
  static constexpr Index kFull = UINT16_MAX, kHalf = 1 << 15;
  // The padding keeps a value's counters out of the same cache set.
  static constexpr Index kCopyStride = kWordValues + 544;

  void clear(Values values) {
    for_each_stretch(values, [&](Index index, Index, Index count) {
      for (Index copy = 0; copy < kCopies; ++copy) {
        fill<uint16_t>(&counters_[copy * kCopyStride + index], count, 0);
      }
    });
  }

  void spill() {
    // Few counters are half full, so they are sought in stretches of this length.
    constexpr Index kGlance = 1024;
    room_ = kFull;
    for_each_stretch(wanted_, [&](Index index, Index, Index count) {
      for (Index copy = 0; copy < kCopies; ++copy) {
        for (Index start = index; start < index + count; start += kGlance) {
          spill(&counters_[copy * kCopyStride], start, min(start + kGlance, index + count));
        }
      }
    });
  }

  void spill(uint16_t* counters, Index start, Index end) {
    uint16_t fullest = 0;
    for (Index i = start; i < end; ++i) fullest = max(fullest, counters[i]);
    room_ = min(room_, kFull - min<Index>(fullest, kHalf - 1));
    if (fullest < kHalf) return;
    for (Index i = start; i < end; ++i) {
      if (counters[i] < kHalf) continue;
      counters[i] -= kHalf;
      spilled_.push(uint16_t(i));
    }
  }

  Values wanted_ = kNoValues;
  Buffer<uint16_t> counters_;
  Buffer<uint16_t> spilled_;  // a value's bits, for each kHalf taken from its counter
  Index room_ = kFull;        // the fullest counter can take this many more
};

// Counters of 8 bits, nearly all of which stay in the fastest cache. One that wraps round is noted
// in a list. That costs a mispredicted branch, so this suits frames with few pixels for each value.
class WrappingTable {
 public:
  explicit WrappingTable(Values) {}

  void add(const WordBlock& block) {
    // However the amounts fall, no more counters wrap round than there are values.
    const Index listed = wrapped_.size();
    wrapped_.resize(listed + block.count);
    uint16_t* next = wrapped_.data() + listed;
    uint8_t* const counters = counters_.data();
    deal_out<1>(block, [counters, &next](Index, Index value, uint8_t amount) {
      if (__builtin_expect((counters[value] += amount) < amount, 0)) *next++ = uint16_t(value);
    });
    wrapped_.resize(next - wrapped_.data());
  }

  void take(Values values, int64_t* counts) {
    for_each_stretch(values, [&](Index index, Index first, Index count) {
      uint8_t* __restrict counters = &counters_[index];
      int64_t* __restrict out = counts + (first - values.first);
      for (Index i = 0; i < count; ++i) {
        out[i] = counters[i];
        counters[i] = 0;
      }
    });
    add_listed(wrapped_, UINT8_MAX + 1, values, counts);
  }

  void restart() { wrapped_.resize(0); }

 private:
  Buffer<uint8_t> counters_{kWordValues, 0};
  Buffer<uint16_t> wrapped_;
};

}  // namespace
}  // namespace imkern
