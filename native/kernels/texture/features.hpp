// Texture features from the non-zero cells of a co-occurrence matrix.
//
// For a matrix of counts, their bits don't depend on the order of the cells: sums over cells are
// exact integers, and sums of floats go through levels in ascending order, or through sorted cells.
#pragma once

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

// An entropy that keeps its precision when one amount is nearly the whole, for a logarithm an
// amount.
class CarefulEntropy {
 public:
  explicit CarefulEntropy(double total) : total_(total) {}

  void add(double amount) {
    if (2 * amount > total_) {
      major_ = amount;
    } else {
      rest_ += amount;
      terms_ += amount * __builtin_log(total_ / amount);
    }
  }

  double nats() const {
    return (terms_ + (major_ > 0 ? major_ * __builtin_log1p(rest_ / major_) : 0)) / total_;
  }

  // The usual way subtracts nearly equal sums, and is left for this one below so many nats.
  static constexpr double kWantedBelow = 1.0 / 64;

 private:
  double total_, major_ = 0, rest_ = 0, terms_ = 0;
};

// One thread's scratch for finding features.
class FeatureFinder {
 public:
  FeatureFinder(Context& context, const Features& wanted, int levels)
      : context_(context),
        wanted_(wanted),
        levels_(levels),
        room_(levels),
        rows_(levels),
        columns_(levels),
        sums_(2 * levels),
        differences_(levels),
        keys_(2 * levels) {
    for (Index f = 0; f < wanted.count; ++f) needs_ |= needs_of(wanted.list[f]);
  }

  // Goes on with matrices of another size.
  void use_levels(int levels) {
    levels_ = levels;
    if (levels <= room_) return;
    room_ = max(levels, 2 * room_);
    rows_.widen(room_), columns_.widen(room_), differences_.widen(room_);
    sums_.widen(2 * room_), keys_.widen(2 * room_);
  }

  // Writes the wanted features `stride` apart; NaN if the matrix is empty.
  void find(const Cells& cells, double* out, Index stride) {
    cells_ = cells;
    const Bins bins = open();
    finish(bins, gather(bins), out, stride);
  }

