// Counting small codes: the inner loop of every histogram and co-occurrence matrix.
#pragma once

#include "core/support.hpp"

namespace imkern::IMKERN_ISA {

// totals[c] += the number of c among the codes. The count is below 2^31.
void count_bytes(const uint8_t* codes, Index count, int64_t totals[256]);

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
  // The most codes that one call may add.
  static constexpr Index kBlock = sizeof(Code) == 1 ? 32768 : 4096;

  explicit Counter(Index size)
      : size_(size),
        stride_(size + 272),
        codes_(2 * kBlock),
        partial_(kBytes ? 0 : 2 * stride_, 0) {}

  // Begins counting into `size` totals.
  void start(int64_t* totals) { totals_ = totals; }

  // Room for `count` more codes, which the caller must fill.
  Code* extend(Index count) {
    if (waiting_ >= kBlock) flush();
    waiting_ += count;
    return codes_.data() + waiting_ - count;
  }

  // Takes the codes just written out of the count wherever `keep(i)` is false.
  template <class Keep>
  void filter(Index count, const Keep keep) {
    Code* __restrict codes = codes_.data() + waiting_ - count;
    uint16_t dropped = 0;
    for (Index i = 0; i < count; ++i) {
      const bool kept = keep(i);
      codes[i] = kept ? codes[i] : 0;
      dropped += !kept;
    }
    totals_[0] -= dropped;
  }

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
    flush();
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

  void flush() {
    if (waiting_) add(codes_.data(), waiting_);
    waiting_ = 0;
  }

  // The stride keeps a code's two counters out of the same cache set.
  Index size_, stride_, waiting_ = 0;
  Buffer<Code> codes_;
  Buffer<uint16_t> partial_;
  int64_t* totals_ = nullptr;
};

}  // namespace
}  // namespace imkern::IMKERN_ISA
