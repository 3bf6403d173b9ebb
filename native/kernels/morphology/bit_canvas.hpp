// The working copy of a binary reconstruction: a bit a pixel, and one word for a line of a tile.
//
// An image is binary if it holds only zero and one value above zero, such as True, 1 or 255. That
// is found out while it is read, and any other image is given up at its first block that shows it.
// The bits are inverted for erosion, so it is always the ones that spread.
#pragma once

#include "kernels/common/order.hpp"
#include "kernels/morphology/bit_tile.hpp"
#include "kernels/morphology/blocks.hpp"
#include "kernels/morphology/errors.hpp"
#include "kernels/morphology/outlets.hpp"
#include "kernels/morphology/words.hpp"

namespace imkern {
namespace {

class BitCanvas {
 public:
  using Offer = uint8_t;  // all offers are alike
  static constexpr Index kTileWidth = kWordBits;
  static constexpr double kMoveCost = 0.5;  // nanoseconds for each line of a tile
  static constexpr bool kIsBinary = true;

  // Without moves, filling holes would leave the dtype's highest value, which is a third one.
  static bool serves(const Grid& grid) { return grid.usual && grid.moves.size() > 0; }

  BitCanvas(const Part& part, const Grid& layout)
      : grid(layout),
        columns(ceil_div(grid.width, kWordBits)),
        part_(part),
        blocks_(part, grid),
        inversion_(part.method == Method::Erosion ? ~Word{} : 0),
        stride_(columns + 1),
        margin_(grid.line_reach * stride_ + 1),
        channel_stride_(grid.lines * stride_ + margin_),
        layer_(margin_ + part.channels * channel_stride_),
        storage_((part.valid.data ? 3 : 2) * layer_) {}

  // Returns whether the images are binary. Key is as wide as their dtype.
  template <class Key>
  bool import() {
    const Outlets outlets(part_.channel, part_.footprint);
    blocks_.for_each(kCopyCost, [&](const auto& blocks) {
      BinaryStream<Key> seeds(*this, part_.seed), masks(*this, part_.mask);
      BinaryStream<Key> originals(*this, part_.valid.data ? part_.kept : View{});
      BlockStream<uint8_t> flags(blocks_, part_.valid);
      blocks([&](const Block& block) {
        if (is_set(given_up_)) return;
        const uint8_t* valid = flags.read(block);
        const uint8_t *seed = seeds.read(block, valid), *mask = masks.read(block, valid);
        if (is_set(given_up_)) return;
        const uint8_t* kept = is_set(gaps_are_odd_) ? nullptr : originals.read_with_gaps(block);
        blocks_.for_each_row(block, [&](const Grid::Row& row, Index from) {
          import_row(block, row, from, {seed, mask, valid, kept});
          if (!seed) seed_outlets(block, row, outlets.inner_part(row.index, block.x, block.width));
        });
      });
    });
    const Order<Key> order(part_.out.dtype);
    const Key one = order.key(Key(one_));
    if (given_up_ || (one_ && (one <= order.key(0) || one > order.highest))) return false;
    if (seed_is_beyond_) fail(kSeedBeyondMask);
    for (Index channel = 0; channel <= part_.channels; ++channel) {
      fill<Word>(&storage_[channel * channel_stride_], margin_, 0);
    }
    return true;
  }

  template <class Key>
  void export_values() const {
    const Key one = part_.out.dtype == DType::Bool ? 1 : Key(one_);
    blocks_.for_each(kCopyCost, [&](const auto& blocks) {
      BlockStream<Key> out(blocks_, part_.out), kept(blocks_, gaps_are_odd_ ? part_.kept : View{});
      BlockStream<uint8_t> flags(blocks_, gaps_are_odd_ ? part_.valid : View{});
      const Buffer<uint8_t> narrow(sizeof(Key) > 1 ? blocks_.capacity : 0);
      blocks([&](const Block& block) {
        const uint8_t* __restrict valid = flags.read(block);
        const Key* __restrict originals = kept.read(block);
        const Index count = block.count();
        out.write(block, [&](Key* __restrict results) {
          if constexpr (sizeof(Key) == 1) {
            export_block(block, one, results);
          } else {
            export_block(block, 1, narrow.data());
            const uint8_t* __restrict ones = narrow.data();
            const Key value = one;
            for (Index i = 0; i < count; ++i) results[i] = ones[i] ? value : Key{};
          }
          if (valid) restore_missing(valid, originals, count, results);
        });
      });
    });
  }

