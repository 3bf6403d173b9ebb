// The features that four families share. Their matrices count things by grey level i and by a size
// j: the length of a run, the area of a zone, its distance from the border, or a dependence count.
#pragma once

#include "kernels/texture/table/matrix_counter.hpp"

namespace imkern::IMKERN_ISA {
namespace {

// The sum of the squares of a matrix's row sums, or of its column sums.
class MarginSquares {
 public:
  explicit MarginSquares(Pace& pace) : large_(pace) {}

  [[gnu::noinline]] double of(const Cell* cells, Index count, int32_t Cell::* line) {
    large_.clear();
    for (const Cell* cell = cells; cell < cells + count; ++cell) {
      const int32_t key = cell->*line;
      if (key >= kLeastLarge) {
        large_.add(0, key, cell->amount);
        continue;
      }
      if (key >= small_.size()) widen(key);
      small_[key] += cell->amount;
    }
    double squares = 0;
    for (const Cell* cell = cells; cell < cells + count; ++cell) {
      if (cell->*line >= kLeastLarge) continue;
      squares += small_[cell->*line] * small_[cell->*line];
      small_[cell->*line] = 0;
    }
    for (const Cell& sum : large_.cells) squares += sum.amount * sum.amount;
    return squares;
  }

 private:
  // A region has room for few zones that are this large, so their sizes are hashed.
  static constexpr int32_t kLeastLarge = 1 << 16;

  void widen(Index key) {
    const Index before = small_.size();
    small_.resize(2 * key + 1);
    fill(small_.data() + before, small_.size() - before, 0.0);
  }

  Buffer<double> small_;  // by key; all zeros between calls
  CellSums large_;
};

class SizeFeatures {
 public:
  explicit SizeFeatures(Pace& pace) : pace_(pace), margin_(pace) {}

  // Writes 17 features, of which the last is for dependence counts alone. The cells' levels are
  // from 0. `pixels` is the number that the matrix was made from.
  [[gnu::noinline]] void find(const Cells& matrix, double pixels, double* out) {
    const Cell* cells = matrix.cells;
    const Index count = matrix.count;
    double total = 0, level_sum = 0, size_sum = 0;
    pace_.for_each(count, [&](Index c) {
      const auto [i, j, amount] = cells[c];
      total += amount, level_sum += amount * (i + 1), size_sum += amount * j;
    });

    const double mean_level = level_sum / total, mean_size = size_sum / total;
    double emphases[8] = {}, level_variance = 0, size_variance = 0, squares = 0;
    pace_.for_each(count, [&](Index c) {
      const double i = cells[c].i + 1, j = cells[c].j, amount = cells[c].amount;
      const double high = i * i, low = 1 / high, large = j * j, small = 1 / large;
      const double weights[] = {small,       large,        low,         high,
                                small * low, small * high, large * low, large * high};
      for (int e = 0; e < 8; ++e) emphases[e] += amount * weights[e];
      level_variance += amount * (i - mean_level) * (i - mean_level);
      size_variance += amount * (j - mean_size) * (j - mean_size);
      squares += amount * amount;
    });
    const double level_squares = margin_.of(cells, count, &Cell::i);
    const double size_squares = margin_.of(cells, count, &Cell::j);

    for (const double emphasis : emphases) *out++ = emphasis / total;
    *out++ = level_squares / total;
    *out++ = level_squares / total / total;
    *out++ = size_squares / total;
    *out++ = size_squares / total / total;
    *out++ = total / pixels;
    *out++ = level_variance / total;
    *out++ = size_variance / total;
    *out++ = nats(matrix, total) / __builtin_log(2.0);
    *out++ = squares / total / total;
  }

 private:
  double nats(const Cells& matrix, double total) {
    const Cell* cells = matrix.cells;
    if (matrix.counts) {
      WideSum terms = 0;
      pace_.for_each(matrix.count, [&](Index c) { terms += count_term(int64_t(cells[c].amount)); });
      return entropy_of_counts(total, terms);
    }
    double sum = 0;
    pace_.for_each(matrix.count, [&](Index c) {
      sum += cells[c].amount * __builtin_log(total / cells[c].amount);
    });
    return sum / total;
  }

  Pace& pace_;
  MarginSquares margin_;
};

}  // namespace
}  // namespace imkern::IMKERN_ISA
