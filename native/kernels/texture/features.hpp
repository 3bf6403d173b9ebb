// Texture features from the non-zero cells of a co-occurrence matrix.
#pragma once

#include "core/entropy_terms.hpp"
#include "core/parallel.hpp"
#include "imkern/texture.hpp"
#include "kernels/texture/band.hpp"

namespace imkern::IMKERN_ISA {

// The second singular value of the matrix scaled by the roots of its row and column sums.
double max_correlation(Context&, const Cells&, Index levels);

namespace {

// What has to be gathered from the cells, as bits.
enum Needs { kDifferences = 1, kSums = 2, kMargins = 4, kEntries = 8, kCells = 16 };

inline int needs_of(Feature feature) {
#define IMKERN_NEEDS(enumerator, name, needs, map) needs,
  constexpr int kNeeds[] = {IMKERN_FEATURES(IMKERN_NEEDS)};
#undef IMKERN_NEEDS
  return kNeeds[int(feature)];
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

  // Writes the wanted features `stride` apart; NaN if the matrix is empty.
  void find(const Cells& cells, double* out, Index stride) {
    cells_ = cells;
    const Bins bins = open();
    finish(bins, cells.folded ? gather<true>(bins) : gather<false>(bins), out, stride);
  }

  // The same for a band, unless the features need a list of cells.
  bool takes_bands() const { return !(needs_ & kCells); }
  void find(Band& band, double* out, Index stride) {
    cells_ = {nullptr, 0, true};
    const Bins bins = open();
    finish(bins, band.finish(bins.differences, bins.sums, bins.rows), out, stride);
  }

 private:
  // Null where not needed.
  struct Bins {
    double *differences, *sums, *rows, *columns;
  };

  double value(Feature feature) {
    const double first = wanted_.first_level, n = levels_;
    switch (feature) {
      case Feature::contrast:
        return mean(differences_, [](double d) { return d * d; });
      case Feature::dissimilarity:
      case Feature::difference_average:
        return differences_.mean;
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
        return sums_.mean + 2 * first;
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
        return rows_.mean + first;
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

  Bins open() {
    double* rows = needs_ & kMargins ? rows_.open() : nullptr;
    return {needs_ & kDifferences ? differences_.open() : nullptr,
            needs_ & kSums ? sums_.open() : nullptr, rows,
            cells_.folded || !rows ? rows : columns_.open()};
  }

  template <bool kFolded>
  Totals gather(const Bins bins) const {
    Totals t{0, 0, 0, 0, 0, levels_, 0};
    const bool entries = needs_ & kEntries;
    for (const auto [i, j, amount] : cells_) {
      t.amount += amount;
      t.low = min(t.low, min(i, j)), t.high = max(t.high, max(i, j));
      if (bins.differences) bins.differences[abs(i - j)] += amount;
      if (bins.sums) bins.sums[i + j] += amount;
      if (bins.rows) {
        bins.rows[i] += amount;
        bins.columns[j] += amount;
      }
      if (!entries) continue;
      const double whole = (!kFolded | (i == j)) * amount;
      t.terms += n_log_n(amount), t.squares += amount * amount;
      t.diagonal += whole, t.diagonal_squares += whole * whole;
    }
    return t;
  }

  void finish(const Bins& bins, const Totals& t, double* out, Index stride) {
    total_ = t.amount;
    if (total_ > 0) summarize(bins, t);
    for (Index f = 0; f < wanted_.count; ++f)
      out[f * stride] = total_ > 0 ? value(wanted_.list[f]) : kNaN;
  }

  void summarize(const Bins& bins, const Totals& t) {
    // A folded cell off the diagonal is two entries of the matrix, with half its amount each.
    second_moment_ = (t.squares + t.diagonal_squares) / 2 / total_ / total_;
    const double halving = (total_ - t.diagonal) * __builtin_log(2.0);
    entropy_ = (max(0.0, n_log_n(total_) - t.terms) + halving) / total_ / wanted_.log_of_base;

    // Look for the keys in use through their range or through the cells, whichever is shorter.
    const auto close = [&](Tally& tally, int32_t first, int32_t last, const auto& keys_of) {
      tally.close([&](const auto& body) {
        if (!cells_.cells || last - first < 2 * cells_.count) {
          for (int32_t key = first; key <= last; ++key) body(key);
        } else {
          for (const Cell& cell : cells_) keys_of(cell, body);
        }
      });
    };
    const auto both = [](const Cell& cell, const auto& body) { body(cell.i), body(cell.j); };
    if (bins.rows) close(rows_, t.low, t.high, both);
    if (bins.columns != bins.rows) close(columns_, t.low, t.high, both);
    if (bins.sums)
      close(sums_, 2 * t.low, 2 * t.high, [](const Cell& c, const auto& body) { body(c.i + c.j); });
    if (bins.differences) {
      close(differences_, 0, t.high - t.low,
            [](const Cell& c, const auto& body) { body(abs(c.i - c.j)); });
    }
    margin_entropies_[0] = kNaN;
  }

  const Tally& columns() const { return cells_.folded ? rows_ : columns_; }
  bool constant() const { return rows_.count() == 1 || columns().count() == 1; }

  template <class Term>
  double mean(const Tally& tally, const Term& term) const {
    return tally.sum([&](double key, double amount) { return amount * term(key); }) / tally.total;
  }
  template <int kOrder>
  double moment(const Tally& tally) const {
    return mean(tally, [middle = tally.mean](double key) {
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
    const double x = rows_.mean, y = columns_.mean;
    return over_cells([=](double i, double j) { return (i - x) * (j - y); }) /
           __builtin_sqrt(moment<2>(rows_)) / __builtin_sqrt(moment<2>(columns_));
  }

  double maximum() const {
    double most = 0;
    for (const auto [i, j, amount] : cells_)
      most = max(most, cells_.folded && i != j ? amount / 2 : amount);
    return most / total_;
  }

  double entropy(const Tally& tally) const {
    if (tally.count() == 1) return 0;
    const double total = tally.total;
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
