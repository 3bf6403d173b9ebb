// A counter for every value of 8 or 16 bits. The two tallies have one interface:
//
//   add(start, end)              counts those elements of the view, where the mask allows
//   take(first, count, counts)   writes the counts of consecutive values
//   restart()                    begins again from zero, once all the wanted values are taken
#pragma once

#include "core/simd.hpp"
#include "kernels/common/counting.hpp"
#include "kernels/common/planes.hpp"
#include "kernels/histograms/integer_bins.hpp"

namespace imkern::IMKERN_ISA {
namespace {

class ByteTally {
 public:
  ByteTally(const View& values, const View& mask, Values)
      : is_bool_(values.dtype == DType::Bool), masked_(mask.data), values_(values), mask_(mask) {}

  void add(Index start, Index end) {
    while (start < end) {
      // Each call of count_bytes has a fixed cost, so take long rows whole, since that copies none.
      Index in_place = values_.left_in_row(start);
      if (masked_) in_place = mask_.step() == 1 ? min(in_place, mask_.left_in_row(start)) : 0;
      const Index count = min(end - start, max(in_place, kMostCopied));
      count_bytes(values_.read_spaced(start, count), mask_.read(start, count), count, counts_);
      start += count;
    }
    if (!is_bool_) return;
    for (int byte = 2; byte < 256; ++byte) counts_[1] += counts_[byte];
    fill<int64_t>(counts_ + 2, 254, 0);
  }

  void take(int32_t first, int32_t count, int64_t* counts) {
    // A negative value's counter is the one for its bits.
    const int32_t negative = clamp(-first, 0, count);
    std::memcpy(counts, counts_ + uint8_t(first), negative * sizeof *counts);
    std::memcpy(counts + negative, counts_ + max(first, 0), (count - negative) * sizeof *counts);
  }

  void restart() { fill<int64_t>(counts_, 256, 0); }

 private:
  static constexpr Index kMostCopied = 1 << 16;

  bool is_bool_, masked_;
  PlaneReader<uint8_t> values_, mask_;
  alignas(64) int64_t counts_[256] = {};
};

// A counter for each 16-bit value, kCopies times over. Successive values take turns at the copies.
//
// A processor commits about one store a cycle, and two if they are to one cache line. So counters
// are short, and counting is a bare increment. It has no test of the range: the counter of a value
// that isn't wanted is never set or read. Nor has it one of overflow: before any counter could wrap
// round, those that are half full are spilled into a list.
template <Index kCopies>
class WordTable {
 public:
  explicit WordTable(Values wanted) : wanted_(wanted) {}

  // Counts the values whose `amounts` are 1 and not 0, or all if that is null. The count is at most
  // 2^15. Runs of one value are looked for if the values are `repetitive`.
  [[gnu::flatten]] void add(const uint16_t* values, const uint16_t* amounts, Index count,
                            bool repetitive) {
    if (counters_.size() == 0) allocate_counters();
    const Index turns = ceil_div(count, kCopies);
    if (room_ < turns) spill();
    room_ -= turns;
    uint16_t* const counters = counters_.data();
    const Index in_lines = count / kLine * kLine;
    for (Index i = 0; i < in_lines; i += kLine) {
      prefetch(values + i, kBytesAhead, 1);
      if (amounts && !is_one_value(amounts + i)) {
        add_line(counters, values + i, [&](Index j) { return amounts[i + j]; });
      } else if (amounts && amounts[i] == 0) {
        continue;
      } else if (repetitive && is_one_value(values + i)) {
        unroll<kCopies>([&](auto j) { copy_for(counters, j)[values[i]] += kLine / kCopies; });
      } else {
        add_line(counters, values + i, [](Index) { return 1; });
      }
    }
    for (Index i = in_lines; i < count; ++i)
      copy_for(counters, i)[values[i]] += amounts ? amounts[i] : 1;
  }

