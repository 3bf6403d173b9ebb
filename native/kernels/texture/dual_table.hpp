// Counting two streams of pairs at once, for up to 256 grey levels.
//
// Every pair costs a store, and a processor commits two stores in a cycle only if they share a
// cache line. So the streams, here called sides, take turns in one table, which is laid out to make
// that likely. Both sides read the same first pixel, of level a, wherever they can, and the second
// pixel's level b is usually close to it. A cache line therefore holds both sides' 16-bit counters
// for one a and 16 consecutive b, and the lines are cut so that b = a is in the middle of one.
//
// The difference b - a + kBias, modulo 256, gives the line and the slot in it. For a = 100:
//
//     slot         0    1    2    3    4   ...   8   ...  15
//     line  0     92   93   94   95   96        100       107      most pairs fall here
//     line  1    108  109  110  111  112        116       123
//      ...
//     line 10    252  253  254  255    0          4        11      b wraps round
//      ...
//     line 15     76   77   78   79   80         84        91
//
// A pair's code is the number of its slot in the whole table. With the line on top, every level's
// line 0 lies in one stretch of 16 KiB, which stays in the first-level cache.
//
//     bit   15     12 11              4 3       0
//          |   line  |        a        |   slot  |
#pragma once

#include "core/parallel.hpp"
#include "kernels/texture/pair_vectors.hpp"

namespace imkern {
namespace {

// The layout that is drawn above.
struct DualCode {
  static constexpr int kLevels = 256, kLines = 16, kSlots = 16;
  static constexpr int kSlotBits = 4, kLineShift = 12;
  static constexpr int kBias = kSlots / 2;
  static constexpr Index kPossible = kLines * kLevels * kSlots;

  // T is uint16_t or a vector of them. The high byte of b is ignored: it is shifted off the top.
  template <class T>
  static T of_pair(T a, T b) {
    const T difference = b - a + kBias;
    const T line = difference >> kSlotBits;
    const T slot = difference & (kSlots - 1);
    return (line << kLineShift) | (a << kSlotBits) | slot;
  }

  static Index line_start(Index a, Index line) { return (line << kLineShift) | (a << kSlotBits); }

  // The b of a line's slot 0.
  static Index lowest_b(Index a, Index line) { return wrap(a - kBias + line * kSlots); }

  static Index a_of(Index code) { return wrap(code >> kSlotBits); }
  static Index b_of(Index code) {
    const Index line = code >> kLineShift, slot = code & (kSlots - 1);
    return wrap(lowest_b(a_of(code), line) + slot);
  }

  // Modulo kLevels, for negative numbers too.
  static Index wrap(Index level) { return level & (kLevels - 1); }
};

// One thread's counters, and the codes that wait to be counted.
class DualTable {
 public:
  static constexpr int kSides = 2;

  // Two streams of pairs over one box: two offsets, or the two halves of one.
  struct Job {
    Box box;
    Index offset_number[kSides];
    Index shift[kSides];  // from a pixel of the box to the side's first pixel
  };

  DualTable(const Texture& texture, Tasks& tasks, int64_t* out)
      : texture_(texture), tasks_(tasks), out_(out), counters_(kSides * DualCode::kPossible, 0) {}

  // Counts the pairs at pixels first..last-1 of the job's box.
  void count(const Job& job, Index first, Index last) {
    if (&job != job_) finish();
    job_ = &job;
    const Index offsets[kSides] = {Offset(texture_, job.offset_number[0]).flat,
                                   Offset(texture_, job.offset_number[1]).flat};
    for_each_run(texture_, job.box, first, last, [&](Index start, Index count) {
      for (int side = 0; side < kSides; ++side) {
        encode_run(side, start + job.shift[side], offsets[side], count);
      }
      waiting_ += round_up(count, kVectorBytes);
      while (waiting_ >= kBlock) count_block();
    });
  }

  // Adds the counts to the output, and clears them.
  void finish() {
    if (!job_) return;
    pad_to_block();
    count_block();
    const int levels = texture_.levels;
    const Tasks::Lock lock(tasks_);
    for (int a = 0; a < levels; ++a) move_row_to_output(a, levels);
    for (int side = 0; side < kSides; ++side) {
      for (int k = 0; k < kBlankCells; ++k) matrix(side)[k * levels + k] -= blanks_[side].counts[k];
      blanks_[side] = {};
    }
  }

