// Sparse counting, at a cost that follows the keys present and not the keys possible.
#pragma once

#include "core/support.hpp"

namespace imkern {
namespace {

// Numbers keys 1, 2, ... in the order that they are first seen.
class Numbering {
 public:
  // Up to this many possible keys each has a slot of its own. More are hashed.
  static constexpr Index kMostDirect = 1 << 18;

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
  bool hashed_ = false;
  int bits_ = 0;
  uint32_t count_ = 0;
  Buffer<uint32_t> numbers_;       // by slot, which is the key itself unless hashed
  Buffer<uint32_t> slots_, keys_;  // by number
};

// Positive amounts summed by a small key.
class Tally {
 public:
  explicit Tally(Index possible) : possible_(possible) {}

  // Makes room for more keys.
  void widen(Index possible) { possible_ = possible, storage_.reset(0); }

  // Where to add the amounts, by key. It is all zeros.
  double* open() {
    if (storage_.size() == 0) {
      const Index room = round_up(possible_, kLanes) + kLanes;
      storage_.reset(3 * room);
      bins_ = storage_.data(), keys_ = bins_ + room, amounts_ = keys_ + room;
      fill(bins_, possible_, 0.0);
    }
    count_ = 0;
    return bins_;
  }

  // Lists the amounts. `for_each_key(body)` calls `body` with every key in use, in ascending order,
  // and may add others.
  template <class ForEachKey>
  void close(const ForEachKey& for_each_key) {
    double* __restrict bins = bins_, * __restrict keys = keys_, * __restrict amounts = amounts_;
    Index count = 0;
    for_each_key([&](int32_t key) {
      keys[count] = key, amounts[count] = bins[key];
      count += bins[key] > 0;
      bins[key] = 0;
    });
    count_ = count;
    fill(keys + count, kLanes, keys[0]);
    fill(amounts + count, kLanes, 0.0);
    total = sum([](double, double amount) { return amount; });
    mean =
        count == 1 ? keys[0] : sum([](double key, double amount) { return key * amount; }) / total;
    origin_ = 0, beyond_origin_ = mean;
  }

  // Measures the mean from the nearest key. A variance then holds even if all other keys have a
  // share that is far below the mean's rounding error.
  void refine_mean() {
    origin_ = __builtin_round(mean);
    const auto moment = [this](double key, double amount) { return (key - origin_) * amount; };
    beyond_origin_ = sum(moment) / total;
  }

  double from_mean(double key) const { return key - origin_ - beyond_origin_; }

  // The sum of `term(key, amount)`, which is 0 for an amount of 0. The order of the additions is
  // the same at any vector width.
  template <class Term>
  double sum(const Term& term) const {
    const double *keys = keys_, *amounts = amounts_;
    double s[kLanes] = {};
    for (Index i = 0; i < count_; i += kLanes) {
#pragma GCC unroll 1
      for (Index lane = 0; lane < kLanes; ++lane)
        s[lane] += term(keys[i + lane], amounts[i + lane]);
    }
    return ((s[0] + s[4]) + (s[2] + s[6])) + ((s[1] + s[5]) + (s[3] + s[7]));
  }

  Index count() const { return count_; }
  double amount(Index i) const { return amounts_[i]; }

  double total = 0, mean = 0;  // the mean is exact if there is one key

 private:
  static constexpr Index kLanes = 8;

  Index possible_, count_ = 0;
  double origin_ = 0, beyond_origin_ = 0;  // the mean, in two parts
  Buffer<double> storage_;
  double *bins_ = nullptr, *keys_ = nullptr, *amounts_ = nullptr;
};

// Puts a few keys out of a wide range in order, as bits.
class KeySet {
 public:
  explicit KeySet(Index possible) : possible_(possible) {}

  // Makes room for more keys.
  void widen(Index possible) { possible_ = possible, words_.reset(0); }

  // Calls `body` once for each key that `for_each_key` gives, in ascending order. They are all from
  // `first` to `last`.
  template <class ForEachKey, class Body>
  void in_order(const ForEachKey& for_each_key, uint32_t first, uint32_t last, const Body& body) {
    if (words_.size() == 0) {
      words_.assign(possible_ / kBits + 1, 0);
      filled_.reset(words_.size());
      keys_.reset(possible_ + kBurst);
    }
    uint64_t* __restrict words = words_.data();
    for_each_key([=](uint32_t key) { words[key / kBits] |= uint64_t{1} << key % kBits; });
    uint32_t* __restrict filled = filled_.data();
    Index count = 0;
    for (uint32_t w = first / kBits; w <= last / kBits; ++w) {
      filled[count] = w;
      count += words[w] != 0;
    }
    int32_t* next = keys_.data();
    for (Index i = 0; i < count; ++i) {
      next = list_bits(words[filled[i]], filled[i] * kBits, next);
      words[filled[i]] = 0;
    }
    for (const int32_t* key = keys_.data(); key < next; ++key) body(*key);
  }

 private:
  static constexpr uint32_t kBits = 64, kBurst = 4;

  // Writes keys in bursts, with rubbish after the last, since a loop of unknown length costs more.
  static int32_t* list_bits(uint64_t bits, int32_t first_key, int32_t* keys) {
    constexpr uint64_t kLastBit = uint64_t{1} << (kBits - 1);
    while (bits) {
#pragma GCC unroll 4
      for (uint32_t i = 0; i < kBurst; ++i, bits &= bits - 1) {
        *keys = first_key + __builtin_ctzll(bits | kLastBit);
        keys += bits != 0;
      }
    }
    return keys;
  }

  Index possible_;
  Buffer<uint64_t> words_;
  Buffer<uint32_t> filled_;  // the words that have any key
  Buffer<int32_t> keys_;
};

}  // namespace
}  // namespace imkern
