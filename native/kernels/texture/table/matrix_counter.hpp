// Counts pairs of numbers (i, j) into the cells of a matrix, at a cost that follows the pairs and
// not the matrix's area. The cells' order depends on the pairs and their order alone.
//
// A matrix of modest area is counted in a table. If there are pairs enough to fill it, its cells
// are then found by going through it; otherwise each is noted when it is first met. The cells of a
// larger matrix are found by hashing.
#pragma once

#include "kernels/texture/cells.hpp"
#include "kernels/texture/table/lanes.hpp"

namespace imkern::IMKERN_ISA {
namespace {

// Amounts summed by (i, j), in a hash table that grows.
class CellSums {
 public:
  explicit CellSums(Pace& pace) : pace_(pace) {}

  void clear() { cells.reset(0), slots_.reset(0); }

  // Cells may be appended to `cells` directly, until the first call of this.
  void add(int32_t i, int32_t j, double amount) {
    if (2 * cells.size() >= slots_.size()) grow();
    Index& slot = slot_of(i, j);
    if (slot == kEmpty) slot = cells.size(), cells.push({i, j, 0});
    cells[slot].amount += amount;
  }

  Buffer<Cell> cells;

 private:
  static constexpr Index kEmpty = -1;

  Index& slot_of(int32_t i, int32_t j) const {
    constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
    Index at = (uint64_t(j) << 16 | i) * kGoldenRatio >> (64 - bits_);
    while (slots_[at] != kEmpty && (cells[slots_[at]].i != i || cells[slots_[at]].j != j)) {
      at = (at + 1) & (slots_.size() - 1);
    }
    return slots_[at];
  }

  [[gnu::noinline]] void grow() {
    for (bits_ = 8; Index(1) << bits_ < 4 * cells.size();) ++bits_;
    slots_.reset(Index(1) << bits_);
    pace_.for_each(slots_.size(), [&](Index at) { slots_[at] = kEmpty; });
    pace_.for_each(cells.size(), [&](Index c) { slot_of(cells[c].i, cells[c].j) = c; });
  }

  Pace& pace_;
  Buffer<Index> slots_;  // each the number of a cell
  int bits_ = 0;
};

class MatrixCounter {
 public:
  explicit MatrixCounter(Pace& pace) : pace_(pace), sums_(pace) {}

  // Begins a matrix of up to 65536 rows, for at most so many pairs.
  void start(Index rows, Index columns, Index pairs) {
    row_bits_ = 32 - __builtin_clz(uint32_t(max<Index>(rows - 1, 1)));
    area_ = columns << row_bits_;
    method_ = area_ > clamp(pairs, kSmallTable, kLargestTable) ? Method::hashed
              : area_ <= kCellsPerPair * pairs                 ? Method::filled
                                                               : Method::noted;
    copies_ = area_ <= kLargestCopied && kCopies * stride() <= pairs ? kCopies : 1;
    const Index room = method_ == Method::hashed ? 0 : copies_ * stride();
    if (table_.size() < room) table_.assign(max(room, 2 * table_.size()), 0);
    if (method_ == Method::noted) met_.reset(min(area_, pairs) + kWidth);
    met_count_ = waiting_ = 0;
    weight_ = 1, are_counts_ = true;
    sums_.clear();
  }

  // The pairs that follow count for so much each.
  void weigh(double weight) {
    if (weight == weight_) return;
    empty_table();
    weight_ = weight, are_counts_ = false;
  }

  // Makes the codes of pairs. If the matrix is too large for a table, j must be below 65536.
  struct Coder {
    Lanes operator()(Lanes i, Lanes j) const { return (j << row_bits | i) + copy; }

    uint32_t row_bits;
    Lanes copy;  // where each lane's copy of the table starts
  };
  Coder coder() const {
    return {uint32_t(row_bits_), (lane_numbers() & uint32_t(copies_ - 1)) * uint32_t(stride())};
  }

  [[gnu::noinline]] void count(const uint32_t* codes, Index pairs) {
    if (waiting_ + pairs > UINT32_MAX) empty_table();
    waiting_ += pairs;
    pace_.for_each_block(pairs, [&](Index begin, Index end) {
      if (method_ == Method::filled) return count_codes(codes + begin, end - begin, table_.data());
      if (method_ == Method::noted) return note_cells(codes + begin, end - begin);
      for (Index p = begin; p < end; ++p)
        sums_.add(codes[p] & ((1 << row_bits_) - 1), codes[p] >> row_bits_, weight_);
    });
  }

