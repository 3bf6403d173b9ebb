// A row of any length as vectors, without touching memory beyond its ends.
#pragma once

#include "core/simd.hpp"

namespace imkern {
namespace {

// Lanes as wide as T that are not zero where the bytes aren't.
template <class T>
auto widen_mask(const uint8_t* bytes) {
  using Wide = decltype(Vec<T>{} == Vec<T>{});
  if constexpr (sizeof(T) == 1) {
    return Wide(load(bytes));
  } else {
#if defined(__AVX2__)
    Vec<long long, kLanes<T> == 32 ? 4 : 2> narrow;
    if constexpr (kLanes<T> >= 16) std::memcpy(&narrow, bytes, kLanes<T>);
    if constexpr (kLanes<T> == 8) narrow = _mm_loadu_si64(bytes);
    if constexpr (kLanes<T> == 4) narrow = _mm_loadu_si32(bytes);
#if defined(__AVX512BW__)
    if constexpr (sizeof(T) == 2) return Wide(_mm512_cvtepu8_epi16(narrow));
    if constexpr (sizeof(T) == 4) return Wide(_mm512_cvtepu8_epi32(narrow));
    if constexpr (sizeof(T) == 8) return Wide(_mm512_cvtepu8_epi64(narrow));
#else
    if constexpr (sizeof(T) == 2) return Wide(_mm256_cvtepu8_epi16(narrow));
    if constexpr (sizeof(T) == 4) return Wide(_mm256_cvtepu8_epi32(narrow));
    if constexpr (sizeof(T) == 8) return Wide(_mm256_cvtepu8_epi64(narrow));
#endif
#else
    uint64_t narrow = 0;
    std::memcpy(&narrow, bytes, kLanes<T>);
    auto copies = Vec<uint8_t>(Vec<uint64_t>{narrow});
    for (Index width = 1; width < Index(sizeof(T)); width *= 2) {
      copies = interleave<0>(copies, copies, std::make_index_sequence<kVectorBytes>{});
    }
    return Wide(copies);
#endif
  }
}

// One vector's worth of a row, from value `at` on.
template <class T>
struct WholeVector {
  Index at;

  Vec<T> read(const T* row) const { return load(row + at); }
  void write(T* row, Vec<T> values) const { store(row + at, values); }
  auto is_set(const uint8_t* mask) const { return widen_mask<T>(mask + at) != 0; }
  // Puts `beyond` in the lanes that are past the row's end.
  Vec<T> within(Vec<T> values, Vec<T> /*beyond*/) const { return values; }
};

// The same for all of a row that is shorter than a vector.
template <class T>
struct PartVector {
  static constexpr Index at = 0;
  Index count;

  Vec<T> read(const T* row) const { return Vec<T>(read_bytes(row, count * sizeof(T))); }

  void write(T* row, Vec<T> values) const {
#if defined(__AVX512BW__)
    _mm512_mask_storeu_epi8(row, _bzhi_u64(~0ULL, count * sizeof(T)), __m512i(values));
#else
    std::memcpy(row, &values, count * sizeof(T));
#endif
  }

  auto is_set(const uint8_t* mask) const {
    const Vec<uint8_t> bytes = read_bytes(mask, count);
    return widen_mask<T>(reinterpret_cast<const uint8_t*>(&bytes)) != 0;
  }

  Vec<T> within(Vec<T> values, Vec<T> beyond) const {
    Vec<T> lanes;
    unroll<kLanes<T>>([&](auto lane) { lanes[Index(lane)] = T(lane); });
    return lanes < splat(T(count)) ? values : beyond;
  }

  static Vec<uint8_t> read_bytes(const void* first, Index bytes) {
#if defined(__AVX512BW__)
    return Vec<uint8_t>(_mm512_maskz_loadu_epi8(_bzhi_u64(~0ULL, bytes), first));
#else
    Vec<uint8_t> vector{};
    std::memcpy(&vector, first, bytes);
    return vector;
#endif
  }
};

// Calls `body` with the vectors that cover `count` values. The last may overlap the one before.
template <class T, class Body>
[[gnu::always_inline]] inline void for_each_vector(Index count, const Body& body) {
  if (count < kLanes<T>) return body(PartVector<T>{count});
  const Index last = count - kLanes<T>;
  for (Index at = 0; at < last; at += kLanes<T>) body(WholeVector<T>{at});
  body(WholeVector<T>{last});
}

// The same for a row of a whole vector or more, which starts `first` values after an aligned
// address. All but the outer two vectors are aligned there.
template <class T, class Body>
[[gnu::always_inline]] inline void for_each_aligned_vector(Index first, Index count,
                                                           const Body& body) {
  const Index last = count - kLanes<T>;
  if (last > 0) body(WholeVector<T>{0});
  for (Index at = kLanes<T> - (first & (kLanes<T> - 1)); at < last; at += kLanes<T>) {
    body(WholeVector<T>{at});
  }
  body(WholeVector<T>{last});
}

}  // namespace
}  // namespace imkern
