// Sparse counting, at a cost that follows the keys present and not the keys possible.
#pragma once

#include "core/support.hpp"

namespace imkern {
namespace {

// Numbers keys 1, 2, ... in the order that they are first seen.
class Numbering {
 public:
  // Forgets all keys, and makes room for `expected` more, each below `possible`.
  void reset(Index possible, Index expected) {
    for (uint32_t number = 1; number <= count_; ++number) numbers_[slots_[number]] = 0;
    count_ = 0;
    hashed_ = possible > kMostDirect;
    const Index distinct = min(possible, expected);
    for (bits_ = 4; bits_ < 32 && Index(1) << bits_ < 2 * distinct;) ++bits_;
    const Index slots = hashed_ ? Index(1) << bits_ : possible;
    if (slots > numbers_.size()) numbers_.assign(slots, 0);
    slots_.reset(distinct + 2);
    keys_.reset(hashed_ ? distinct + 2 : 0);
  }

  // Replaces each key with its number.
  void number(uint32_t* __restrict keys, Index count) {
    uint32_t* __restrict numbers = numbers_.data(), * __restrict slots = slots_.data();
    uint32_t next = count_ + 1;
    const auto take = [&](uint32_t slot) {
      const uint32_t known = numbers[slot], fresh = known == 0;
      const uint32_t number = numbers[slot] = known | (next & (0 - fresh));
      slots[next] = slot;
      next += fresh;
      return number;
    };
    if (hashed_) {
      const uint32_t last = uint32_t((Index(1) << bits_) - 1);
      for (Index i = 0; i < count; ++i) {
        uint32_t slot = uint32_t(keys[i] * 0x9e3779b97f4a7c15 >> (64 - bits_));
        while (numbers[slot] && keys_[numbers[slot]] != keys[i]) slot = (slot + 1) & last;
        keys_[next] = keys[i];
        keys[i] = take(slot);
      }
    } else {
      for (Index i = 0; i < count; ++i) keys[i] = take(keys[i]);
    }
    count_ = next - 1;
  }

  Index count() const { return count_; }
  uint32_t key(Index number) const { return hashed_ ? keys_[number] : slots_[number]; }

 private:
  static constexpr Index kMostDirect = 1 << 18;

  bool hashed_ = false;
  int bits_ = 0;
  uint32_t count_ = 0;
  Buffer<uint32_t> numbers_;       // by slot, which is the key itself unless hashed
  Buffer<uint32_t> slots_, keys_;  // by number
};

// Positive amounts summed by a small key, and listed in the order that the keys were first seen.
class Tally {
 public:
  explicit Tally(Index possible) : amounts_(possible, 0), keys_(possible + 1) {}

  // Starts again with what `source(add)` passes to `add(key, amount)`.
  template <class Source>
  void collect(const Source& source) {
    double* __restrict amounts = amounts_.data();
    int32_t* __restrict keys = keys_.data();
    for (Index i = 0; i < count_; ++i) amounts[keys[i]] = 0;
    Index count = 0;
    source([&](int32_t key, double amount) {
      if (amounts[key] == 0) keys[count++] = key;
      amounts[key] += amount;
    });
    count_ = count;
  }

  // The sum of `term(key, amount)`.
  template <class Term>
  double sum(const Term& term) const {
    double total = 0;
    for (Index i = 0; i < count_; ++i) total += term(double(keys_[i]), amounts_[keys_[i]]);
    return total;
  }

  Index count() const { return count_; }
  int32_t key(Index i) const { return keys_[i]; }
  double amount(int32_t key) const { return amounts_[key]; }

 private:
  Buffer<double> amounts_;
  Buffer<int32_t> keys_;
  Index count_ = 0;
};

}  // namespace
}  // namespace imkern
