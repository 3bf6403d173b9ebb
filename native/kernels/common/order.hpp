// Every dtype as unsigned keys in the same order, or the opposite one. A kernel that only compares
// values then needs four instances in place of twenty-two.
#pragma once

#include "core/support.hpp"

namespace imkern {
namespace {

template <class Key>
class Order {
 public:
  explicit Order(DType dtype, bool reversed = false) : reverse_(reversed ? kAll : 0) {
    const bool real = dtype == DType::F32 || dtype == DType::F64;
    const bool has_sign = real || dtype == DType::I8 || dtype == DType::I16 ||
                          dtype == DType::I32 || dtype == DType::I64;
    sign_ = has_sign ? kSign : 0;
    magnitude_ = real ? kAll ^ kSign : 0;
    negative_zero_ = real ? kSign : 0;
    limit_ = dtype == DType::Bool ? 1 : kAll;
    const Key infinity = Key(sizeof(Key) == 4 ? 0xffULL << 23 : 0x7ffULL << 52);
    const Key bottom = key(real ? infinity | kSign : sign_);
    const Key top = key(real ? infinity : kAll ^ sign_);
    lowest = min(bottom, top);
    highest = max(bottom, top);
  }

  // The two zeros of a float get one key.
  Key key(Key bits) const {
    if constexpr (sizeof(Key) == 1) bits = min(bits, limit_);
    if constexpr (sizeof(Key) >= 4) bits = bits == negative_zero_ ? 0 : bits;
    return flip_negative(bits) ^ sign_ ^ reverse_;
  }

  Key bits(Key key) const { return flip_negative(key ^ sign_ ^ reverse_); }

  // Returns whether all the values were numbers.
  bool encode(const Key* __restrict values, Index count, Key* __restrict keys) const {
    const Order order = *this;
    Key least = highest, greatest = lowest;
    for (Index i = 0; i < count; ++i) {
      keys[i] = order.key(values[i]);
      least = min(least, keys[i]);
      greatest = max(greatest, keys[i]);
    }
    return sizeof(Key) < 4 || (least >= lowest && greatest <= highest);
  }

  // The same where `valid` is null or not zero. Elsewhere the key is `missing`, which is that of
  // a number, whatever the value.
  bool encode(const Key* __restrict values, const uint8_t* __restrict valid, Key missing,
              Index count, Key* __restrict keys) const {
    if (!valid) return encode(values, count, keys);
    const Order order = *this;
    Key least = highest, greatest = lowest;
    for (Index i = 0; i < count; ++i) {
      const Key own = order.key(values[i]);
      const Key key = valid[i] ? own : missing;
      keys[i] = key;
      least = min(least, key);
      greatest = max(greatest, key);
    }
    return sizeof(Key) < 4 || (least >= lowest && greatest <= highest);
  }

  void decode(const Key* __restrict keys, Index count, Key* __restrict values) const {
    const Order order = *this;
    for (Index i = 0; i < count; ++i) values[i] = order.bits(keys[i]);
  }

  // The ends of the dtype's range. Only a NaN has a key beyond them.
  Key lowest, highest;

 private:
  static constexpr Key kAll = Key(~Key{}), kSign = Key(kAll ^ kAll >> 1);

  Key flip_negative(Key bits) const {
    if constexpr (sizeof(Key) < 4) return bits;
    return bits ^ (Key(0 - (bits >> (8 * sizeof(Key) - 1))) & magnitude_);
  }

  Key reverse_, sign_, magnitude_, negative_zero_, limit_;
};

}  // namespace
}  // namespace imkern
