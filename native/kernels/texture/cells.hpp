// Co-occurrence matrices as lists of their non-zero cells.
#pragma once

#include "kernels/texture/count_terms.hpp"
#include "kernels/texture/table/lanes.hpp"
#include "kernels/texture/tally.hpp"

namespace imkern::IMKERN_ISA {

struct Cell {
  int32_t i, j;
  double amount;
};

// If the matrix is folded, it is these cells plus their transpose, and no cell's mirror is listed.
struct Cells {
  // Below this total, twice any sum of counts is exact in a double.
  static constexpr double kMostPairs = 0x1p52;

  const Cell* cells;
  Index count;
  bool folded;
  bool counts;  // whether the amounts are whole, and come to less than kMostPairs
};

inline const Cell* begin(const Cells& list) { return list.cells; }
inline const Cell* end(const Cells& list) { return list.cells + list.count; }

// Sums over a matrix's cells.
struct Totals {
  double amount;
  int32_t low, high;  // the levels present
  // The rest are for counts alone. A cell is "single" unless it is two entries folded into one.
  WideSum terms, squares;  // of n ln n, as in count_terms.hpp, and of n²
  uint64_t singles;
  WideSum single_squares;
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

// A copy of a matrix's cells in an order that depends on the matrix alone, by a radix sort.
class SortedCells {
 public:
  Cells of(const Cells& list, int levels) {
    cells_.reset(list.count);
    spare_.reset(list.count);
    for (Index c = 0; c < list.count; ++c) {
      Cell& cell = cells_[c] = list.cells[c];
      if (list.folded && cell.i < cell.j) swap(cell.i, cell.j);
    }
    // There is an even number of passes, so the last one fills cells_.
    Cell *from = cells_.data(), *to = spare_.data();
    int32_t Cell::* const least_significant_first[] = {&Cell::j, &Cell::i};
    for (const auto level : least_significant_first) {
      for (int shift = 0; shift == 0 || (levels - 1) >> shift; shift += 8) {
        sort_by_byte(from, to, [=](const Cell& cell) { return uint8_t(cell.*level >> shift); });
        swap(from, to);
      }
    }
    return {cells_.data(), list.count, list.folded, list.counts};
  }

 private:
  template <class ByteOf>
  void sort_by_byte(const Cell* from, Cell* to, const ByteOf& byte_of) const {
    Index starts[257] = {};
    for (Index c = 0; c < cells_.size(); ++c) ++starts[byte_of(from[c]) + 1];
    for (int byte = 1; byte < 256; ++byte) starts[byte] += starts[byte - 1];
    for (Index c = 0; c < cells_.size(); ++c) to[starts[byte_of(from[c])]++] = from[c];
  }

  Buffer<Cell> cells_, spare_;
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
    const Index slots = direct_ ? code_.possible() + kWidth : distinct + 1;
    if (!direct_) numbering_.reset(code_.possible(), distinct);
    if (counts_.size() < slots) counts_.assign(slots, 0);
    seen_.reset(distinct + kWidth);
    cells_.reset(0);
    distinct_ = unsettled_ = 0;
    // kNoPair is counted like any other, in the first cell, and left out at the end.
    uint32_t none = PairCode::kNoPair;
    count(&none, 1);
  }

  void count(uint32_t* __restrict pairs, Index count) {
    if (!direct_) numbering_.number(pairs, count);
    if (count < kFewPairs) {
      count_one_by_one(pairs, count);
    } else if (!(direct_ && distinct_ == 1 && count_narrowly(pairs, count))) {
      distinct_ =
          count_and_list(pairs, count, counts_.data(), seen_.data() + distinct_) - seen_.data();
    }
    if ((unsettled_ += count) >> 31) settle(1);
  }

  Cells finish() {
    settle(0);
    return {cells_.data() + 1, cells_.size() - 1, /*folded=*/true, /*counts=*/true};
  }

 private:
  // For so few, as in a small window, the other ways take longer to set up than they save.
  static constexpr Index kFewPairs = 128;

  void count_one_by_one(const uint32_t* pairs, Index count) {
    uint32_t* __restrict counts = counts_.data(), * __restrict seen = seen_.data();
    Index distinct = distinct_;
#pragma GCC unroll 4
    for (Index i = 0; i < count; ++i) {
      seen[distinct] = pairs[i];
      distinct += counts[pairs[i]]++ == 0;
    }
    distinct_ = distinct;
  }

  // If a matrix's first pairs span few levels, as those of a cell in a micrograph do, it is quicker
  // to count them in a small table of their own and then go through that. Returns whether it did.
  [[gnu::noinline]] bool count_narrowly(uint32_t* __restrict pairs, Index count) {
    constexpr Index kAreaPerPair = 8, kWidest = 128;
    const PairCode code = code_;
    uint32_t low = UINT32_MAX, high = 0;
    for (Index i = 0; i < count; ++i) {
      // kNoPair has the level 0 as its higher, and lands above the diagonal, which is passed over.
      const uint32_t a = code.high(pairs[i]), b = code.low(pairs[i]);
      low = min(low, min(a, b)), high = max(high, a);
    }
    const uint32_t side = high - low + 1;
    if (side > kWidest || side * side > kAreaPerPair * count) return false;

    narrow_.assign(side * side + kWidth, 0);
    uint32_t* __restrict table = narrow_.data();
    for (Index i = 0; i < count; ++i)
      pairs[i] = (code.high(pairs[i]) - low) * side + (code.low(pairs[i]) - low);
    count_codes(pairs, count, table);

    uint32_t* __restrict counts = counts_.data(), * __restrict seen = seen_.data() + distinct_;
    for (uint32_t a = 0; a < side; ++a) {
      for (uint32_t b = 0; b <= a; b += kWidth) {
        const uint32_t first = code(low + a, low + b);
        const Lanes found = lane_numbers() + b <= a ? load(table + a * side + b) : 0;
        store(counts + first, load(counts + first) + found);
        seen += store_chosen(seen, lane_numbers() + first, found != 0);
      }
    }
    distinct_ = seen - seen_.data();
    return true;
  }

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
  Buffer<uint32_t> counts_, seen_, narrow_;
  Buffer<Cell> cells_;
  Index distinct_ = 0, unsettled_ = 0;
};

}  // namespace
}  // namespace imkern::IMKERN_ISA
