// Checkpoints for work that comes in pieces of any size, from one pixel to a whole volume.
#pragma once

#include "core/support.hpp"
#include "imkern/context.hpp"

namespace imkern {
namespace {

class Pace {
 public:
  // A block of so many items stays in the first cache.
  static constexpr Index kBlock = 2048;

  explicit Pace(Context& context_) : context(context_) {}

  void spend(Index items) {
    if ((spent_ += items) < kItemsPerCheckpoint) return;
    spent_ = 0;
    context.checkpoint();
  }

  // Calls `body(begin, end)` for each block of 0..count-1.
  template <class Body>
  [[gnu::always_inline]] void for_each_block(Index count, const Body& body) {
    for (Index begin = 0; begin < count; begin += kBlock) {
      const Index end = min(begin + kBlock, count);
      body(begin, end);
      spend(end - begin);
    }
  }

  // Calls `body(i)` for each i in 0..count-1.
  template <class Body>
  [[gnu::always_inline]] void for_each(Index count, const Body& body) {
    for (Index begin = 0; begin < count; begin += kBlock) {
      const Index end = min(begin + kBlock, count);
      for (Index i = begin; i < end; ++i) body(i);
      spend(end - begin);
    }
  }

  Context& context;

 private:
  static constexpr Index kItemsPerCheckpoint = 1 << 18;

  Index spent_ = 0;
};

}  // namespace
}  // namespace imkern
