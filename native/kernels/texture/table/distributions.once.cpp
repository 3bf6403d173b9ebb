// Statistics of a region's values, and of the histogram of its grey levels.
//
// Both start from the distinct values in ascending order, with their counts. Whole numbers that lie
// close together are counted, and any others are sorted.
#include <cmath>

#include "kernels/texture/count_terms.hpp"
#include "kernels/texture/table/formulas.hpp"
#include "kernels/texture/table/sorting.hpp"

namespace imkern {
namespace {

// Finite doubles as unsigned integers in the same order. The low bits that are zeros in whole
// numbers, or in values that were float32, stay zeros.
constexpr uint64_t kSignBit = uint64_t{1} << 63;

uint64_t key_of(double value) {
  uint64_t bits;
  std::memcpy(&bits, &value, sizeof bits);
  const uint64_t magnitude = bits & ~kSignBit;
  return bits & kSignBit ? kSignBit - magnitude : kSignBit + magnitude;
}

double ratio(double numerator, double denominator) {
  return denominator ? numerator / denominator : kNaN;
}

class Distribution {
 public:
  struct Bar {
    double value;
    Index count;
  };

  // `value_at(i)` gives the values.
  template <class ValueAt>
  Distribution(Context& context, Index total_, const ValueAt& value_at)
      : total(total_), pace_(context) {
    double least = value_at(0), greatest = least;
    bool are_whole = true;
    pace_.for_each(total, [&](Index i) {
      const double value = value_at(i);
      least = min(least, value), greatest = max(greatest, value);
      are_whole = are_whole && std::abs(value) < 0x1p53 && value == int64_t(value);
    });
    // Going through so many counters for each value costs no more than a sort.
    constexpr Index kCountersPerValue = 8;
    if (are_whole && greatest - least < kCountersPerValue * total) {
      count_values(value_at, least, Index(greatest - least) + 1);
    } else {
      sort_values(value_at);
    }
  }

  // The sum of `term(value)` over all the values.
  template <class Term>
  double sum(const Term& term) {
    double found = 0;
    pace_.for_each(bars.size(), [&](Index b) { found += bars[b].count * term(bars[b].value); });
    return found;
  }

  // Writes the features that statistics and histograms have in common, and returns their end.
  double* describe(double* out) {
    const double least = bars[0].value, greatest = bars.end()[-1].value, span = greatest - least;
    const double mean = span ? sum([](double x) { return x; }) / total : least;
    // As shares of the span, the fourth powers neither overflow nor vanish.
    double m2 = 0, m3 = 0, m4 = 0;
    pace_.for_each(span ? bars.size() : 0, [&](Index b) {
      const double d = (bars[b].value - mean) / span, squares = bars[b].count * d * d;
      m2 += squares, m3 += squares * d, m4 += squares * d * d;
    });
    m2 /= total, m3 /= total, m4 /= total;
    const double p10 = percentile(10), p25 = percentile(25), median = percentile(50);
    const double p75 = percentile(75), p90 = percentile(90);

    *out++ = mean;
    *out++ = m2 * span * span;
    *out++ = span ? m3 / (m2 * std::sqrt(m2)) : 0;
    *out++ = span ? m4 / (m2 * m2) - 3 : 0;
    *out++ = median;
    *out++ = least;
    *out++ = p10;
    *out++ = p90;
    *out++ = greatest;
    *out++ = p75 - p25;
    *out++ = span;
    *out++ = sum([=](double x) { return std::abs(x - mean); }) / total;
    *out++ = robust_deviation();
    *out++ = sum([=](double x) { return std::abs(x - median); }) / total;
    *out++ = ratio(std::sqrt(m2) * span, mean);
    *out++ = ratio(p75 - p25, p75 + p25);
    return out;
  }

  const Index total;
  Buffer<Bar> bars;

 private:
  template <class ValueAt>
  void count_values(const ValueAt& value_at, double least, Index possible) {
    Buffer<uint32_t> counts(possible);
    pace_.for_each(possible, [&](Index k) { counts[k] = 0; });
    pace_.for_each(total, [&](Index i) { ++counts[Index(value_at(i) - least)]; });
    bars.reset(min(total, possible) + 1);
    Index distinct = 0;
    pace_.for_each(possible, [&](Index k) {
      bars[distinct] = {least + k, counts[k]};
      distinct += counts[k] != 0;
    });
    bars.resize(distinct);
  }

