// Texture features from the non-zero cells of a co-occurrence matrix.
#pragma once

#include "core/entropy_terms.hpp"
#include "core/parallel.hpp"
#include "imkern/texture.hpp"
#include "kernels/cells.hpp"

namespace imkern::IMKERN_ISA {

// The second singular value of the matrix scaled by the roots of its row and column sums.
double max_correlation(Context&, const Cells&, Index levels);

namespace {

// What has to be gathered from the cells, as bits.
enum Needs { kDifferences = 1, kSums = 2, kMargins = 4, kEntries = 8 };

inline int needs_of(Feature feature) {
  switch (feature) {
    case Feature::sum_average:
    case Feature::sum_variance:
    case Feature::sum_entropy:
    case Feature::cluster_tendency:
    case Feature::cluster_shade:
    case Feature::cluster_prominence:
      return kSums;
    case Feature::mean:
    case Feature::variance:
    case Feature::deviation:
    case Feature::max_correlation:
      return kMargins;
    case Feature::correlation:
      return kMargins | kDifferences;
    case Feature::second_moment:
    case Feature::energy:
    case Feature::entropy:
      return kEntries;
    case Feature::imc1:
    case Feature::imc2:
      return kMargins | kEntries;
    case Feature::autocorrelation:
    case Feature::maximum:
      return 0;
    default:
      return kDifferences;
  }
}

// One thread's scratch for finding features.
class FeatureFinder {
 public:
  FeatureFinder(Context& context, const Features& wanted, int levels)
      : context_(context),
        wanted_(wanted),
        levels_(levels),
        rows_(levels),
        columns_(levels),
        sums_(2 * levels),
        differences_(levels) {
    for (Index f = 0; f < wanted.count; ++f) needs_ |= needs_of(wanted.list[f]);
  }

  // Writes the wanted features `stride` apart; NaN if there are no cells.
  void find(const Cells& cells, double* out, Index stride) {
    cells_ = cells;
    if (cells.count) cells.folded ? gather<true>() : gather<false>();
    for (Index f = 0; f < wanted_.count; ++f) {
      out[f * stride] = cells.count ? value(wanted_.list[f]) : kNaN;
    }
  }

 private:
  double value(Feature feature) {
    const double first = wanted_.first_level, n = levels_;
    switch (feature) {
      case Feature::contrast:
        return mean(differences_, [](double d) { return d * d; });
      case Feature::dissimilarity:
      case Feature::difference_average:
        return mean(differences_);
      case Feature::difference_variance:
        return moment<2>(differences_);
      case Feature::difference_entropy:
        return entropy(differences_);
      case Feature::homogeneity:
        return mean(differences_, [](double d) { return 1 / (1 + d * d); });
      case Feature::homogeneity_normalized:
        return mean(differences_, [n](double d) { return 1 / (1 + d * d / (n * n)); });
      case Feature::inverse_difference:
        return mean(differences_, [](double d) { return 1 / (1 + d); });
      case Feature::inverse_difference_normalized:
        return mean(differences_, [n](double d) { return 1 / (1 + d / n); });
      case Feature::inverse_variance:
        return mean(differences_, [](double d) { return d ? 1 / (d * d) : 0; });
      case Feature::sum_average:
        return mean(sums_) + 2 * first;
      case Feature::sum_variance:
      case Feature::cluster_tendency:
        return moment<2>(sums_);
      case Feature::cluster_shade:
        return moment<3>(sums_);
      case Feature::cluster_prominence:
        return moment<4>(sums_);
      case Feature::sum_entropy:
        return entropy(sums_);
      case Feature::mean:
        return mean(rows_) + first;
      case Feature::variance:
        return moment<2>(rows_);
      case Feature::deviation:
        return __builtin_sqrt(moment<2>(rows_));
      case Feature::correlation:
        return constant() ? 1 : clamp(correlation(), -1.0, 1.0);
      case Feature::autocorrelation:
        return over_cells([=](double i, double j) { return (i + first) * (j + first); });
      case Feature::max_correlation:
        return constant() ? 1 : max_correlation(context_, cells_, levels_);
      case Feature::second_moment:
        return second_moment_;
      case Feature::energy:
        return __builtin_sqrt(second_moment_);
      case Feature::maximum:
        return maximum();
      case Feature::entropy:
        return entropy_;
      case Feature::imc1: {
        const double shared = information();
        return constant() ? 0 : -shared / max(margin_entropies_[0], margin_entropies_[1]);
      }
      case Feature::imc2:
        return constant() ? 0 : __builtin_sqrt(-__builtin_expm1(-2 * information()));
    }
    return kNaN;
  }

