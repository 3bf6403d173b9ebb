// The sums of one step of Lloyd's algorithm, from a tree.
//
// A box that has only one candidate (see sieve.hpp) gives it its totals, and its points are never
// read. That leaves the leaves on the borders between clusters, whose points are measured exactly
// against the two or three centres that meet there.
#include "kernels/clustering/declarations.hpp"
#include "kernels/clustering/tree/sieve.hpp"

namespace imkern::IMKERN_ISA {
namespace {

// One thread's sums over the points of contested leaves.
template <class Features>
class BorderSums {
 public:
  BorderSums(const Fields& fields, Features features, const double* centers, Index clusters)
      : fields_(fields),
        features_(features),
        centers_(centers),
        sums_(clusters * (features + 1)),
        touched_(clusters, false) {}

  [[gnu::flatten]] void add_leaf(Index begin, Index end, Candidates candidates) {
    for (Index i = 0; i < candidates.count; ++i) touch(candidates.numbers[i]);
    for (Index first = begin; first < end; first += kHandPoints) {
      Handful points(fields_, features_, first, end);
      Winners winners;
      find_winners(points, candidates, winners);
      if (fields_.weighted) weigh(points);
      for (Index i = 0; i < candidates.count; ++i) {
        LaneSums* sums = &sums_[candidates.numbers[i] * (features_ + 1)];
        for_each_feature(features_, [&](Index f) { add(points.values[f], winners, i, sums[f]); });
        add(points.weights, winners, i, sums[features_]);
      }
    }
  }

  // Adds these sums to a task's others, and starts again.
  void drain(double* sums) {
    for (const int32_t cluster : to_drain_) {
      const Index row = cluster * (features_ + 1);
      for (Index f = 0; f <= features_; ++f) sums[row + f] += sums_[row + f].total();
      touched_[cluster] = false;
    }
    to_drain_.reset(0);
  }

 private:
  // For each point, a place in the list of candidates; -1 beyond the leaf.
  using Winners = Masks[kHandVectors];

  // A task meets few of the clusters, so only their sums are cleared and drained.
  void touch(int32_t cluster) {
    if (touched_[cluster]) return;
    touched_[cluster] = true;
    to_drain_.push(cluster);
    fill(&sums_[cluster * (features_ + 1)], features_ + 1, LaneSums{});
  }

  // The nearest candidates, and the first on a tie.
  void find_winners(const Handful<Features>& points, Candidates candidates,
                    Winners& winners) const {
    PerPointInHand least, distances;
    points.measure(centers_ + candidates.numbers[0] * features_, least);
    unroll<kHandVectors>([&](auto v) { winners[v] = Masks{}; });
    for (Index i = 1; i < candidates.count; ++i) {
      points.measure(centers_ + candidates.numbers[i] * features_, distances);
      unroll<kHandVectors>([&](auto v) {
        winners[v] = distances[v] < least[v] ? splat(int64_t{i}) : winners[v];
        least[v] = min(distances[v], least[v]);
      });
    }
    unroll<kHandVectors>([&](auto v) { winners[v] = points.in_leaf(v) ? winners[v] : -1; });
  }

  void weigh(Handful<Features>& points) const {
    for_each_feature(features_, [&](Index f) {
      unroll<kHandVectors>([&](auto v) { points.values[f][v] *= points.weights[v]; });
    });
  }

  // Adds the terms of the points that one candidate has won.
  static void add(const PerPointInHand& terms, const Winners& winners, Index place, LaneSums& sum) {
    LaneSums more = sum;
    unroll<kHandVectors>([&](auto v) {
      Doubles& part = more.parts[v % LaneSums::kParts];
      part = winners[v] == place ? part + terms[v] : part;
    });
    sum = more;
  }

  const Fields& fields_;
  Features features_;
  const double* centers_;
  Buffer<LaneSums> sums_;
  Buffer<bool> touched_;
  Buffer<int32_t> to_drain_;
};

// Lists the centres that repeat no earlier one. A repeat can't win, yet no box would be rid of it.
void list_distinct(const double* centers, Index clusters, Index features, Buffer<int32_t>& list) {
  Buffer<int32_t> table(4 * clusters, -1);  // open addressing, by a hash of the coordinates
  for (Index c = 0; c < clusters; ++c) {
    constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
    const double* center = centers + c * features;
    uint64_t hash = 0;
    for (Index f = 0; f < features; ++f) {
      hash = (hash ^ hash >> 32 ^ __builtin_bit_cast(uint64_t, center[f])) * kGoldenRatio;
    }
    Index slot = (hash >> 32) % table.size();
    while (table[slot] >= 0 &&
           std::memcmp(centers + table[slot] * features, center, features * sizeof(double))) {
      slot = (slot + 1) % table.size();
    }
    if (table[slot] < 0) list.push(table[slot] = int32_t(c));
  }
}

// Each family of one level is a task, with sums of its own. This is the lowest level whose tasks
// are few, and whose sums take no more than two bytes a point.
Level level_of_tasks(const Tree& tree, Index cells) {
  const Index most = min<Index>(32, 2 * tree.fields.count / (cells * sizeof(double)));
  Level level = tree.top();
  while (!tree.is_lowest(level) && tree.below(level).size() <= most) level = tree.below(level);
  return level;
}

}  // namespace

Index sum_by_boxes(Context& context, const PointTree& given, const View& center_view,
                   const View& out) {
  const Tree tree(given);
  const double* centers = static_cast<const double*>(center_view.data);
  const Index clusters = center_view.shape[0], cells = size(out);
  Buffer<int32_t> distinct;
  list_distinct(centers, clusters, tree.fields.features, distinct);

  const Level level = level_of_tasks(tree, cells);
  const Index task_count = level.size();
  Buffer<double> partial(task_count * cells, 0);
  Index all_measured = 0;
  const double cost = 0.015 * tree.fields.count * tree.fields.features * __builtin_sqrt(clusters);
  visit_colours(tree.fields.features, [&](auto features) {
    parallel_region(context, task_count, cost, [&](Tasks& tasks) {
      Walker walker(context, tree, features, centers, clusters);
      BorderSums border(tree.fields, features, centers, clusters);
      double* sums = nullptr;
      Index measured = 0;
      const auto take_whole_boxes = [&](const Family& family, const auto& sieve,
                                        uint32_t contested) {
        for_each_bit(family.every_box() & ~contested, [&](Index box) {
          const double* __restrict totals = family.totals + box * (features + 1);
          double* __restrict sum = sums + sieve.favourite(box) * (features + 1);
          for (Index f = 0; f <= features; ++f) sum[f] += totals[f];
        });
        return contested;
      };
      const auto take_points = [&](Index begin, Index end, Candidates candidates) {
        border.add_leaf(begin, end, candidates);
        measured += (end - begin) * candidates.count;
      };
      for (Index task; tasks.next(task);) {
        sums = &partial[task * cells];
        walker.walk(tree.family(level.begin + task), {distinct.data(), distinct.size()},
                    take_whole_boxes, take_points);
        border.drain(sums);
      }
      const Tasks::Lock lock(tasks);
      all_measured += measured;
    });
  });

  double* __restrict sums = static_cast<double*>(out.data);
  fill(sums, cells, 0.0);
  for (Index task = 0; task < task_count; ++task) {
    for (Index cell = 0; cell < cells; ++cell) sums[cell] += partial[task * cells + cell];
  }
  return all_measured;
}

}  // namespace imkern::IMKERN_ISA