  // For any pairs. Both lists have room for a vector that hangs over.
  [[gnu::noinline]] void count(const uint32_t* i, const uint32_t* j, Index pairs) {
    if (method_ == Method::hashed)
      return pace_.for_each(pairs, [&](Index p) { sums_.add(i[p], j[p], weight_); });
    const Coder code = coder();
    alignas(64) uint32_t codes[Pace::kBlock];
    for (Index done = 0; done < pairs; done += Pace::kBlock) {
      const Index block = min(Pace::kBlock, pairs - done);
      for (Index p = 0; p < block; p += kWidth)
        store(codes + p, code(load(i + done + p), load(j + done + p)));
      count(codes, block);
    }
  }

  // If `folded`, the matrix is what was counted plus its transpose.
  Cells finish(bool folded) {
    empty_table();
    return {sums_.cells.data(), sums_.cells.size(), folded, are_counts_};
  }

 private:
  enum class Method { filled, noted, hashed };

  // A table of the first area stays in the second cache. A larger one needs as many pairs.
  static constexpr Index kSmallTable = 1 << 18, kLargestTable = 1 << 24;
  // Going through so many cells of a table costs about as much as noting one pair.
  static constexpr Index kCellsPerPair = 4;

  // Neighbours are often equal, and would wait for one counter. So they take turns among copies of
  // a small table, which start in different sets of the cache.
  static constexpr Index kCopies = 4, kLargestCopied = 1 << 14, kBetweenCopies = 24;

  Index stride() const { return area_ + kBetweenCopies; }

  void note_cells(const uint32_t* codes, Index count) {
    met_count_ =
        count_and_list(codes, count, table_.data(), met_.data() + met_count_) - met_.data();
  }

  // Notes the cells of a filled table.
  void go_through_table() {
    met_.reset(area_ + kWidth);
    uint32_t* __restrict table = table_.data(), * __restrict met = met_.data();
    for (Index copy = 1, area = area_; copy < copies_; ++copy) {
      uint32_t* counts = table + copy * stride();
      for (Index code = 0; code < area; ++code) table[code] += counts[code], counts[code] = 0;
    }
    Index met_count = 0;
    // What follows the table is all zeros.
    for (uint32_t code = 0, area = area_; code < area; code += kWidth) {
      met_count += store_chosen(met + met_count, lane_numbers() + code, load(table + code) != 0);
    }
    met_count_ = met_count;
  }

  // Moves the table's counts to the cells, and leaves it all zeros.
  [[gnu::noinline]] void empty_table() {
    if (method_ == Method::hashed || waiting_ == 0) return;
    if (method_ == Method::filled) go_through_table();
    uint32_t* __restrict table = table_.data();
    const auto take = [=, met = met_.data(), bits = row_bits_, weight = weight_](Index c) {
      const uint32_t code = met[c], count = table[code];
      table[code] = 0;
      return Cell{int32_t(code & ((1 << bits) - 1)), int32_t(code >> bits), count * weight};
    };
    if (sums_.cells.size() == 0) {
      sums_.cells.reset(met_count_);
      Cell* __restrict cells = sums_.cells.data();
      for (Index c = 0, count = met_count_; c < count; ++c) cells[c] = take(c);
    } else {
      pace_.for_each(met_count_, [&](Index c) {
        const auto [i, j, amount] = take(c);
        sums_.add(i, j, amount);
      });
    }
    met_count_ = waiting_ = 0;
  }

  Pace& pace_;
  Method method_ = Method::hashed;
  int row_bits_ = 0;  // a pair's code, which is its place in the table, is j << row_bits_ | i
  Index area_ = 0, copies_ = 1;
  Buffer<uint32_t> table_, met_;
  Index met_count_ = 0;
  Index waiting_ = 0;  // the pairs in the table
  double weight_ = 1;
  bool are_counts_ = true;
  CellSums sums_;
};

}  // namespace
}  // namespace imkern::IMKERN_ISA
