// Points and centres rounded to 16 bits, and what their distances prove about the true ones.
//
// A vector X, measured from a common origin, is stored as whole multiples of its own unit:
//
//     X̃ = unit · code,    unit = |X| / kSteps
//
// So an outlier costs no other vector any precision, and the dot product of two codes fits in 32
// bits. It is exact, and takes half the multiplications that floats would. The *score* of X and C
// is |X̃|² + |C̃|² - 2 X̃·C̃, put together in float32. It errs in two ways.
//
// 1. Rounding to codes moves each of d features by at most 0.51 units: a half, and the rest for
//    the float arithmetic before it. So X moves by at most ε|X|, with ε = 0.51 √d / kSteps. By the
//    triangle inequality the distance D changes by at most ε(|X| + |C|), and so by ε(2|X| + D).
// 2. The score differs from |X̃ - C̃|² by at most nine roundings of |X̃|² + |C̃|², which is at most
//    3|X̃|² + 2|X̃ - C̃|². The first term gives a *blur* of 27·2⁻²⁴|X̃|². The second is relative, and
//    so small that a slightly larger ε covers it, and the loss of the score's lowest four bits too.
//
// Neither bound mentions C, so one `Doubt` serves a point against every centre.
#pragma once

#include "kernels/clustering/many/lanes.hpp"

namespace imkern::many {
namespace {

// The length of a code. It is far enough below 2¹⁵ to allow for an inexact |X|, which is within
// 0.4% for up to 65,536 features. There must also be at least 16, so that a row fills a vector.
constexpr float kSteps = 32000;

// Added to every squared length, so that the bounds cover underflow too.
constexpr float kTinySquare = 1e-30f;
// Scores and squared lengths up to kNearSquare are trusted. A vector beyond kFarSquare could make
// a score overflow. It gets a unit of zero, so that its code is of no account, and the squared
// length kFarScore. That is too much to be trusted, yet understates its distance from any point
// that is.
constexpr float kNearSquare = 1e28f, kFarScore = 1e29f, kFarSquare = 1e30f;

// A panel has this many vectors, which are scored against kRows others at a time. That takes eight
// sums at any vector width.
constexpr Index kPanel = 16, kPanelParts = kPanel / kWidth, kRows = kWidth / 2;

// What scores prove about the distances from a vector of points, one in each lane. All of these
// leave room for their own rounding, and for that of the float64 distances that define the labels.
class Doubt {
 public:
  Doubt(Floats lengths, float epsilon) : epsilon_(epsilon) {
    const Floats trusted = lengths * lengths <= kNearSquare ? lengths : splat(float(kInfinity));
    shift_ = 2 * epsilon * trusted;
    blur_ = 32 * 0x1p-24f * trusted * trusted;
  }

  // The rest of 0.55 is for the inexact |X|, and for relative errors of up to 4·10⁻⁶.
  static float epsilon_for(Index features) {
    return 0.55f * __builtin_sqrtf(float(features)) / kSteps;
  }

  Floats least_distance(Floats scores) const {
    return square_root(max(scores - blur_, Floats{})) * (1 - epsilon_) - shift_;
  }

  Floats greatest_distance(Floats scores) const {
    const Floats distances = (square_root(max(scores + blur_, Floats{})) + shift_) * (1 + epsilon_);
    return scores <= kNearSquare ? distances : splat(float(kInfinity));
  }

  // Any higher score means a greater distance than this.
  Floats greatest_score(Floats distances) const {
    const Floats root = (distances + shift_) * (1 + epsilon_);
    return root * root + blur_;
  }

 private:
  float epsilon_;
  Floats shift_, blur_;  // infinite for a point that is too long, or not finite
};

// Coded vectors, one after another. Two neighbouring features share a 32-bit word.
class Codes {
 public:
  Codes(Index capacity, Index features, const float* origin)
      : units(round_up(capacity, kWidth) + kWidth, 0),
        squares(units.size(), 0),
        lengths(units.size(), 0),
        features_(features),
        stride_(round_up(ceil_div(features, 2), kWidth)),
        origin_(origin),
        epsilon_(Doubt::epsilon_for(features)),
        words_(round_up(capacity, kRows) * stride_, 0),
        shifted_(kRows * 2 * stride_, 0) {}

  template <class T>
  void encode(const T* rows, Index count) {
    for (Index first = 0; first < count; first += kRows) {
      const T* some[kRows];
      for (Index r = 0; r < kRows; ++r) some[r] = rows + min(first + r, count - 1) * features_;
      encode_rows(first, some);
    }
  }