  template <class ValueAt>
  void sort_values(const ValueAt& value_at) {
    Buffer<double> values(total);
    pace_.for_each(total, [&](Index i) { values[i] = value_at(i); });
    sort_by_key(pace_, values, [](double value) { return key_of(value); });
    bars.reset(total);
    Index distinct = 0;
    pace_.for_each(total, [&](Index i) {
      if (i == 0 || values[i] != values[i - 1]) bars[distinct++] = {values[i], 0};
      ++bars[distinct - 1].count;
    });
    bars.resize(distinct);
  }

  // The value that has so many before it in ascending order.
  double of_rank(Index rank) {
    const Bar* bar = bars.data();
    while ((rank -= bar->count) >= 0) ++bar;
    pace_.spend(bar - bars.data());
    return bar->value;
  }

  double percentile(Index percent) {
    const Index rank = (total - 1) * percent / 100, rest = (total - 1) * percent % 100;
    const double below = of_rank(rank);
    return rest ? below + (of_rank(rank + 1) - below) * (rest / 100.0) : below;
  }

  // The values from the 10th percentile to the 90th are found by rank, so that no rounding decides.
  double robust_deviation() {
    const Index tenth = ceil_div(total - 1, 10);
    const double low = of_rank(tenth), high = of_rank(total - 1 - tenth);
    if (low >= high) return low == high ? 0 : kNaN;
    const auto is_in = [=](double x) { return low <= x && x <= high; };
    const double count = sum(is_in), mean = sum([=](double x) { return is_in(x) ? x : 0; }) / count;
    return sum([=](double x) { return is_in(x) ? std::abs(x - mean) : 0; }) / count;
  }

  Pace pace_;
};

// The commonest level; of several, the nearest to the mean, and then the lowest.
double mode_of(Distribution& levels) {
  const double sum = levels.sum([](double level) { return level; });
  const auto from_mean = [&](double level) { return std::abs(level * levels.total - sum); };
  Distribution::Bar mode = levels.bars[0];
  for (const auto bar : levels.bars) {
    const bool wins_tie = bar.count == mode.count && from_mean(bar.value) < from_mean(mode.value);
    if (bar.count > mode.count || wins_tie) mode = bar;
  }
  return mode.value;
}

// Writes the histogram's greatest gradient, the first level that has it, and the same for the
// least.
void describe_gradients(const Buffer<Distribution::Bar>& bars, Index level_count, double* out) {
  double &greatest = out[0], &greatest_at = out[1], &least = out[2], &least_at = out[3];
  greatest = -kInfinity, least = kInfinity;
  const Distribution::Bar* next = bars.begin();  // the first bar from the level below onwards
  const auto count_at = [&](Index level) -> Index {
    const Distribution::Bar* bar = next;
    while (bar < bars.end() && bar->value < level) ++bar;
    return bar < bars.end() && bar->value == level ? bar->count : 0;
  };
  for (Index level = 1; level <= level_count; ++level) {
    const Index below = max<Index>(level - 1, 1), above = min(level + 1, level_count);
    while (next < bars.end() && next->value < below) ++next;
    const double gradient =
        double(count_at(above) - count_at(below)) / max<Index>(above - below, 1);
    if (gradient > greatest) greatest = gradient, greatest_at = level;
    if (gradient < least) least = gradient, least_at = level;
    // Far from any bar the gradient stays 0, so one such level stands for all up to the next bar.
    if (next == bars.end()) break;
    level = max(level, Index(next->value) - 2);
  }
}

}  // namespace

void statistics_features(Context& context, const double* values, Index count, double* out) {
  Distribution distribution(context, count, [=](Index i) { return values[i]; });
  out = distribution.describe(out);
  const double energy = distribution.sum([](double x) { return x * x; });
  *out++ = energy;
  *out++ = std::sqrt(energy / count);
}

void histogram_features(Context& context, const uint32_t* levels, Index count, Index level_count,
                        double* out) {
  Distribution distribution(context, count, [=](Index i) { return levels[i] + 1.0; });
  WideSum terms = 0;
  double squares = 0;
  for (const auto bar : distribution.bars)
    terms += count_term(bar.count), squares += bar.count * bar.count;
  out = distribution.describe(out);
  *out++ = mode_of(distribution);
  *out++ = entropy_of_counts(count, terms) / std::log(2.0);
  *out++ = squares / count / count;
  describe_gradients(distribution.bars, level_count, out);
}

}  // namespace imkern