  BitTile tile(Index channel, Index top, Index column) const {
    Word* const corner = values(channel, top, column);
    return {grid, corner, corner + layer_, stride_, min(kTileLines, grid.lines - top)};
  }

  const Grid& grid;
  const Index columns;  // of tiles

 private:
  static constexpr double kCopyCost = 0.04;  // nanoseconds a byte

  // Reads blocks as bytes that are zero where the image is, and checks that it is binary.
  template <class Key>
  class BinaryStream {
   public:
    BinaryStream(BitCanvas& canvas, const View& view)
        : canvas_(canvas),
          stream_(canvas.blocks_, view),
          is_bool_(view.dtype == DType::Bool),
          narrow_(sizeof(Key) > 1 && view.data ? canvas.blocks_.capacity : 0) {}

    // Checks the pixels that aren't missing.
    const uint8_t* read(const Block& block, const uint8_t* valid) {
      const Key* values = stream_.read(block);
      if (!values) return nullptr;
      Key one = 0;
      if (!is_bool_ && !(is_binary(values, valid, block.count(), one) && canvas_.agree_on(one))) {
        set(canvas_.given_up_);
      }
      return narrowed(values, block.count());
    }

    // Checks the missing pixels, after the others.
    const uint8_t* read_with_gaps(const Block& block) {
      const Key* values = stream_.read(block);
      if (!values) return nullptr;
      Key one = 0;
      if (!is_bool_ && !(is_binary(values, nullptr, block.count(), one) && canvas_.knows(one))) {
        set(canvas_.gaps_are_odd_);
      }
      return narrowed(values, block.count());
    }

   private:
    // Whether the values are all zero or `one`. Zero wraps round when 1 is taken from it, so it is
    // neither the greatest nor the least.
    [[gnu::noinline]] static bool is_binary(const Key* values, const uint8_t* valid, Index count,
                                            Key& one) {
      Key greatest = 0, least_less_1 = Key(~Key{});
      const auto include = [&](Key value) {
        greatest = max(greatest, value);
        least_less_1 = min(least_less_1, Key(value - 1));
      };
      if (valid) {
        for (Index i = 0; i < count; ++i) include(values[i] & (valid[i] ? Key(~Key{}) : 0));
      } else {
        for (Index i = 0; i < count; ++i) include(values[i]);
      }
      one = greatest;
      return least_less_1 == Key(greatest - 1);
    }

    [[gnu::noinline]] const uint8_t* narrowed(const Key* __restrict values, Index count) const {
      if constexpr (sizeof(Key) == 1) {
        return values;
      } else {
        uint8_t* __restrict narrow = narrow_.data();
        for (Index i = 0; i < count; ++i) narrow[i] = values[i] != 0;
        return narrow;
      }
    }

    BitCanvas& canvas_;
    BlockStream<Key> stream_;
    bool is_bool_;
    Buffer<uint8_t> narrow_;
  };

