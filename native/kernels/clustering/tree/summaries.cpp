// Summaries of a tree's sorted points: their variance, and the boxes and totals. A leaf's box is
// measured from its points, and any other from the level below. tree.hpp draws the levels.
#include "kernels/clustering/declarations.hpp"
#include "kernels/clustering/tree/tree.hpp"

namespace imkern::IMKERN_ISA {
namespace {

double least_lane(Doubles lanes) {
  const auto lesser = [](Masks a, Masks b) { return Masks(min(Doubles(a), Doubles(b))); };
  return __builtin_bit_cast(double, fold(Masks(lanes), lesser));
}

void measure_leaf(const Tree& tree, const Family& family, Index box) {
  const Index features = tree.fields.features;
  const Index begin = tree.starts[family.eldest + box], end = tree.starts[family.eldest + box + 1];
  Doubles low[kMostFeatures], high[kMostFeatures];
  LaneSums sums[kMostFeatures], weight{};
  for (Index f = 0; f < features; ++f) {
    low[f] = splat(kInfinity);
    high[f] = splat(-kInfinity);
    sums[f] = {};
  }
  for (Index first = begin; first < end; first += kHandPoints) {
    const Handful points(tree.fields, features, first, end);
    unroll<kHandVectors>([&](auto v) { weight.add(v, points.weights[v]); });
    for_each_feature(features, [&](Index f) {
      unroll<kHandVectors>([&](auto v) {
        const Doubles values = points.values[f][v];
        low[f] = points.in_leaf(v) ? min(values, low[f]) : low[f];
        high[f] = points.in_leaf(v) ? max(values, high[f]) : high[f];
        sums[f].add(v, points.weights[v] * values);
      });
    });
  }
  double* totals = family.totals + box * (features + 1);
  for (Index f = 0; f < features; ++f) {
    family.low[f * kFamily + box] = least_lane(low[f]);
    family.high[f * kFamily + box] = -least_lane(-high[f]);
    totals[f] = sums[f].total();
  }
  totals[features] = weight.total();
}

void measure_branch(const Tree& tree, const Family& family, Index box) {
  const Index features = tree.fields.features;
  const Family held = tree.family_in(family.eldest + box);
  double* totals = family.totals + box * (features + 1);
  for (Index f = 0; f < features; ++f) {
    double low = kInfinity, high = -kInfinity;
    for (Index child = 0; child < held.boxes; ++child) {
      low = min(low, held.low[f * kFamily + child]);
      high = max(high, held.high[f * kFamily + child]);
    }
    family.low[f * kFamily + box] = low;
    family.high[f * kFamily + box] = high;
  }
  for (Index child = 0; child < held.boxes; ++child) {
    for (Index f = 0; f <= features; ++f) totals[f] += held.totals[child * (features + 1) + f];
  }
}

// Measures the levels below this one, and then this one.
void measure_up_to(Context& context, const Tree& tree, Level level) {
  constexpr Index kTaskFamilies = 64;
  const bool of_leaves = tree.is_lowest(level);
  if (!of_leaves) measure_up_to(context, tree, tree.below(level));
  const Index features = tree.fields.features;
  const double cost = features * (of_leaves ? 0.3 * tree.fields.count : 100.0 * level.size());
  const Chunks chunks{level.size(), kTaskFamilies};
  parallel_for(context, chunks.count(), cost, [&](Index chunk) {
    for (Index i = chunks.begin(chunk); i < chunks.end(chunk); ++i) {
      const Family family = tree.family(level.begin + i);
      fill(family.low, (3 * features + 1) * kFamily, 0.0);
      for (Index box = 0; box < family.boxes; ++box) {
        (of_leaves ? measure_leaf : measure_branch)(tree, family, box);
      }
    }
  });
}

// The mean of one feature's differences from `origin`, or of their squares.
double mean_about(Context& context, const Field& field, Index count, double origin, bool squared) {
  constexpr Index kChunkPoints = 1 << 16;
  const Chunks chunks{count, kChunkPoints};
  Buffer<double> partial(chunks.count());
  parallel_for(context, chunks.count(), 0.1 * count, [&](Index chunk) {
    LaneSums sums{};
    for (Index first = chunks.begin(chunk), end = chunks.end(chunk); first < end;
         first += kHandPoints) {
      PerPointInHand values;
      field.read(first, values);
      unroll<kHandVectors>([&](auto v) {
        const Doubles step = among_first(end - first, v) ? values[v] - origin : 0;
        sums.add(v, squared ? step * step : step);
      });
    }
    partial[chunk] = sums.total();
  });
  double total = 0;
  for (const double sum : partial) total += sum;
  return total / count;
}

}  // namespace

void measure_boxes(Context& context, const PointTree& given) {
  const Tree tree(given);
  measure_up_to(context, tree, tree.top());
}

double mean_variance(Context& context, const PointTree& tree) {
  const Fields fields(tree);
  double total = 0;
  for (Index f = 0; f < fields.features; ++f) {
    const double mean = mean_about(context, fields.feature[f], fields.count, 0, false);
    total += mean_about(context, fields.feature[f], fields.count, mean, true);
  }
  return total / fields.features;
}

}  // namespace imkern::IMKERN_ISA
