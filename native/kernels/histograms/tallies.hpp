// A counter for every value of 8 or 16 bits. The two tallies have one interface:
//
//   add(start, end)              counts those elements of the view, where the mask allows
//   take(first, count, counts)   writes the counts of consecutive values
//   restart()                    begins again from zero, once all the wanted values are taken
#pragma once

#include "core/simd.hpp"
#include "kernels/common/counting.hpp"
#include "kernels/common/planes.hpp"
#include "kernels/histograms/word_tables.hpp"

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

// One table is the kindest to the cache. But where near neighbours are often equal, each waits for
// the last to be counted, so such blocks go to a table with copies. That covers only the values
// that those blocks hold, which in a dark frame are few.
template <class Table>
class WordTally {
 public:
  WordTally(const View& values, const View& mask, Values wanted)
      : values_(values), mask_(mask), wanted_(wanted), single_(wanted) {}

  void add(Index start, Index end) {
    for (; start < end; start += kBlock) {
      const Index count = min(kBlock, end - start);
      const uint16_t* values = values_.read(start, count);
      const bool repetitive = count == kBlock && is_repetitive(values);
      const WordBlock block{values, read_amounts(start, count), count, repetitive};
      if (repetitive && copies_can_take(values)) {
        fourfold_.add(block);
      } else {
        single_.add(block);
      }
    }
  }

  void take(int32_t first, int32_t count, int64_t* counts) {
    const Values values{first, first + count - 1};
    single_.take(values, counts);
    if (used_copies_) fourfold_.take<true>(values, counts);
  }

  void restart() {
    single_.restart();
    fourfold_.restart();
    repetitive_values_ = 0;
    used_copies_ = false;
  }

 private:
  static constexpr Index kBlock = 4096;

  // Widens the copies to cover a repetitive block. But it refuses until they would have saved about
  // what it costs to clear and read them.
  bool copies_can_take(const uint16_t* block) {
    // Clearing a few counters takes less time than finding which are needed.
    Values covered = wanted_.count() <= kBlock ? wanted_ : fourfold_.wanted();
    if (covered.count() < wanted_.count()) {
      const Values held = wanted_.first < 0 ? span_of<int16_t>(block) : span_of<uint16_t>(block);
      covered = covered.joined(held.within(wanted_));
    }
    repetitive_values_ += kBlock;
    if (covered.count() == 0 || repetitive_values_ < 2 * covered.count()) return false;
    fourfold_.want(covered);
    used_copies_ = true;
    return true;
  }

  template <class T>
  static Values span_of(const uint16_t* block) {
    T least = T(block[0]), greatest = least;
    for (Index i = 0; i < kBlock; ++i) {
      least = min(least, T(block[i]));
      greatest = max(greatest, T(block[i]));
    }
    return {least, greatest};
  }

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
  Values wanted_;
  Table single_;
  SpillingTable<4> fourfold_{kNoValues};
  Index repetitive_values_ = 0;
  bool used_copies_ = false;
  alignas(64) uint16_t amounts_[kBlock];
};

}  // namespace
}  // namespace imkern::IMKERN_ISA
