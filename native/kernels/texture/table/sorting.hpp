// A stable radix sort, which can be interrupted.
#pragma once

#include "kernels/texture/table/pace.hpp"

namespace imkern {
namespace {

// `key_of(item)` is a uint64. Only the bytes in which the keys differ cost a pass.
template <class Item, class KeyOf>
void sort_by_key(Pace& pace, Buffer<Item>& items, const KeyOf& key_of) {
  const Index count = items.size();
  uint64_t differing = 0;
  pace.for_each(count, [&](Index i) { differing |= key_of(items[i]) ^ key_of(items[0]); });
  if (!differing) return;

  Buffer<Item> spare(count);
  // A pass writes to 256 places at once, and would fault in all their pages between two
  // checkpoints.
  constexpr Index kItemsPerPage = 4096 / sizeof(Item);
  pace.for_each_block(count, [&](Index begin, Index end) {
    for (Index i = begin; i < end; i += kItemsPerPage) spare[i] = {};
  });
  Item *from = items.data(), *to = spare.data();
  for (int shift = __builtin_ctzll(differing); shift < 64; shift += 8) {
    if (uint8_t(differing >> shift) == 0) continue;
    const auto byte_of = [&](Index i) { return uint8_t(key_of(from[i]) >> shift); };
    Index starts[257] = {};
    pace.for_each(count, [&](Index i) { ++starts[byte_of(i) + 1]; });
    for (int byte = 1; byte < 256; ++byte) starts[byte] += starts[byte - 1];
    pace.for_each(count, [&](Index i) { to[starts[byte_of(i)]++] = from[i]; });
    swap(from, to);
  }
  if (from != items.data()) pace.for_each(count, [&](Index i) { items[i] = from[i]; });
}

}  // namespace
}  // namespace imkern
