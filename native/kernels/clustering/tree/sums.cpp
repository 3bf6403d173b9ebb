// The sums of one step of Lloyd's algorithm, from a tree.
//
// A walk down the tree carries the centres that are still candidates (see sieve.hpp). A box that
// has only one gives it its totals, and its points are never read. That leaves the leaves on the
// borders between clusters, whose points choose between the few centres that meet there (see
// border.hpp).
#include "kernels/clustering/declarations.hpp"
#include "kernels/clustering/tree/border.hpp"
#include "kernels/clustering/tree/sieve.hpp"

namespace imkern::IMKERN_ISA {
namespace {

// One thread's walks.
template <class Features>
class Walker {
 public:
  Walker(Context& context, const Tree& tree, Features features, const double* centers,
         Index clusters, double gap)
      : context_(context),
        tree_(tree),
        features_(features),
        centers_(centers),
        clusters_(clusters),
        border_(tree.fields, features, centers, clusters, gap),
        distances_(clusters),
        reaches_(tree.levels() * clusters),
        lists_(tree.levels() * clusters) {}

  // Adds a family's points to the clusters' sums.
  void add(const Family& family, Candidates candidates, double* sums) {
    walk(family, candidates, 0, sums);
    border_.drain(sums);
  }

  Index comparisons = 0;  // of a point with a centre

 private:
  // Each candidate that is sifted may then be scored against eight long leaves.
  static constexpr Index kSiftsPerCheckpoint = 2048;

  [[gnu::noinline]] void walk(const Family& family, Candidates candidates, Index depth,
                              double* sums) {
    if ((sifted_ += candidates.count) > kSiftsPerCheckpoint) context_.checkpoint(), sifted_ = 0;
    uint8_t* reaches = &reaches_[depth * clusters_];
    int32_t* list = &lists_[depth * clusters_];
    for_each_bit(sift(family, candidates, reaches, sums), [&](Index i) {
      Index count = 0;
      for (Index c = 0; c < candidates.count; ++c) {
        list[count] = candidates.numbers[c];
        count += reaches[c] >> i & 1;
      }
      const Index box = family.eldest + i;
      if (box >= tree_.leaves) return walk(tree_.family_in(box), {list, count}, depth + 1, sums);
      const Index begin = tree_.starts[box], end = tree_.starts[box + 1];
      border_.add_leaf(begin, end, {list, count});
      comparisons += (end - begin) * count;
    });
  }

  // Gives each candidate's entry in `reaches` a bit for each box in which it may win. Adds to the
  // sums the boxes that have one candidate, and returns a bit for each of the others.
  [[gnu::flatten, gnu::noinline]] uint32_t sift(const Family& family, Candidates candidates,
                                                uint8_t* __restrict reaches, double* sums) {
    const double* centers = centers_;
    PerBox* distances = distances_.data();
    Sieve<Features> sieve(family, features_);
    for (Index c = 0; c < candidates.count; ++c)
      distances[c] = sieve.offer(candidates.numbers[c], centers);
    uint32_t reached = 0, contested = 0;
    for (Index c = 0; c < candidates.count; ++c) {
      const uint32_t boxes =
          sieve.may_win(centers + candidates.numbers[c] * features_, distances[c]);
      reaches[c] = uint8_t(boxes);
      contested |= reached & boxes;
      reached |= boxes;
    }
    for_each_bit(family.every_box() & ~contested, [&](Index i) {
      const double* __restrict totals = family.totals + i * (features_ + 1);
      double* __restrict sum = sums + sieve.favourite(i) * (features_ + 1);
      for (Index f = 0; f <= features_; ++f) sum[f] += totals[f];
    });
    return family.every_box() & contested;
  }

  Context& context_;
  const Tree& tree_;
  Features features_;
  const double* centers_;
  Index clusters_, sifted_ = 0;
  BorderSums<Features> border_;
  Buffer<PerBox> distances_;
  Buffer<uint8_t> reaches_;  // for each depth
  Buffer<int32_t> lists_;    // for each depth, the candidates of the box that is open
};

// The greatest magnitude of any coordinate of a point or a centre.
double largest_coordinate(const Tree& tree, const double* centers, Index clusters) {
  const Family root = tree.family(tree.root);
  double largest = 0;
  for (Index i = 0; i < tree.fields.features * kFamily; ++i)
    largest = max(largest, max(-root.low[i], root.high[i]));
  for (Index i = 0; i < tree.fields.features * clusters; ++i)
    largest = max(largest, abs(centers[i]));
  return largest;
}

// Lists the centres that repeat no earlier one. A repeat can't win, yet no box would be rid of it.
void list_distinct(const double* centers, Index clusters, Index features, Buffer<int32_t>& list) {
  Buffer<int32_t> table(4 * clusters, -1);  // open addressing, by a hash of the coordinates
  for (Index c = 0; c < clusters; ++c) {
    constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
    const double* center = centers + c * features;
    uint64_t hash = 0;
    for (Index f = 0; f < features; ++f) {
      hash = (hash ^ hash >> 32 ^ bits_of(center[f])) * kGoldenRatio;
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
  const double gap = safe_gap(tree.fields.features, largest_coordinate(tree, centers, clusters));

  const Level level = level_of_tasks(tree, cells);
  const Index task_count = level.size();
  Buffer<double> partial(task_count * cells, 0);
  Index comparisons = 0;
  const double cost = 0.015 * tree.fields.count * tree.fields.features * __builtin_sqrt(clusters);
  visit_colours(tree.fields.features, [&](auto features) {
    parallel_region(context, task_count, cost, [&](Tasks& tasks) {
      Walker walker(context, tree, features, centers, clusters, gap);
      for (Index task; tasks.next(task);) {
        walker.add(tree.family(level.begin + task), {distinct.data(), distinct.size()},
                   &partial[task * cells]);
      }
      const Tasks::Lock lock(tasks);
      comparisons += walker.comparisons;
    });
  });

  double* __restrict sums = static_cast<double*>(out.data);
  fill(sums, cells, 0.0);
  for (Index task = 0; task < task_count; ++task) {
    for (Index cell = 0; cell < cells; ++cell) sums[cell] += partial[task * cells + cell];
  }
  return comparisons;
}

}  // namespace imkern::IMKERN_ISA