  // One pass over the cells. Every tally's amounts then sum to total_, the margins' to twice that.
  template <bool kFolded>
  void gather() {
    const int needs = needs_;
    double* __restrict differences = needs & kDifferences ? differences_.open() : nullptr;
    double* __restrict sums = needs & kSums ? sums_.open() : nullptr;
    double* rows = needs & kMargins ? rows_.open() : nullptr;
    double* columns = kFolded || !rows ? rows : columns_.open();
    // A folded cell off the diagonal is two entries of the matrix, with half its amount each.
    double total = 0, terms = 0, squares = 0, diagonal = 0, diagonal_squares = 0;
    int32_t low = levels_, high = 0;
    for (const auto [i, j, amount] : cells_) {
      total += amount;
      low = min(low, min(i, j)), high = max(high, max(i, j));
      if (differences) differences[abs(i - j)] += amount;
      if (sums) sums[i + j] += amount;
      if (rows)
        rows[i] += kFolded ? amount : 2 * amount, columns[j] += kFolded ? amount : 2 * amount;
      if (!(needs & kEntries)) continue;
      const double whole = (!kFolded | (i == j)) * amount;
      terms += n_log_n(amount), squares += amount * amount;
      diagonal += whole, diagonal_squares += whole * whole;
    }
    total_ = total;
    second_moment_ = (squares + diagonal_squares) / 2 / total / total;
    entropy_ = (max(0.0, n_log_n(total) - terms) + (total - diagonal) * __builtin_log(2.0)) /
               total / wanted_.log_of_base;

    // Look for the keys in use through their range or through the cells, whichever is shorter.
    const auto close = [&](Tally& tally, int32_t first, int32_t last, const auto& keys_of) {
      tally.close([&](const auto& body) {
        if (last - first < 2 * cells_.count) {
          for (int32_t key = first; key <= last; ++key) body(key);
        } else {
          for (const Cell& cell : cells_) keys_of(cell, body);
        }
      });
    };
    const auto both = [](const Cell& cell, const auto& body) { body(cell.i), body(cell.j); };
    if (rows) close(rows_, low, high, both);
    if (columns != rows) close(columns_, low, high, both);
    if (sums)
      close(sums_, 2 * low, 2 * high, [](const Cell& c, const auto& body) { body(c.i + c.j); });
    if (differences) {
      close(differences_, 0, high - low,
            [](const Cell& c, const auto& body) { body(abs(c.i - c.j)); });
    }
    margin_entropies_[0] = kNaN;
  }

  const Tally& columns() const { return cells_.folded ? rows_ : columns_; }
  bool constant() const { return rows_.count() == 1 || columns().count() == 1; }
  double total_of(const Tally& tally) const {
    return &tally == &rows_ || &tally == &columns_ ? 2 * total_ : total_;
  }

  template <class Term>
  double mean(const Tally& tally, const Term& term) const {
    return tally.sum([&](double key, double amount) { return amount * term(key); }) /
           total_of(tally);
  }
  // Exact if there is one key.
  double mean(const Tally& tally) const {
    return tally.count() == 1 ? tally.first_key() : mean(tally, [](double key) { return key; });
  }
  template <int kOrder>
  double moment(const Tally& tally) const {
    return mean(tally, [middle = mean(tally)](double key) {
      const double d = key - middle;
      return d * d * (kOrder == 2 ? 1 : kOrder == 3 ? d : d * d);
    });
  }

  // The mean of a term that is symmetric wherever the matrix is folded.
  template <class Term>
  double over_cells(const Term& term) const {
    double sum = 0;
    for (const Cell& cell : cells_) sum += cell.amount * term(cell.i, cell.j);
    return sum / total_;
  }
  double correlation() const {
    if (cells_.folded) {
      return 1 - mean(differences_, [](double d) { return d * d; }) / (2 * moment<2>(rows_));
    }
    const double x = mean(rows_), y = mean(columns_);
    return over_cells([=](double i, double j) { return (i - x) * (j - y); }) /
           __builtin_sqrt(moment<2>(rows_)) / __builtin_sqrt(moment<2>(columns_));
  }

  double maximum() const {
    double most = 0;
    for (const auto [i, j, amount] : cells_)
      most = max(most, cells_.folded && i != j ? amount / 2 : amount);
    return most / total_;
  }

  static double n_log_n(double n) {
    const int whole = int(min<double>(n, EntropyTerms::kCount - 1));
    return __builtin_expect(whole == n, 1) ? kEntropyTerms.n_log_n[whole] : n * __builtin_log(n);
  }
  double entropy(const Tally& tally) const {
    if (tally.count() == 1) return 0;
    const double total = total_of(tally);
    const double terms = tally.sum([](double, double amount) { return n_log_n(amount); });
    return max(0.0, n_log_n(total) - terms) / total / wanted_.log_of_base;
  }
  // The mutual information. It leaves the margins' entropies behind.
  double information() {
    auto& [x, y] = margin_entropies_;
    if (x != x) x = entropy(rows_), y = cells_.folded ? x : entropy(columns_);
    return max(0.0, x + y - entropy_);
  }

  Context& context_;
  const Features& wanted_;
  int levels_, needs_ = 0;
  Tally rows_, columns_, sums_, differences_;
  Cells cells_{};
  double total_ = 0, second_moment_ = 0, entropy_ = 0, margin_entropies_[2] = {};
};

}  // namespace
}  // namespace imkern::IMKERN_ISA
