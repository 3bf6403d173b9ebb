// A priority queue of tiles, highest first, in which a waiting tile's priority may rise.
#pragma once

#include "core/support.hpp"

namespace imkern {
namespace {

template <class Priority>
class TileQueue {
 public:
  // Holds the tiles first..last-1, and ignores all others.
  TileQueue(Index first, Index last) : first_(first), places_(max<Index>(0, last - first), -1) {}

  bool empty() const { return heap_.size() == 0; }

  // Adds the tile, or gives it a priority no lower than it has.
  void raise(Index tile, Priority priority) {
    const Entry entry{priority, tile - first_};
    if (entry.tile < 0 || entry.tile >= places_.size()) return;
    Index place = places_[entry.tile];
    if (place < 0) {
      place = heap_.size();
      heap_.push(entry);
    }
    for (; place > 0 && heap_[(place - 1) / 2].priority < priority; place = (place - 1) / 2) {
      put(heap_[(place - 1) / 2], place);
    }
    put(entry, place);
  }

  Index top() const { return first_ + heap_[0].tile; }

  Index pop() {
    const Index taken = heap_[0].tile, size = heap_.size() - 1;
    const Entry entry = heap_[size];
    Index place = 0;
    for (Index child = 1; child < size; place = child, child = 2 * child + 1) {
      child += child + 1 < size && heap_[child + 1].priority > heap_[child].priority;
      if (heap_[child].priority <= entry.priority) break;
      put(heap_[child], place);
    }
    put(entry, place);
    heap_.resize(size);
    places_[taken] = -1;
    return first_ + taken;
  }

 private:
  struct Entry {
    Priority priority;
    Index tile;
  };

  void put(Entry entry, Index place) {
    heap_[place] = entry;
    places_[entry.tile] = place;
  }

  Index first_;
  Buffer<Index> places_;
  Buffer<Entry> heap_;
};

}  // namespace
}  // namespace imkern