 private:
  // A slot's two counters as one number, with side 0 in the low half.
  using Slot = uint32_t;
  static constexpr int kCounterBits = 16;
  static constexpr Index kCounterRange = 1 << kCounterBits;
  static constexpr Index kLineBytes = DualCode::kSlots * sizeof(Slot);

  // Blanks in one cell would wait for one another. The table is used for no fewer levels than this,
  // and as it is odd, the parts of a block that are counted in turn have different cells.
  static constexpr int kBlankCells = 17;

  // Codes are counted this many at a time.
  static constexpr Index kBlock = 2048;
  // One more cache line keeps the two sides' codes out of the same cache sets.
  static constexpr Index kCapacity = kBlock + kLongestRun + kLineBytes / sizeof(uint16_t);

  int64_t* matrix(int side) const {
    return out_ + job_->offset_number[side] * texture_.levels * texture_.levels;
  }

  // Writes a run's codes after those that wait: each vector's even pixels, then its odd ones.
  void encode_run(int side, Index start, Index offset, Index count) {
    const auto put = [codes = codes_[side] + waiting_](Words a, Words b) mutable {
      store(codes, DualCode::of_pair(a & 0xff, b));
      store(codes + kLanes<uint16_t>, DualCode::of_pair(a >> 8, b >> 8));
      codes += kVectorBytes;
    };
    for_each_vector(texture_, start, offset, count, blanks_[side], put);
  }

  void pad_to_block() {
    const Index padding = kBlock - waiting_;
    for (int side = 0; side < kSides; ++side) {
      fill(codes_[side] + waiting_, padding, DualCode::of_pair<uint16_t>(0, 0));
      blanks_[side].counts[0] += padding;
    }
    waiting_ = kBlock;
  }

  // Counts the last kBlock codes that wait on each side. Neighbours are often equal, and an
  // increment must wait for the last one of the same counter, so parts of the block take turns.
  void count_block() {
    constexpr Index kParts = 8, kPartLength = kBlock / kParts;
    waiting_ -= kBlock;
    uint16_t* counters = counters_.data();
    const uint16_t* block = codes_[0] + waiting_;
    for (const uint16_t* codes = block; codes < block + kPartLength; ++codes) {
      unroll<kParts, kSides>([&](auto part, auto side) {
        const Index code = codes[side * kCapacity + part * kPartLength];
        const bool wrapped = ++counters[kSides * code + side] == 0;
        if (__builtin_expect(wrapped, false)) carry(side, code);
      });
    }
  }

  // Gives the output what a counter lost by wrapping round to zero.
  [[gnu::noinline]] void carry(int side, Index code) {
    const Index a = DualCode::a_of(code), b = DualCode::b_of(code);
    const Tasks::Lock lock(tasks_);
    matrix(side)[a * texture_.levels + b] += kCounterRange;
  }

  // Puts the lines of one level in order of b, and adds them to that row of each side's matrix.
  void move_row_to_output(int a, int levels) {
    // The line in which b wraps round spills past the end of the row, and that part is moved to the
    // front. In the drawing it is the 12 slots for b = 0..11.
    Slot row[DualCode::kLevels + DualCode::kSlots];
    for (int line = 0; line < DualCode::kLines; ++line) {
      uint16_t* counters = &counters_[kSides * DualCode::line_start(a, line)];
      std::memcpy(row + DualCode::lowest_b(a, line), counters, kLineBytes);
      std::memset(counters, 0, kLineBytes);
    }
    const Index spilled = DualCode::lowest_b(a, 0) % DualCode::kSlots;
    for (Index b = 0; b < spilled; ++b) row[b] = row[DualCode::kLevels + b];

    int64_t* first = matrix(0) + a * levels;
    int64_t* second = matrix(1) + a * levels;
    for (int b = 0; b < levels; ++b) first[b] += row[b] & Slot(kCounterRange - 1);
    for (int b = 0; b < levels; ++b) second[b] += row[b] >> kCounterBits;
  }

  const Texture& texture_;
  Tasks& tasks_;
  int64_t* out_;
  const Job* job_ = nullptr;
  Buffer<uint16_t> counters_;  // by code, then by side
  Index waiting_ = 0;          // codes on each side
  Blanks<kBlankCells> blanks_[kSides];
  alignas(64) uint16_t codes_[kSides][kCapacity];
};

}  // namespace
}  // namespace imkern
