// Co-occurrence matrices as lists of their non-zero cells.
#pragma once

#include "kernels/tally.hpp"

namespace imkern::IMKERN_ISA {

struct Cell {
  int32_t i, j;
  double amount;
};

// If the matrix is folded, it is these cells plus their transpose, and no cell's mirror is listed.
struct Cells {
  const Cell* cells;
  Index count;
  bool folded;
};

inline const Cell* begin(const Cells& list) { return list.cells; }
inline const Cell* end(const Cells& list) { return list.cells + list.count; }

namespace {

// An unordered pair of grey levels as one number: the higher level, then the lower.
struct PairCode {
  // This has them the wrong way round.
  static constexpr uint32_t kNoPair = 1;

  explicit PairCode(int levels) : bits(32 - __builtin_clz(max(levels - 1, 1))) {}

  Index possible() const { return Index(1) << 2 * bits; }
  uint32_t operator()(uint32_t a, uint32_t b) const { return max(a, b) << bits | min(a, b); }
  uint32_t high(uint32_t pair) const { return pair >> bits; }
  uint32_t low(uint32_t pair) const { return pair & ((1 << bits) - 1); }

  int bits;
};

// Gathers pairs into the cells of a folded matrix.
class PairCounter {
 public:
  explicit PairCounter(int levels) : code(levels) {}

  void reset(Index expected) {
    // kNoPair is counted like any other, in the first cell, and left out at the end.
    numbering_.reset(code.possible(), expected + 1);
    cells_.reset(0);
    pairs_[0] = PairCode::kNoPair;
    waiting_ = 1;
  }

  // Adds `pair_at(i)` for each i below `count`.
  template <class PairAt>
  void add(Index count, const PairAt pair_at) {
    for (Index done = 0; done < count; done += kBlock) {
      if (waiting_ >= kBlock) flush();
      uint32_t* __restrict pairs = pairs_ + waiting_;
      const Index block = min(kBlock, count - done);
      for (Index i = 0; i < block; ++i) pairs[i] = pair_at(done + i);
      waiting_ += block;
    }
  }

  Cells cells() {
    flush();
    return {cells_.data() + 1, cells_.size() - 1, true};
  }

  const PairCode code;

 private:
  static constexpr Index kBlock = 1024;

  void flush() {
    const Index known = cells_.size();
    numbering_.number(pairs_, waiting_);
    cells_.resize(numbering_.count());
    for (Index i = known; i < cells_.size(); ++i) {
      const uint32_t pair = numbering_.key(i + 1);
      cells_[i] = {int32_t(code.high(pair)), int32_t(code.low(pair)), 0};
    }
    for (Index i = 0; i < waiting_; ++i) cells_[pairs_[i] - 1].amount += 1;
    waiting_ = 0;
  }

  Numbering numbering_;
  Buffer<Cell> cells_;
  Index waiting_ = 0;
  uint32_t pairs_[2 * kBlock];
};

}  // namespace
}  // namespace imkern::IMKERN_ISA
