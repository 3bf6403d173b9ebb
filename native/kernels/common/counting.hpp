// Counting small codes: the inner loop of every histogram and co-occurrence matrix.
#pragma once

#include "core/support.hpp"
#include "kernels/common/planes.hpp"

namespace imkern::IMKERN_ISA {

// totals[c] += the number of c among the codes. The count is below 2^31.
void count_bytes(const uint8_t* codes, Index count, int64_t totals[256]);

// The same for codes that lie apart, leaving out those whose byte in `used`, if given, is zero.
void count_bytes(Spaced<uint8_t> codes, const uint8_t* used, Index count, int64_t totals[256]);

// Increments each code's counter in one of two tables. A counter that wraps round adds 2^16 to the
// code's total.
void count_words(const uint16_t* codes, Index count, uint16_t* first, uint16_t* second,
                 int64_t* totals);

namespace {

// Counts codes (uint8_t or uint16_t) below `size` into `totals`, which is right after `finish`.
// Codes are written into the counter's own buffer, so that it counts long blocks however short the
// caller's rows are.
template <class Code>
class Counter {
 public:
  // The most codes that one call may add; `filter` counts them in 16 bits.
  static constexpr Index kBlock = sizeof(Code) == 1 ? 45056 : 4096;

  explicit Counter(Index size)
      : size_(size),
        stride_(size + 272),
        codes_(2 * kBlock),
        partial_(kBytes ? 0 : 2 * stride_, 0) {}

  // Begins counting into `size` totals.
  void start(int64_t* totals) { totals_ = totals; }

  // Room for `count` more codes, which the caller must fill.
  Code* extend(Index count) {
    if (waiting_ >= kBlock) {
      add(codes_.data(), kBlock);
      waiting_ -= kBlock;
      std::memcpy(codes_.data(), codes_.data() + kBlock, waiting_ * sizeof(Code));
    }
    waiting_ += count;
    return codes_.data() + waiting_ - count;
  }

  // Takes the codes just written out of the count wherever the mask, if there is one, is zero.
  void filter(const uint8_t* __restrict mask, Index count) {
    if (!mask) return;
    Code* __restrict codes = codes_.data() + waiting_ - count;
    uint16_t dropped = 0;
    for (Index i = 0; i < count; ++i) {
      codes[i] = mask[i] ? codes[i] : 0;
      dropped += !mask[i];
    }
    drop_zeros(dropped);
  }

  // Takes this many codes of 0 out of the count.
  void drop_zeros(Index count) { totals_[0] -= count; }

  // Counts codes that lie elsewhere.
  void add(const Code* codes, Index count) {
    if constexpr (kBytes) {
      int64_t counts[256] = {};
      count_bytes(codes, count, counts);
      for (Index code = 0; code < size_; ++code) totals_[code] += counts[code];
    } else {
      count_words(codes, count, partial_.data(), partial_.data() + stride_, totals_);
    }
  }

  void finish() {
    if (waiting_) add(codes_.data(), waiting_);
    waiting_ = 0;
    if constexpr (!kBytes) {
      const uint16_t *first = partial_.data(), *second = first + stride_;
      int64_t* __restrict totals = totals_;
      for (Index code = 0, size = size_; code < size; ++code) {
        totals[code] += first[code] + second[code];
      }
      fill<uint16_t>(partial_.data(), partial_.size(), 0);
    }
  }

 private:
  static constexpr bool kBytes = sizeof(Code) == 1;

  // The stride keeps a code's two counters out of the same cache set.
  Index size_, stride_, waiting_ = 0;
  Buffer<Code> codes_;
  Buffer<uint16_t> partial_;
  int64_t* totals_ = nullptr;
};

}  // namespace
}  // namespace imkern::IMKERN_ISA
