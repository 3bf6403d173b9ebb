// Turns the seed and the mask of a reconstruction into order keys, and checks them.
#pragma once

#include "kernels/common/order.hpp"
#include "kernels/morphology/blocks.hpp"
#include "kernels/morphology/errors.hpp"
#include "kernels/morphology/outlets.hpp"

namespace imkern {
namespace {

// Each thread has its own.
template <class Key>
class Encoder {
 public:
  // The keys of a block are followed by `slack` more, of any value.
  [[gnu::noinline]] Encoder(const Part& part, const Blocks& blocks, Index slack)
      : values(blocks.capacity + slack),
        limits(values.size()),
        blocks_(blocks),
        order_(part.out.dtype, part.method == Method::Erosion),
        outlets_(part.channel, part.seed.data ? View{} : part.footprint),
        seeds_(blocks, part.seed),
        masks_(blocks, part.mask),
        flags_(blocks, part.valid) {}

  [[gnu::noinline]] void encode(const Block& block) {
    const Key *seed = seeds_.read(block), *mask = masks_.read(block);
    const uint8_t* valid = flags_.read(block);
    seed ? encode_seed(seed, mask, valid, block.count()) : encode_outlets(mask, valid, block);
  }

  [[gnu::always_inline]] void fetch_ahead(const Block& block, Index from, Index count) const {
    seeds_.fetch_ahead(block, from, count);
    masks_.fetch_ahead(block, from, count);
  }

  const Buffer<Key> values, limits;  // of the last block

 private:
  // A missing pixel gets the lowest limit, so that nothing passes through it.
  void encode_seed(const Key* seed, const Key* mask, const uint8_t* valid, Index count) const {
    Key *const low = values.data(), *const high = limits.data();
    if (!encode(seed, valid, order_.lowest, count, low)) fail(kSeedHoldsNaN);
    if (!encode(mask, valid, order_.lowest, count, high)) fail(kMaskHoldsNaN);
    Key excess = 0;
    for (Index i = 0; i < count; ++i) excess |= Key(max(low[i], high[i]) - high[i]);
    if (excess) fail(kSeedBeyondMask);
  }

  // Seeds the image where the outside reaches in: at the outlets, and at the missing pixels, which
  // get the highest key.
  void encode_outlets(const Key* image, const uint8_t* __restrict valid, const Block& block) const {
    Key* __restrict low = values.data();
    Key* const high = limits.data();
    const Key lowest = order_.lowest, highest = order_.highest;
    const Index count = block.count();
    if (!encode(image, valid, highest, count, high)) fail(kImageHoldsNaN);
    if (valid) {
      for (Index i = 0; i < count; ++i) low[i] = valid[i] ? lowest : highest;
    } else {
      fill(low, count, lowest);
    }
    blocks_.for_each_row(block, [&](const Grid::Row& row, Index from) {
      const Outlets::Span inner = outlets_.inner_part(row.index, block.x, block.width);
      const Index end = from + inner.end;
      std::memcpy(low + from, high + from, inner.begin * sizeof(Key));
      std::memcpy(low + end, high + end, (block.width - inner.end) * sizeof(Key));
    });
  }

  // One copy of these loops is enough.
  [[gnu::noinline]] bool encode(const Key* given, const uint8_t* valid, Key missing, Index count,
                                Key* keys) const {
    return order_.encode(given, valid, missing, count, keys);
  }

  const Blocks& blocks_;
  const Order<Key> order_;
  const Outlets outlets_;
  BlockStream<Key> seeds_, masks_;
  BlockStream<uint8_t> flags_;
};

}  // namespace
}  // namespace imkern