  // Any thread may call these four. The first value that one of them finds is the image's.
  static void set(bool& flag) { __atomic_store_n(&flag, true, __ATOMIC_RELAXED); }
  static bool is_set(const bool& flag) { return __atomic_load_n(&flag, __ATOMIC_RELAXED); }
  bool knows(uint64_t value) const {
    return value == 0 || value == __atomic_load_n(&one_, __ATOMIC_RELAXED);
  }
  bool agree_on(uint64_t value) {
    if (knows(value)) return true;
    uint64_t unknown = 0;
    __atomic_compare_exchange_n(&one_, &unknown, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    return knows(value);
  }

  // The limits lie one layer after the values. If there are gaps, a third layer has the bits to
  // flip for the missing pixels to come out as they were.
  Word* values(Index channel, Index line, Index column) const {
    return &storage_[margin_ + channel * channel_stride_ + line * stride_ + column];
  }

  // A block of each input. Any but the mask may be null.
  struct Bytes {
    const uint8_t *seed, *mask, *valid, *kept;
  };

  // Nothing passes through a missing pixel; but with no seed it is one, as the outside is.
  [[gnu::noinline]] void import_row(const Block& block, const Grid::Row& row, Index from,
                                    Bytes bytes) {
    Word* const low = values(block.channel, row.line, block.x / kWordBits);
    const Index layer = layer_;
    const Word inversion = inversion_;
    Word beyond = 0;
    for_each_word(block, from, [&](Index i, Word inside, const auto& nonzero_in) {
      const Word present = bytes.valid ? nonzero_in(bytes.valid) & inside : inside;
      const Word missing = inside & ~present;
      const Word limit = (nonzero_in(bytes.mask) ^ inversion) & present;
      const Word start = bytes.seed ? (nonzero_in(bytes.seed) ^ inversion) & present : missing;
      beyond |= start & present & ~limit;
      low[i] = start;
      low[i + layer] = limit | start;
      if (bytes.kept) low[i + 2 * layer] = (nonzero_in(bytes.kept) ^ inversion ^ start) & missing;
    });
    if (beyond) set(seed_is_beyond_);
    if (block.x + block.width < grid.width) return;
    Word* const padding = values(block.channel, row.line, columns);
    *padding = 0;
    fill<Word>(padding + 1, row.empty_lines_after * stride_, 0);
    fill<Word>(padding + 1 + layer_, row.empty_lines_after * stride_, 0);
  }

  // Calls `body(i, bits inside the image, nonzero_in)` for each word of the row that starts at
  // `from` in the block, where `nonzero_in(bytes of the block)` gives its bits.
  template <class Body>
  [[gnu::always_inline]] static void for_each_word(const Block& block, Index from,
                                                   const Body& body) {
    const Index whole = block.width / kWordBits, rest = block.width % kWordBits;
    for (Index i = 0; i < whole; ++i, from += kWordBits) {
      body(i, ~Word{}, [from](const uint8_t* bytes) { return nonzero_bits(bytes + from); });
    }
    if (rest == 0) return;
    body(whole, bits_below(rest),
         [&](const uint8_t* bytes) { return nonzero_bits(bytes + from, block.count() - from); });
  }

  void seed_outlets(const Block& block, const Grid::Row& row, Outlets::Span inner) {
    Word* const low = values(block.channel, row.line, block.x / kWordBits);
    for (Index x = 0; x < inner.begin; x += kWordBits) {
      low[x / kWordBits] |= low[x / kWordBits + layer_] & bits_below(inner.begin - x);
    }
    for (Index i = inner.end / kWordBits; i * kWordBits < block.width; ++i) {
      low[i] |= low[i + layer_] & ~bits_below(inner.end - i * kWordBits);
    }
  }

  // The last word of a row may run on into the next row, which is written after it.
  [[gnu::noinline]] void export_block(const Block& block, uint8_t one, uint8_t* bytes) const {
    const Index count = block.count(), width = block.width;
    const Index to_flips = part_.valid.data && !gaps_are_odd_ ? 2 * layer_ : 0;
    const Word inversion = inversion_;
    blocks_.for_each_row(block, [&](const Grid::Row& row, Index from) {
      const Word* word = values(block.channel, row.line, block.x / kWordBits);
      for (Index at = from; at < from + width; at += kWordBits, ++word) {
        store_bits(*word ^ inversion ^ (to_flips ? word[to_flips] : 0), one, bytes + at,
                   count - at);
      }
    });
  }

  const Part& part_;
  const Blocks blocks_;
  const Word inversion_;
  // In words. An empty one follows each line, and a margin comes before and after each channel.
  const Index stride_, margin_, channel_stride_, layer_;
  Buffer<Word> storage_;
  uint64_t one_ = 0;  // the bits of the value that isn't zero, once seen
  bool given_up_ = false, seed_is_beyond_ = false;
  bool gaps_are_odd_ = false;  // a missing pixel may hold a third value, which must be copied
};

}  // namespace
}  // namespace imkern