  // Codes kRows rows as the vectors from `first` on.
  template <class T>
  [[gnu::flatten, gnu::noinline]] void encode_rows(Index first, const T* const* rows) {
    const Floats square = shift(rows) + kTinySquare;
    const Ints in_range = square <= kFarSquare;  // and so not NaN
    const Floats length = square_root(square), unit = in_range ? length / kSteps : Floats{};
    const Floats code_square = round_off(kSteps / length, &words_[first * stride_]);
    store_rows(&units[first], unit);
    store_rows(&lengths[first], length);
    store_rows(&squares[first], in_range ? code_square * unit * unit : splat(kFarScore));
  }

  // The *scales* of `count` vectors are their units, then their squares, and then their lengths.
  void save_scales(Index count, float* scales) const {
    const Index bytes = count * sizeof(float);
    std::memcpy(scales, units.data(), bytes);
    std::memcpy(scales + count, squares.data(), bytes);
    std::memcpy(scales + 2 * count, lengths.data(), bytes);
  }

  // Gives what `encode` did when these scales were saved. With nothing to sum, it takes one pass.
  template <class T>
  [[gnu::noinline]] void encode_again(const T* rows, Index count, const float* scales) {
    if (features_ < 2 * kWidth) return encode(rows, count);
    const Index bytes = count * sizeof(float);
    std::memcpy(units.data(), scales, bytes);
    std::memcpy(squares.data(), scales + count, bytes);
    std::memcpy(lengths.data(), scales + 2 * count, bytes);

    const float* const origin = origin_;
    const Index features = features_, stride = stride_;
    const Index last = features - 2 * kWidth;  // which may overlap the features before
    int32_t* const words = words_.data();
    float steps_per_value[kWidth];  // of the next few rows
    for (Index i = 0; i < count; ++i) {
      if (i % kWidth == 0) store(steps_per_value, kSteps / load(&lengths[i]));
      const T* const row = rows + i * features;
      int16_t* const code = reinterpret_cast<int16_t*>(words + i * stride);
      const auto encode_from = [&](Index f) {
        const Floats low = from_origin(row + f, load(origin + f));
        const Floats high = from_origin(row + f + kWidth, load(origin + f + kWidth));
        store(code + f, to_code(low, high, steps_per_value[i % kWidth]));
      };
      for (Index f = 0; f < last; f += 2 * kWidth) encode_from(f);
      encode_from(last);
    }
  }

  const int32_t* code(Index i) const { return &words_[i * stride_]; }
  Doubt doubt_from(Index first) const { return {load(&lengths[first]), epsilon_}; }

  Buffer<float> units;
  Buffer<float> squares;  // |X̃|²
  Buffer<float> lengths;  // |X|

 private:
  static void store_rows(float* target, Floats values) {
    std::memcpy(target, &values, kRows * sizeof(float));
  }

  template <class T>
  static Floats from_origin(const T* features, Floats origin) {
    Vec<T, kWidth> values;
    std::memcpy(&values, features, sizeof values);
    const auto steps = values - __builtin_convertvector(origin, Vec<T, kWidth>);
    return __builtin_convertvector(steps, Floats);
  }

  // Rounds two vectors of features to one of 16-bit integers.
  static Ints to_code(Floats low, Floats high, float steps_per_value) {
    // Floats of this size are whole numbers, whose low bits are those of what was added.
    const Floats rounder = splat(0x1.8p23f), scale = splat(steps_per_value);
    return low_halves(Ints(multiply_add(low, scale, rounder)),
                      Ints(multiply_add(high, scale, rounder)));
  }

  // Fills shifted_ with the rows, measured from the origin. Returns their squared lengths.
  template <class T>
  Floats shift(const T* const* listed) const {
    const T* rows[kRows];
    unroll<kRows>([&](auto r) { rows[r] = listed[r]; });
    float* const shifted = shifted_.data();
    const Index row_length = 2 * stride_;
    Floats sums[kRows] = {};
    const auto shift_from = [&](Index f, Ints counted) {
      const Floats origin = load(origin_ + f);
      unroll<kRows>([&](auto r) {
        const Floats steps = from_origin(rows[r] + f, origin);
        store(shifted + r * row_length + f, steps);
        sums[r] = counted ? multiply_add(steps, steps, sums[r]) : sums[r];
      });
    };
    // The last vector ends with the row, and so may overlap the one before.
    const Index last = features_ - kWidth;
    for (Index f = 0; f < last; f += kWidth) shift_from(f, ~Ints{});
    shift_from(last, lane_numbers() >= int32_t(round_up(last, kWidth) - last));
    return fold_each(sums, [](Floats a, Floats b) { return a + b; });
  }

