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

// One thread's scratch for finding features. Each distribution is made only if a feature needs it.
class FeatureFinder {
 public:
  FeatureFinder(Context& context, const Features& wanted, int levels)
      : context_(context),
        wanted_(wanted),
        levels_(levels),
        rows_(levels),
        columns_(levels),
        sums_(2 * levels),
        differences_(levels) {}

  // Writes the wanted features `stride` apart; NaN if there are no cells.
  void find(const Cells& cells, double* out, Index stride) {
    cells_ = cells;
    has_margins_ = has_sums_ = has_differences_ = false;
    entropy_ = kNaN;
    total_ = 0;
    for (const Cell& cell : cells) total_ += cell.amount;
    for (Index f = 0; f < wanted_.count; ++f) {
      out[f * stride] = cells.count ? value(wanted_.list[f]) : kNaN;
    }
  }

 private:
  double value(Feature feature) {
    const double first = wanted_.first_level, n = levels_;
    switch (feature) {
      case Feature::contrast:
        return mean(differences(), [](double d) { return d * d; });
      case Feature::dissimilarity:
      case Feature::difference_average:
        return mean(differences());
      case Feature::difference_variance:
        return moment<2>(differences());
      case Feature::difference_entropy:
        return entropy(differences());
      case Feature::homogeneity:
        return mean(differences(), [](double d) { return 1 / (1 + d * d); });
      case Feature::homogeneity_normalized:
        return mean(differences(), [n](double d) { return 1 / (1 + d * d / (n * n)); });
      case Feature::inverse_difference:
        return mean(differences(), [](double d) { return 1 / (1 + d); });
      case Feature::inverse_difference_normalized:
        return mean(differences(), [n](double d) { return 1 / (1 + d / n); });
      case Feature::inverse_variance:
        return mean(differences(), [](double d) { return d ? 1 / (d * d) : 0; });
      case Feature::sum_average:
        return mean(sums()) + 2 * first;
      case Feature::sum_variance:
      case Feature::cluster_tendency:
        return moment<2>(sums());
      case Feature::cluster_shade:
        return moment<3>(sums());
      case Feature::cluster_prominence:
        return moment<4>(sums());
      case Feature::sum_entropy:
        return entropy(sums());
      case Feature::mean:
        return mean(rows()) + first;
      case Feature::variance:
        return moment<2>(rows());
      case Feature::deviation:
        return __builtin_sqrt(moment<2>(rows()));
      case Feature::correlation:
        if (constant()) return 1;
        return clamp(
            covariance() / __builtin_sqrt(moment<2>(rows())) / __builtin_sqrt(moment<2>(columns())),
            -1.0, 1.0);
      case Feature::autocorrelation:
        return over_cells([=](double i, double j) { return (i + first) * (j + first); });
      case Feature::max_correlation:
        return constant() ? 1 : max_correlation(context_, cells_, levels_);
      case Feature::second_moment:
        return second_moment();
      case Feature::energy:
        return __builtin_sqrt(second_moment());
      case Feature::maximum:
        return maximum();
      case Feature::entropy:
        return joint_entropy();
      case Feature::imc1:
        return constant() ? 0 : -information() / max(entropy(rows()), entropy(columns()));
      case Feature::imc2:
        return constant() ? 0 : __builtin_sqrt(-__builtin_expm1(-2 * information()));
    }
    return kNaN;
  }

  // Every tally's amounts sum to total_.
  const Tally& differences() {
    return collect(differences_, has_differences_, [](const Cell& c) { return abs(c.i - c.j); });
  }
  const Tally& sums() {
    return collect(sums_, has_sums_, [](const Cell& c) { return c.i + c.j; });
  }
  const Tally& rows() {
    if (has_margins_) return rows_;
    if (!cells_.folded) {
      bool has_columns = false;
      collect(columns_, has_columns, [](const Cell& c) { return c.j; });
      return collect(rows_, has_margins_, [](const Cell& c) { return c.i; });
    }
    has_margins_ = true;
    rows_.collect([&](const auto& add) {
      for (const Cell& cell : cells_) add(cell.i, cell.amount / 2), add(cell.j, cell.amount / 2);
    });
    return rows_;
  }
  const Tally& columns() { return rows(), cells_.folded ? rows_ : columns_; }

  template <class Key>
  const Tally& collect(Tally& tally, bool& done, const Key& key_of) {
    if (done) return tally;
    done = true;
    tally.collect([&](const auto& add) {
      for (const Cell& cell : cells_) add(key_of(cell), cell.amount);
    });
    return tally;
  }

  bool constant() { return rows().count() == 1 || columns().count() == 1; }

  template <class Term>
  double mean(const Tally& tally, const Term& term) const {
    return tally.sum([&](double key, double amount) { return amount * term(key); }) / total_;
  }
  // Exact if there is one key.
  double mean(const Tally& tally) const {
    return tally.count() == 1 ? tally.key(0) : mean(tally, [](double key) { return key; });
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
  double covariance() {
    const double x = mean(rows()), y = mean(columns());
    return over_cells([=](double i, double j) { return (i - x) * (j - y); });
  }

  // A folded cell off the diagonal is two entries of the matrix, with half its amount each.
  bool split(const Cell& cell) const { return cells_.folded & (cell.i != cell.j); }

  double second_moment() const {
    double sum = 0;
    for (const Cell& cell : cells_) sum += cell.amount * cell.amount * (1 - 0.5 * split(cell));
    return sum / total_ / total_;
  }
  double maximum() const {
    double most = 0;
    for (const Cell& cell : cells_) most = max(most, cell.amount * (1 - 0.5 * split(cell)));
    return most / total_;
  }

  double n_log_n(double n) const {
    const int whole = int(min<double>(n, EntropyTerms::kCount - 1));
    return whole == n ? kEntropyTerms.n_log_n[whole] : n * __builtin_log(n);
  }
  // Amounts are doubled, which makes whole numbers of a folded matrix's margins.
  double entropy(const Tally& tally) const {
    if (tally.count() == 1) return 0;
    const double sum = tally.sum([&](double, double amount) { return n_log_n(2 * amount); });
    return max(0.0, n_log_n(2 * total_) - sum) / (2 * total_) / wanted_.log_of_base;
  }
  double joint_entropy() {
    if (entropy_ == entropy_) return entropy_;
    double sum = 0, halved = 0;
    for (const Cell& cell : cells_)
      sum += n_log_n(cell.amount), halved += cell.amount * split(cell);
    const double nats = (max(0.0, n_log_n(total_) - sum) + halved * __builtin_log(2.0)) / total_;
    return entropy_ = nats / wanted_.log_of_base;
  }
  double information() { return max(0.0, entropy(rows()) + entropy(columns()) - joint_entropy()); }

  Context& context_;
  const Features& wanted_;
  int levels_;
  Tally rows_, columns_, sums_, differences_;
  Cells cells_{};
  bool has_margins_ = false, has_sums_ = false, has_differences_ = false;
  double total_ = 0, entropy_ = 0;
};

}  // namespace
}  // namespace imkern::IMKERN_ISA
