// Co-occurrence matrices as lists of their non-zero cells.
#pragma once

#include "kernels/texture/tally.hpp"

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

// Sums over a matrix's cells.
struct Totals {
  double amount, terms, squares;      // of n, n ln n and n²
  double diagonal, diagonal_squares;  // of n and n² for the cells that are not folded in two
  int32_t low, high;                  // the levels present
};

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

// Hands pairs to a matrix's `count(pairs, n)` in long blocks, however short the rows are.
template <class Matrix>
class PairBuffer {
 public:
  explicit PairBuffer(Matrix& matrix) : matrix_(matrix) {}

  // Adds `pair_at(i)` for each i below `count`.
  template <class PairAt>
  void add(Index count, const PairAt pair_at) {
    constexpr Index kStep = 16;
    for (Index done = 0; done < count; done += kBlock) {
      if (waiting_ >= kBlock) flush();
      uint32_t* __restrict pairs = pairs_ + waiting_;
      const Index block = min(kBlock, count - done);
      waiting_ += block;
      if (block < kStep) {
        for (Index i = 0; i < block; ++i) pairs[i] = pair_at(done + i);
        return;
      }
      // The last step overlaps the one before it, and leaves no scalar tail.
      for (Index next = 0; next < block; next += kStep) {
        const Index first = min(next, block - kStep);
#pragma GCC unroll 1
        for (Index i = 0; i < kStep; ++i) pairs[first + i] = pair_at(done + first + i);
      }
    }
  }

  void flush() {
    matrix_.count(pairs_, waiting_);
    waiting_ = 0;
  }

 private:
  static constexpr Index kBlock = 1024;

  Matrix& matrix_;
  Index waiting_ = 0;
  uint32_t pairs_[2 * kBlock];
};

// Gathers pairs into the cells of a folded matrix.
class CellCounter {
 public:
  explicit CellCounter(int levels)
      : code_(levels), direct_(code_.possible() <= Numbering::kMostDirect) {}

  // Begins a matrix, which `finish` ends.
  void start(Index expected) {
    const Index distinct = min(code_.possible(), expected + 1);
    const Index slots = direct_ ? code_.possible() : distinct + 1;
    if (!direct_) numbering_.reset(code_.possible(), distinct);
    if (counts_.size() < slots) counts_.assign(slots, 0);
    seen_.reset(distinct + 1);
    cells_.reset(0);
    distinct_ = unsettled_ = 0;
    // kNoPair is counted like any other, in the first cell, and left out at the end.
    uint32_t none = PairCode::kNoPair;
    count(&none, 1);
  }

  void count(uint32_t* __restrict pairs, Index count) {
    if (!direct_) numbering_.number(pairs, count);
    uint32_t* __restrict counts = counts_.data(), * __restrict seen = seen_.data();
    Index distinct = distinct_;
#pragma GCC unroll 4
    for (Index i = 0; i < count; ++i) {
      seen[distinct] = pairs[i];
      distinct += counts[pairs[i]]++ == 0;
    }
    distinct_ = distinct;
    if ((unsettled_ += count) >> 31) settle(1);
  }

  Cells finish() {
    settle(0);
    return {cells_.data() + 1, cells_.size() - 1, true};
  }

 private:
  // Moves each count to its cell, all but `kept`.
  void settle(uint32_t kept) {
    const Index known = cells_.size();
    cells_.resize(distinct_);
    Cell* __restrict cells = cells_.data();
    for (Index i = 0; i < distinct_; ++i) {
      const uint32_t slot = seen_[i], pair = direct_ ? slot : numbering_.key(slot);
      const double amount = counts_[slot] - kept + (i < known ? cells[i].amount : 0);
      cells[i] = {int32_t(code_.high(pair)), int32_t(code_.low(pair)), amount};
      counts_[slot] = kept;
    }
    unsettled_ = 0;
  }

  PairCode code_;
  bool direct_;  // whether a pair is its own slot; if not, its number is
  Numbering numbering_;
  Buffer<uint32_t> counts_, seen_;
  Buffer<Cell> cells_;
  Index distinct_ = 0, unsettled_ = 0;
};

}  // namespace
}  // namespace imkern::IMKERN_ISA