  // The same for a band, unless the features need a list of cells.
  bool takes_bands() const { return !(needs_ & kCells); }
  void find(Band& band, double* out, Index stride) {
    cells_ = {nullptr, 0, /*folded=*/true, /*counts=*/true};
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
      case Feature::difference_second_moment:
        return differences_.sum([](double, double amount) { return amount * amount; }) /
               differences_.total / differences_.total;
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
        return autocorrelation();
      case Feature::max_correlation:
        return constant() ? 1 : max_correlation(context_, sorted_cells(), levels_);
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

  // This is kept out of line so that its loop has the registers to itself.
  [[gnu::noinline]] Totals gather(const Bins bins) const {
    double total = 0;
    int32_t low = levels_, high = 0;
    for (const auto [i, j, amount] : cells_) {
      total += amount;
      low = min(low, min(i, j)), high = max(high, max(i, j));
      if (bins.differences) bins.differences[abs(i - j)] += amount;
      if (bins.sums) bins.sums[i + j] += amount;
      if (bins.rows) {
        bins.rows[i] += amount;
        bins.columns[j] += amount;
      }
    }
    Totals t{total, low, high, 0, 0, 0, 0};
    if ((needs_ & kEntries) && cells_.counts) {
      t.amount < CountTerms::kValues ? sum_entries<uint64_t>(t) : sum_entries<WideSum>(t);
    }
    return t;
  }

  // Sum is wide enough for the term of the whole amount.
  template <class Sum>
  [[gnu::noinline]] void sum_entries(Totals& t) const {
    constexpr bool kListed = sizeof(Sum) == sizeof(uint64_t);
    const bool all_single = !cells_.folded;
    Sum terms = 0, squares = 0, single_squares = 0;
    uint64_t singles = 0;
    for (const auto [i, j, amount] : cells_) {
      const uint64_t n = int64_t(amount), single = (all_single | (i == j)) * n;
      terms += kListed ? kCountTerms.values[n] : Sum(count_term(n));
      squares += Sum(n) * n;
      singles += single, single_squares += Sum(single) * single;
    }
    t.terms = terms, t.squares = squares, t.singles = singles, t.single_squares = single_squares;
  }

  [[gnu::noinline]] void finish(const Bins& bins, const Totals& t, double* out, Index stride) {
    total_ = t.amount;
    if (total_ > 0) summarize(bins, t);
    for (Index f = 0; f < wanted_.count; ++f) {
      checkpoint_if_large();
      out[f * stride] = total_ > 0 ? value(wanted_.list[f]) : kNaN;
    }
  }

  // For use between passes over the cells, of which thousands of levels can make very many.
  void checkpoint_if_large() {
    constexpr Index kManyCells = 1 << 20;
    if (cells_.count > kManyCells) context_.checkpoint();
  }

  // Other amounts than counts come only from a whole matrix, and so in one order.
  Cells sorted_cells() { return cells_.counts ? sorted_.of(cells_, levels_) : cells_; }

  // A folded cell off the diagonal is two entries of the matrix, with half its amount each. That
  // halves its square, and adds ln 2 to the entropy of its share.
  void summarize_entries(const Totals& t) {
    double squares = 0, halved = 0, nats = 0;
    if (cells_.counts) {
      squares = double(t.squares + t.single_squares) / 2;
      halved = total_ - t.singles;
      nats = entropy_of_counts(total_, t.terms);
    } else {
      for (const auto [i, j, amount] : cells_) {
        const bool twofold = cells_.folded && i != j;
        squares += amount * amount / (twofold ? 2 : 1);
        halved += twofold ? amount : 0;
      }
    }
    // A band has no list of cells, and too few pairs to need care.
    const bool is_small = cells_.counts && total_ <= CountTerms::kSteps;
    if (!is_small && nats < CarefulEntropy::kWantedBelow) {
      CarefulEntropy careful(total_);
      for (const Cell& cell : sorted_cells()) careful.add(cell.amount);
      nats = careful.nats();
    }
    second_moment_ = squares / total_ / total_;
    entropy_ = (nats + halved / total_ * __builtin_log(2.0)) / wanted_.log_of_base;
  }

  void summarize(const Bins& bins, const Totals& t) {
    if (needs_ & kEntries) summarize_entries(t);

    // Look for the keys in use through their range or through the cells, whichever is quicker.
    constexpr Index kKeysPerCell = 4;
    const auto close = [&](Tally& tally, int32_t first, int32_t last, const auto& keys_of) {
      const auto keys_of_cells = [&](const auto& body) {
        for (const Cell& cell : cells_) keys_of(cell, body);
      };
      checkpoint_if_large();
      tally.close([&](const auto& body) {
        if (!cells_.cells || last - first < kKeysPerCell * cells_.count) {
          for (int32_t key = first; key <= last; ++key) body(key);
        } else {
          keys_.in_order(keys_of_cells, first, last, body);
        }
      });
      if (!cells_.counts) tally.refine_mean();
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
    return mean(tally, [&tally](double key) {
      const double d = tally.from_mean(key);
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
  double autocorrelation() const {
    const int64_t first = wanted_.first_level;
    if (!cells_.counts)
      return over_cells([=](double i, double j) { return (i + first) * (j + first); });
    WideSum sum = 0;
    for (const auto [i, j, n] : cells_)
      sum += WideSum(int64_t(n)) * uint64_t((i + first) * (j + first));
    return double(sum) / total_;
  }
  double correlation() const {
    if (cells_.folded) {
      return 1 - mean(differences_, [](double d) { return d * d; }) / (2 * moment<2>(rows_));
    }
    const auto product = [&](double i, double j) {
      return rows_.from_mean(i) * columns_.from_mean(j);
    };
    return over_cells(product) / __builtin_sqrt(moment<2>(rows_)) /
           __builtin_sqrt(moment<2>(columns_));
  }

  double maximum() const {
    double most = 0;
    for (const auto [i, j, amount] : cells_)
      most = max(most, cells_.folded && i != j ? amount / 2 : amount);
    return most / total_;
  }

  double entropy(const Tally& tally) const {
    if (tally.count() == 1) return 0;
    if (cells_.counts) {
      WideSum terms = 0;
      for (Index i = 0; i < tally.count(); ++i) terms += count_term(int64_t(tally.amount(i)));
      const double nats = entropy_of_counts(tally.total, terms);
      if (nats >= CarefulEntropy::kWantedBelow) return nats / wanted_.log_of_base;
    }
    CarefulEntropy careful(tally.total);
    for (Index i = 0; i < tally.count(); ++i) careful.add(tally.amount(i));
    return careful.nats() / wanted_.log_of_base;
  }
  // The mutual information. It leaves the margins' entropies behind.
  double information() {
    auto& [x, y] = margin_entropies_;
    if (x != x) x = entropy(rows_), y = cells_.folded ? x : entropy(columns_);
    return max(0.0, x + y - entropy_);
  }

  Context& context_;
  const Features& wanted_;
  int levels_, room_, needs_ = 0;  // the tallies have room for so many levels
  Tally rows_, columns_, sums_, differences_;
  KeySet keys_;
  SortedCells sorted_;
  Cells cells_{};
  double total_ = 0, second_moment_ = 0, entropy_ = 0, margin_entropies_[2] = {};
};

}  // namespace
}  // namespace imkern::IMKERN_ISA
