// Reading and writing the images of a reconstruction in blocks that stay in the cache.
//
// A block is a few whole rows of one channel, or a piece of one long row. The same block of every
// channel comes in turn, so interleaved channels are fetched once and dealt out in vectors.
#pragma once

#include "core/strided.hpp"
#include "kernels/morphology/dealing.hpp"
#include "kernels/morphology/grid.hpp"
#include "kernels/morphology/parts.hpp"

namespace imkern {
namespace {

struct Block {
  Index channel, row, rows, x, width;

  Index count() const { return rows * width; }
};

class Blocks {
 public:
  Blocks(const Part& part, const Grid& grid)
      : channels(part.channels), pixels(grid.rows * grid.width), part_(part), grid_(grid) {
    const Index wanted = kBlockBytes / itemsize(part.out.dtype) / ceil_div(channels, 4);
    capacity = round_up(clamp<Index>(wanted, 1, pixels), kWidestTile);
    outgrows_cache = channels * pixels * itemsize(part.out.dtype) > kCachedBytes;
    rows_ = {grid.rows, max<Index>(1, capacity / grid.width)};
    pieces_ = {grid.width, capacity};
  }

  // Each thread calls `worker(blocks)`, and `blocks(body)` calls `body(block)` for its share.
  template <class Worker>
  void for_each(double byte_cost, const Worker& worker) const {
    const Chunks chunks{rows_.count() * pieces_.count(), kBlocksPerTask};
    const double cost = part_.cost(byte_cost * channels * pixels * itemsize(part_.out.dtype));
    parallel_region(part_.context, chunks.count(), cost, [&](Tasks& tasks) {
      worker([&](const auto& body) {
        for (Index chunk; tasks.next(chunk);) {
          for (Index i = chunks.begin(chunk); i < chunks.end(chunk); ++i) {
            const Index down = i / pieces_.count(), along = i % pieces_.count();
            for (Index channel = 0; channel < channels; ++channel) {
              body(Block{channel, rows_.begin(down), rows_.size(down), pieces_.begin(along),
                         pieces_.size(along)});
            }
          }
        }
      });
    });
  }

  // Calls `body(row, index of its first value in the block)`.
  template <class Body>
  void for_each_row(const Block& block, const Body& body) const {
    Index from = 0;
    grid_.for_each_row(block.row, block.rows, [&](const Grid::Row& row) {
      body(row, from);
      from += block.width;
    });
  }

  // The index of the block's first pixel in its channel.
  Index start(const Block& block) const { return block.row * grid_.width + block.x; }

  const Index channels, pixels;  // the pixels are those of one channel
  Index capacity;
  bool outgrows_cache;  // and so gains from fetching ahead

 private:
  // Long rows are cut between tiles.
  static constexpr Index kBlockBytes = 8192, kWidestTile = 128, kBlocksPerTask = 16;
  static constexpr Index kCachedBytes = 1 << 20;

  const Part& part_;
  const Grid& grid_;
  Chunks rows_, pieces_;
};

// One image, whose elements are as wide as T. Each thread has its own.
template <class T>
class BlockStream {
 public:
  [[gnu::noinline]] BlockStream(const Blocks& blocks, const View& view)
      : blocks_(blocks),
        present_(view.data),
        hands_(blocks.channels > 1 && first_axis_is_innermost(view) ? blocks.channels : 1),
        image_(in_reading_order(view)),
        dealer_(hands_ > 1 ? hands_ : 0, pitch()),
        mixed_(hands_ > 1 ? hands_ * blocks.capacity : 0),
        dealt_(hands_ > 1 || (present_ && !contiguous_) ? hands_ * pitch() : 0) {
    if (present_ && is_constant_) fill(dealt_.data(), dealt_.size(), *static_cast<T*>(view.data));
  }

