// How a tree keeps its copy of the points: in columns of 32-bit words, which sorting can move
// without knowing what they hold. Narrow integers share a word, and a float64 takes two.
//
//                uint8 RGB     int16 RGB     float32 RGB     float64 grey
//     column 0   r g b .       r   g         r               low half
//     column 1                 b   .         g               high half
//     column 2                               b
//
// A field is one feature's place in those columns. Any weights are a field too, in the columns
// after the features'.
#pragma once

#include "kernels/clustering/points.hpp"

namespace imkern {
namespace {

using Doubles = Vec<double>;
using Masks = Vec<int64_t>;  // what comparing Doubles gives
constexpr Index kDoubles = kLanes<double>;

constexpr Index kMostFeatures = PointTree::kMostFeatures;

// Calls `body(features)`, with a compile-time constant for colours.
template <class Body>
void visit_colours(Index features, const Body& body) {
  features == 3 ? body(std::integral_constant<Index, 3>{}) : body(features);
}

// Calls `body(f)` for the features from kFirst on. Unless they are constant, the loop stays a loop:
// GCC would write out sixteen copies, which are slow to compile and to run.
template <Index kFirst = 0, class Features, class Body>
[[gnu::always_inline]] inline void for_each_feature(Features features, const Body& body) {
  if constexpr (std::is_integral_v<Features>) {
#pragma GCC unroll 1
    for (Index f = kFirst; f < features; ++f) body(f);
  } else {
    unroll<Features::value - kFirst>([&](auto f) { body(kFirst + f); });
  }
}

// Lane by lane conversions. GCC 12 would convert each half of a wide vector on its own.
inline Vec<uint64_t> widen(Vec<uint32_t, kDoubles> values) {
#if defined(__AVX512BW__)
  return Vec<uint64_t>(_mm512_cvtepu32_epi64(__m256i(values)));
#elif defined(__AVX2__)
  return Vec<uint64_t>(_mm256_cvtepu32_epi64(__m128i(values)));
#else
  return __builtin_convertvector(values, Vec<uint64_t>);
#endif
}

inline Doubles widen(Vec<float, kDoubles> values) {
#if defined(__AVX512BW__)
  return _mm512_cvtps_pd(values);
#elif defined(__AVX2__)
  return _mm256_cvtps_pd(values);
#else
  return __builtin_convertvector(values, Doubles);
#endif
}

// A bit for each lane in which a > b, for vectors of double, float or uint32.
template <class V>
uint32_t lanes_above(V a, V b) {
  [[maybe_unused]] constexpr bool kDouble = std::is_same_v<V, Doubles>;
#if defined(__AVX512BW__)
  if constexpr (kDouble) return _mm512_cmp_pd_mask(a, b, _CMP_GT_OQ);
  if constexpr (std::is_same_v<V, Vec<float>>) return _mm512_cmp_ps_mask(a, b, _CMP_GT_OQ);
  return _mm512_cmpgt_epu32_mask(__m512i(a), __m512i(b));
#elif defined(__AVX2__)
  return kDouble ? _mm256_movemask_pd(__m256d(a > b)) : _mm256_movemask_ps(__m256(a > b));
#elif defined(__SSE2__)
  return kDouble ? _mm_movemask_pd(__m128d(a > b)) : _mm_movemask_ps(__m128(a > b));
#else
  const auto above = a > b;
  uint32_t bits = 0;
  for (std::size_t lane = 0; lane < sizeof a / sizeof a[0]; ++lane) bits |= above[lane] & 1 << lane;
  return bits;
#endif
}

inline uint64_t bits_of(double value) { return __builtin_bit_cast(uint64_t, value); }

// An integer is stored less the lowest of its dtype. To convert it, its bits are put, wherever in
// the word they lie, under the exponent of a double in whose mantissa they are then the units. That
// double is the integer plus a constant, the field's bias.
struct Field {
  // Integers of up to 32 bits, floats of 32, or else the two halves of a double.
  enum class Kind { Integer, Float, Double };

  Field() = default;