  // Writes the counts of some wanted values, or adds them if kAdding, and zeroes their counters.
  template <bool kAdding>
  void take(Values values, int64_t* counts) {
    for_each_stretch(values, [&](uint16_t* __restrict counters, Index first, Index count) {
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
    for (const int32_t value : spilled_) {
      if (value >= values.first && value <= values.last) counts[value - values.first] += kHalf;
    }
  }

  void restart() {
    spilled_.resize(0);
    room_ = kFull;
  }

 private:
  static constexpr Index kFull = UINT16_MAX, kHalf = 1 << 15;
  // The values in a cache line.
  static constexpr Index kLine = 32;
  static constexpr Index kBytesAhead = 2048;
  // The padding keeps a value's counters out of the same cache set.
  static constexpr Index kCopyStride = (1 << 16) + 544;

  static bool is_one_value(const uint16_t* line) {
    Vec<uint16_t> differences{};
    for (Index i = 0; i < kLine; i += kLanes<uint16_t>) differences |= load(line + i) ^ line[0];
    return !any(differences);
  }

  static uint16_t* copy_for(uint16_t* counters, Index turn) {
    return counters + turn % kCopies * kCopyStride;
  }

  template <class Amount>
  static void add_line(uint16_t* counters, const uint16_t* values, const Amount& amount) {
    unroll<kLine>([&](auto j) { copy_for(counters, j)[values[j]] += amount(j); });
  }

  // Calls `body(counters, first value, count)` for the negative values and for the others. A
  // value's counter is the one for its bits, so the two lie apart.
  template <class Body>
  void for_each_stretch(Values values, const Body& body) {
    const Values stretches[] = {{values.first, min(values.last, -1)},
                                {max(values.first, 0), values.last}};
    for (const Values stretch : stretches) {
      body(&counters_[uint16_t(stretch.first)], stretch.first, stretch.count());
    }
  }

  [[gnu::noinline]] void allocate_counters() {
    counters_.reset(kCopies * kCopyStride);
    for_each_stretch(wanted_, [](uint16_t* counters, Index, Index count) {
      for (Index copy = 0; copy < kCopies; ++copy) {
        fill<uint16_t>(counters + copy * kCopyStride, count, 0);
      }
    });
  }

  [[gnu::noinline]] void spill() {
    uint16_t fullest = 0;
    for_each_stretch(wanted_, [&](uint16_t* counters, Index first, Index count) {
      for (Index copy = 0; copy < kCopies; ++copy) {
        fullest = max(fullest, spill(counters + copy * kCopyStride, first, count));
      }
    });
    room_ = kFull - fullest;
  }

  // Returns a bound on what is left in any of these counters. It looks closely only where it must.
  uint16_t spill(uint16_t* counters, Index first, Index count) {
    constexpr Index kGlance = 1024;
    uint16_t fullest = 0;
    for (Index start = 0; start < count; start += kGlance) {
      const Index end = min(start + kGlance, count);
      uint16_t here = 0;
      for (Index i = start; i < end; ++i) here = max(here, counters[i]);
      fullest = max(fullest, min<uint16_t>(here, kHalf - 1));
      for (Index i = start; here >= kHalf && i < end; ++i) {
        if (counters[i] < kHalf) continue;
        counters[i] -= kHalf;
        spilled_.push(int32_t(first + i));
      }
    }
    return fullest;
  }

  Values wanted_;
  Buffer<uint16_t> counters_;
  Buffer<int32_t> spilled_;  // a value for each kHalf taken from its counter
  Index room_ = kFull;       // the fullest counter can take this many more
};

// One table is the kindest to the cache. But where near neighbours are often equal, each waits for
// the last to be counted, so such blocks go to a table with copies.
class WordTally {
 public:
  WordTally(const View& values, const View& mask, Values wanted)
      : values_(values),
        mask_(mask),
        single_(wanted),
        fourfold_(wanted),
        patience_(kBlock + wanted.count() / 2) {}

  void add(Index start, Index end) {
    for (; start < end; start += kBlock) {
      const Index count = min(kBlock, end - start);
      const uint16_t* values = values_.read(start, count);
      const uint16_t* amounts = read_amounts(start, count);
      const bool repetitive = count == kBlock && is_repetitive(values);
      if (repetitive) repetitive_values_ += count;
      if (repetitive && uses_copies()) {
        fourfold_.add(values, amounts, count, repetitive);
      } else {
        single_.add(values, amounts, count, repetitive);
      }
    }
  }

  void take(int32_t first, int32_t count, int64_t* counts) {
    const Values values{first, first + count - 1};
    single_.take<false>(values, counts);
    if (uses_copies()) fourfold_.take<true>(values, counts);
  }

  void restart() {
    single_.restart();
    fourfold_.restart();
    repetitive_values_ = 0;
  }

 private:
  static constexpr Index kBlock = 4096;

  bool uses_copies() const { return repetitive_values_ > patience_; }

  // Whether more than one value in 40 equals the next or the next but one, by a few samples.
  static bool is_repetitive(const uint16_t* block) {
    constexpr Index kSamples = 4, kLength = 32;
    uint16_t equal = 0;
    for (const uint16_t* sample = block; sample < block + kBlock; sample += kBlock / kSamples) {
      for (Index i = 0; i < kLength; ++i) {
        equal += (sample[i] == sample[i + 1]) + (sample[i] == sample[i + 2]);
      }
    }
    return equal > 2 * kSamples * kLength / 40;
  }

  // The mask as 0 and 1, or null if there is none.
  const uint16_t* read_amounts(Index start, Index count) {
    const uint8_t* __restrict used = mask_.read(start, count);
    if (!used) return nullptr;
    for (Index i = 0; i < count; ++i) amounts_[i] = used[i] != 0;
    prefetch(used, kBlock, kBlock);
    return amounts_;
  }

  PlaneReader<uint16_t> values_;
  PlaneReader<uint8_t> mask_;
  WordTable<1> single_;
  WordTable<4> fourfold_;
  // The copies are left alone until they would have saved about what it costs to clear and read
  // them.
  Index patience_, repetitive_values_ = 0;
  alignas(64) uint16_t amounts_[kBlock];
};

}  // namespace
}  // namespace imkern::IMKERN_ISA
