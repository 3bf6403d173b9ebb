// How a flat filter holds an image's values while it works: as keys, of which it wants the
// greatest.
//
// A key is a value with some bits flipped, so that the processor's own maximum orders the keys as
// the filter needs. Flipping others reverses that order, which turns erosion into dilation.
#pragma once

#include <type_traits>

#include "core/simd.hpp"
#include "imkern/morphology.hpp"

namespace imkern {
namespace {

// Keys as wide as the values. T is the type of that width whose maximum is quickest: uint8_t, a
// wider signed integer, or the float itself.
template <class T>
class LaneKeys {
 public:
  using Lane = T;
  using V = Vec<T>;
  static constexpr Index kKeyBits = 8 * sizeof(T);
  static constexpr Index kUnit = kLanes<T>;  // a row of keys is a multiple of this

  LaneKeys(DType dtype, Method method) {
    const bool reversed = method == Method::Erosion;
    const bool is_unsigned =
        dtype == DType::U8 || dtype == DType::U16 || dtype == DType::U32 || dtype == DType::U64;
    const Word other_sign = is_unsigned == std::is_signed_v<T> ? kSign : 0;
    const Word reversal = kReal ? kSign : Word(~Word{});
    flip_ = splat(Word(other_sign ^ (reversed ? reversal : 0)));
  }

  // Adding zero makes -0 into +0, so that the order of comparisons can't show in the result.
  V key(V values) const { return V(Vec<Word>(kReal ? values + 0 : values) ^ flip_); }
  V value(V keys) const { return V(Vec<Word>(keys) ^ flip_); }
  static V reversed(V keys) { return V(Vec<Word>(keys) ^ (kReal ? kSign : Word(~Word{}))); }

  // The distance between two values, given their keys. Equal infinities don't differ.
  static V difference(V high, V low) {
    if constexpr (kReal) return high == low ? V{} : high - low;
    return V(Vec<Word>(high) - Vec<Word>(low));
  }

  // The key of what is outside the image.
  static V lowest() {
    if constexpr (kReal) return splat(T(-kInfinity));
    return V(splat(Word(std::is_signed_v<T> ? kSign : 0)));
  }

  // Keys from `i` on, in a row whose first value has key number `first`.
  static V get(const uint8_t* row, Index first, Index i) {
    return load(reinterpret_cast<const T*>(row) + first + i);
  }
  static void put(uint8_t* row, Index i, V keys) { store(row + i * sizeof(T), keys); }

  // Blanks the units that hold the keys from `begin` up to `end`.
  static void clear(uint8_t* row, Index begin, Index end) {
    for (Index i = begin & -kUnit; i < end; i += kUnit) put(row, i, lowest());
  }

  // These two serve `combine`.
  static V tap(const uint8_t* keys, int /*bits*/) { return get(keys, 0, 0); }
  static V greater(V a, V b) { return max(a, b); }

 private:
  using Word =
      std::conditional_t<sizeof(T) <= 2, std::conditional_t<sizeof(T) == 1, uint8_t, uint16_t>,
                         std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>;
  static constexpr bool kReal = std::is_floating_point_v<T>;
  static constexpr Word kSign = Word{1} << (kKeyBits - 1);

  Vec<Word> flip_;
};

}  // namespace
}  // namespace imkern