  // Field `number` of those of one dtype that are packed from the column `first` on.
  Field(DType dtype, Index number, uint32_t* first, Index column_length) {
    const Index bits = 8 * itemsize(dtype), shift = number * bits % 32;
    kind = bits == 64 ? Kind::Double : dtype == DType::F32 ? Kind::Float : Kind::Integer;
    words = first + number * bits / 32 * column_length;
    if (kind == Kind::Double) high_words = words + column_length;
    if (kind != Kind::Integer) return;
    const bool is_signed = dtype == DType::I8 || dtype == DType::I16 || dtype == DType::I32;
    const double base = double(int64_t{1} << (52 - shift));
    mask = ~uint32_t{0} >> (32 - bits) << shift;
    exponent = bits_of(base);
    bias = base + (is_signed ? int64_t{1} << (bits - 1) : 0);
  }

  // An integer in its place in a word.
  uint32_t encode(double integer) const { return uint32_t(bits_of(integer + bias)); }

  double value(Index point) const {
    const uint32_t word = words[point];
    if (kind == Kind::Integer) return __builtin_bit_cast(double, exponent | (word & mask)) - bias;
    if (kind == Kind::Float) return __builtin_bit_cast(float, word);
    return __builtin_bit_cast(double, uint64_t{high_words[point]} << 32 | word);
  }

  // The values of the points from `first` on.
  template <Index kVectors>
  [[gnu::always_inline]] void read(Index first, Doubles (&values)[kVectors]) const {
    using Words = Vec<uint32_t, kDoubles>;
    const auto from = [first](const uint32_t* column, Index v) {
      Words loaded;
      std::memcpy(&loaded, column + first + v * kDoubles, sizeof loaded);
      return loaded;
    };
    if (kind == Kind::Integer) {
      unroll<kVectors>(
          [&](auto v) { values[v] = Doubles((widen(from(words, v)) & mask) | exponent) - bias; });
    } else if (kind == Kind::Float) {
      unroll<kVectors>([&](auto v) { values[v] = widen(Vec<float, kDoubles>(from(words, v))); });
    } else {
      unroll<kVectors>([&](auto v) {
        values[v] = Doubles(widen(from(high_words, v)) << 32 | widen(from(words, v)));
      });
    }
  }

  // Stores the values of the points from `first` on. A word's fields must be written in order.
  void write(Index first, const double* __restrict values, Index count) const {
    uint32_t* __restrict out = words + first;
    if (kind == Kind::Integer) {
      const uint32_t earlier_fields = ~mask & (mask - 1);
      for (Index i = 0; i < count; ++i) out[i] = (out[i] & earlier_fields) | encode(values[i]);
    } else if (kind == Kind::Float) {
      for (Index i = 0; i < count; ++i) out[i] = __builtin_bit_cast(uint32_t, float(values[i]));
    } else {
      uint32_t* __restrict high_out = high_words + first;
      for (Index i = 0; i < count; ++i) {
        const uint64_t bits = bits_of(values[i]);
        out[i] = uint32_t(bits);
        high_out[i] = uint32_t(bits >> 32);
      }
    }
  }

  Kind kind = Kind::Integer;
  uint32_t *words = nullptr, *high_words = nullptr;
  uint64_t mask = 0, exponent = 0;
  double bias = 0;
};

// All the fields of a tree's points.
struct Fields {
  explicit Fields(const PointTree& tree)
      : features(tree.points.values.shape[tree.points.values.ndim - 1]),
        count(tree.words.shape[1] - PointTree::kPadding),
        feature_columns(ceil_div(features * itemsize(tree.points.values.dtype), 4)),
        weighted(tree.points.weights.data) {
    uint32_t* words = static_cast<uint32_t*>(tree.words.data);
    const Index length = tree.words.shape[1];
    for (Index f = 0; f < features; ++f) {
      feature[f] = Field(tree.points.values.dtype, f, words, length);
    }
    if (!weighted) return;
    weight = Field(tree.points.weights.dtype, 0, words + feature_columns * length, length);
  }

  Index features, count, feature_columns;
  bool weighted;
  Field feature[kMostFeatures], weight;
};

}  // namespace
}  // namespace imkern