  // Writes the codes of the rows in shifted_, and returns their squared lengths.
  Floats round_off(Floats steps_per_value, int32_t* codes) const {
    const float* const shifted = shifted_.data();
    PairProducts products[kRows];
    for (Index pair = 0, stride = stride_; pair < stride; pair += kWidth) {
      unroll<kRows>([&](auto r) {
        const float* const values = shifted + 2 * (r * stride + pair);
        const Ints words = to_code(load(values), load(values + kWidth), steps_per_value[r.value]);
        store(codes + r * stride + pair, words);
        products[r].add(words, words);
      });
    }
    Words sums[kRows];
    unroll<kRows>([&](auto r) { sums[r] = Words(products[r].sums()); });
    const Words totals = fold_each(sums, [](Words a, Words b) { return a + b; });
    return __builtin_convertvector(Ints(totals), Floats);
  }

  const Index features_, stride_;
  const float* const origin_;
  const float epsilon_;
  Buffer<int32_t> words_;
  Buffer<float> shifted_;  // kRows rows, padded with zeros
};

// Coded vectors side by side, kPanel to a panel, so that each has a lane to itself.
class Panels {
 public:
  Panels(Index vectors, Index features) : pairs_(ceil_div(features, 2)) { reset(vectors); }

  static Index bytes_for_each(Index features) {
    return ceil_div(features, 2) * sizeof(int32_t) + 2 * sizeof(float);
  }

  // Makes room for this many. Places that are left over hold far vectors.
  void reset(Index vectors) {
    count = ceil_div(vectors, kPanel);
    words_.reset(count * kPanel * pairs_);
    units_.assign(count * kPanel, 0);
    squares_.assign(count * kPanel, kFarScore);
    if (count) fill(words_.end() - kPanel * pairs_, kPanel * pairs_, 0);
  }

  // Puts vector i of `codes` in a place. Places are numbered through all the panels.
  void put(Index place, const Codes& codes, Index i) {
    int32_t* column = &words_[place / kPanel * kPanel * pairs_ + place % kPanel];
    const int32_t* code = codes.code(i);
    for (Index pair = 0; pair < pairs_; ++pair) column[pair * kPanel] = code[pair];
    units_[place] = codes.units[i];
    squares_[place] = codes.squares[i];
  }

  // Starts to fetch a panel that is a little after this one.
  void fetch_ahead(Index panel) const {
    const Index bytes = kPanel * pairs_ * sizeof(int32_t);
    prefetch(words_.data(), (panel + 2) * bytes, bytes);
  }

  // Scores one panel against the kRows vectors of `codes` that `rows` lists.
  [[gnu::always_inline]] void score(Index panel, const Codes& codes, const int32_t* rows,
                                    Floats (&scores)[kRows][kPanelParts]) const {
    Ints dots[kRows][kPanelParts];
    if (has_fused_products()) {
      multiply<FusedPairProducts>(panel, codes, rows, dots);
    } else {
      multiply<PairProducts>(panel, codes, rows, dots);
    }
    unroll<kRows, kPanelParts>([&](auto r, auto part) {
      const Index place = panel * kPanel + part * kWidth;
      const Floats dot = __builtin_convertvector(dots[r][part], Floats);
      const Floats both_squares = load(&squares_[place]) + codes.squares[rows[r]];
      scores[r][part] = multiply_add(dot * (-2 * load(&units_[place])), splat(codes.units[rows[r]]),
                                     both_squares);
    });
  }

  Index count;

 private:
  template <class Products>
  [[gnu::always_inline]] void multiply(Index panel, const Codes& codes, const int32_t* rows,
                                       Ints (&dots)[kRows][kPanelParts]) const {
    const int32_t* const words = &words_[panel * kPanel * pairs_];
    const int32_t* row_codes[kRows];
    unroll<kRows>([&](auto r) { row_codes[r] = codes.code(rows[r]); });
    Products products[kRows][kPanelParts];
#pragma GCC unroll 2
    for (Index pair = 0; pair < pairs_; ++pair) {
      unroll<kRows, kPanelParts>([&](auto r, auto part) {
        const Ints column = load(words + pair * kPanel + part * kWidth);
        products[r][part].add(splat(row_codes[r][pair]), column);
      });
    }
    unroll<kRows, kPanelParts>(
        [&](auto r, auto part) { dots[r][part] = products[r][part].sums(); });
  }

  const Index pairs_;
  Buffer<int32_t> words_;
  Buffer<float> units_, squares_;
};

// Lane r has the least of row r's scores.
[[gnu::always_inline]] inline Floats least_of_each(const Floats (&scores)[kRows][kPanelParts]) {
  Floats least[kRows];
  unroll<kRows, kPanelParts>([&](auto r, auto part) {
    least[r] = part == 0 ? scores[r][part] : min(least[r], scores[r][part]);
  });
  return fold_each(least, [](Floats a, Floats b) { return min(a, b); });
}

}  // namespace
}  // namespace imkern::many