  // The result is valid until the next read. An absent view reads as null.
  [[gnu::noinline]] const T* read(const Block& block) {
    if (!present_) return nullptr;
    if (hands_ == 1) return fetch(flat(block), block.count(), dealt_);
    if (block.channel == 0) {
      const T* mixed = fetch(blocks_.start(block) * hands_, block.count() * hands_, mixed_);
      dealer_.deal(mixed, block.count(), dealt_.data());
    }
    return &dealt_[block.channel * pitch()];
  }

  // Calls `produce(values)`, which gives the block's values.
  template <class Produce>
  void write(const Block& block, const Produce& produce) {
    if (hands_ == 1) return put(flat(block), block.count(), dealt_, produce);
    produce(&dealt_[block.channel * pitch()]);
    if (block.channel < hands_ - 1) return;
    put(blocks_.start(block) * hands_, block.count() * hands_, mixed_,
        [&](T* mixed) { dealer_.collect(dealt_.data(), block.count(), mixed); });
  }

  // Starts to fetch this much of the block that follows, so that memory is busy meanwhile.
  [[gnu::always_inline]] void fetch_ahead(const Block& block, Index from, Index count) const {
    if (!contiguous_) return;
    const Index next = hands_ == 1 ? flat(block) + block.count()
                                   : (blocks_.start(block) + block.count()) * hands_ +
                                         block.channel * block.count();
    prefetch(contiguous_, (next + from) * sizeof(T), count * sizeof(T));
  }

 private:
  static constexpr Index kLongRun = 16;

  // Puts interleaved channels last, and notes how the elements then lie in memory.
  Strided in_reading_order(const View& view) {
    Index shape[kMaxDims], strides[kMaxDims], elements = 1;
    for (int axis = view.ndim - 1; axis >= 0; elements *= shape[axis--]) {
      const int own = hands_ > 1 ? (axis + 1) % view.ndim : axis;
      shape[axis] = view.shape[own];
      strides[axis] = view.strides[own];
      if (run_ == elements && (shape[axis] == 1 || strides[axis] == elements * Index{sizeof(T)})) {
        run_ *= shape[axis];
      }
      is_constant_ &= shape[axis] == 1 || strides[axis] == 0;
    }
    if (run_ == elements) contiguous_ = static_cast<T*>(view.data);
    return Strided({view.data, view.dtype, view.ndim, shape, strides});
  }

  // Hands that were a power of two apart would fall in the same cache sets.
  Index pitch() const { return blocks_.capacity + 64 / sizeof(T); }

  Index flat(const Block& block) const {
    return block.channel * blocks_.pixels + blocks_.start(block);
  }

  const T* fetch(Index start, Index count, Buffer<T>& buffer) const {
    if (contiguous_) return contiguous_ + start;
    if (is_constant_) return buffer.data();
    if (run_ < kLongRun || start % run_ + count <= run_) {
      return static_cast<const T*>(image_.read(start, count, buffer.data()));
    }
    // Such as the planes of a mask that the channels share, which Strided would read by columns.
    for (Index done = 0, length; done < count; done += length) {
      length = min(count - done, run_ - (start + done) % run_);
      std::memcpy(&buffer[done], image_.read(start + done, length, nullptr), length * sizeof(T));
    }
    return buffer.data();
  }

  template <class Produce>
  void put(Index start, Index count, Buffer<T>& buffer, const Produce& produce) const {
    produce(contiguous_ ? contiguous_ + start : buffer.data());
    if (!contiguous_) image_.write(start, count, buffer.data());
  }

  const Blocks& blocks_;
  bool present_;
  Index hands_;
  Index run_ = 1;  // how many elements are adjacent at a time
  bool is_constant_ = true;
  T* contiguous_ = nullptr;
  Strided image_;
  Dealer<T> dealer_;
  Buffer<T> mixed_, dealt_;
};

// Puts back the original values where `valid` is zero.
template <class T>
[[gnu::noinline]] void restore_missing(const uint8_t* __restrict valid,
                                       const T* __restrict originals, Index count,
                                       T* __restrict results) {
  for (Index i = 0; i < count; ++i) {
    const T result = results[i], original = originals[i];
    results[i] = valid[i] ? result : original;
  }
}

}  // namespace
}  // namespace imkern
