// Sorting points into the leaves of a k-d tree.
//
// A range of points is split at the mean of its widest feature, both judged from a small sample,
// and so are its two parts, until each is short enough to be a leaf. With one feature this is a
// quicksort that stops early. A split first flags the points that go to the upper part, a bit for
// each, and then moves every column by those flags, a vector at a time:
//
//     red      12 90 31 77 64 20        12 31 20 | 90 77 64
//     green     a  b  c  d  e  f    →    a  c  f |  b  d  e
//     flags     0  1  0  1  1  0
//
// Where the whole sample is one point, its copies are split from the rest. They need no more
// sorting, and make long leaves whose boxes are points. So a flat colour costs little from then on.
//
// The order affects no label, but it is the order of the sums, so it depends on the points alone.
#include "kernels/clustering/declarations.hpp"
#include "kernels/clustering/tree/fields.hpp"

namespace imkern::IMKERN_ISA {
namespace {

// Longer leaves are quicker to sort and to sift, but more of their points have to be measured.
constexpr Index kLeafPoints = 128;
constexpr Index kEqualLeafPoints = 1024;  // for copies of one point
constexpr Index kSamplePoints = 16;
constexpr Index kTaskPoints = 1 << 15;  // a range that one thread sorts within its own cache
// Only contrived points need more splits than this. They are then cut into leaves as they lie.
constexpr Index kDeepest = 96;
constexpr double kNanosecondsPerMove = 0.2;  // of one word, in one split

static_assert(kLeafPoints >= kWordPixels, "a range that is split must fill a word of flags");
static_assert(kLeafPoints >= 4 * PointTree::kPointsPerLeaf, "see LeafList");

struct Range {
  Index begin, end;
  Index depth;  // how many splits have made it
  Index rift;   // the depth of the range that was split at `begin`
  bool equal;   // whether it is known to hold copies of one point

  Index size() const { return end - begin; }
  bool splits() const { return size() > kLeafPoints && !equal && depth <= kDeepest; }
};

// Copies those of 64 words whose bits are set, and returns the copy's end. A vector's worth of room
// after that may be overwritten.
[[gnu::always_inline]] inline uint32_t* copy_chosen(uint64_t chosen, const uint32_t* from,
                                                    uint32_t* to) {
#if defined(__AVX2__)
  pack_lanes<1>(chosen, reinterpret_cast<const int32_t*>(from), reinterpret_cast<int32_t*>(to));
  return to + count_bits(chosen);
#else
  for (; chosen; chosen = without_lowest_bit(chosen)) *to++ = from[lowest_bit(chosen)];
  return to;
#endif
}

// One thread's means of splitting ranges.
class Splitter {
 public:
  Splitter(Context& context, const PointTree& tree, const Fields& fields)
      : context_(context), tree_(tree), fields_(fields) {}

  // The range must be longer than a leaf. Neither part is empty, unless all its points are equal.
  [[gnu::noinline]] void split(const Range& range, Range& lower, Range& upper) {
    flags_.reset(ceil_div(range.size(), kWordPixels));
    const Cut cut = choose_cut(range);
    const Index flagged = cut.field ? flag_above(range, cut) : flag_different(range);
    Index middle = range.end - flagged;
    if (0 < flagged && flagged < range.size()) {
      move_flagged_to_end(range, flagged);
    } else if (cut.field) {
      middle = range.begin + range.size() / 2;  // rounding, or infinity, has spoilt the cut
    }
    lower = {range.begin, middle, range.depth + 1, range.rift, !cut.field};
    upper = {middle, range.end, range.depth + 1, range.depth, false};
  }

 private:
  struct Cut {
    const Field* field;  // null if the sample is all one point
    double pivot;
  };

  static Index sample_point(const Range& range, Index i) {
    return range.begin + range.size() * (2 * i + 1) / (2 * kSamplePoints);
  }

  Cut choose_cut(const Range& range) const {
    Cut cut{nullptr, 0};
    double widest = 0;
    for (Index f = 0; f < fields_.features; ++f) {
      const Field& field = fields_.feature[f];
      double low = kInfinity, high = -kInfinity, sum = 0;
      for (Index i = 0; i < kSamplePoints; ++i) {
        const double value = field.value(sample_point(range, i));
        low = min(value, low);
        high = max(value, high);
        sum += value;
      }
      if (high - low > widest) widest = high - low, cut = {&field, sum / kSamplePoints};
    }
    return cut;
  }

  // A range is taken in blocks of 64 points, with a word of flags for each. The last block ends
  // where the range does, so it may overlap the one before. These are its other points.
  static uint64_t own_points_of_last_block(const Range& range) {
    return ~uint64_t{0} << (round_up(range.size(), kWordPixels) - range.size());
  }

  // Fills the flags from `flags_at(point)`, which gives kStep of them, and counts those set.
  template <Index kStep, class FlagsAt>
  [[gnu::flatten]] Index flag(const Range range, const FlagsAt& flags_at) const {
    uint64_t* flags = flags_.data();
    Index flagged = 0;
    for (Index next = range.begin; next < range.end; next += kWordPixels) {
      const Index first = min(next, range.end - kWordPixels);
      uint64_t word = 0;
      for (Index i = 0; i < kWordPixels; i += kStep) word |= uint64_t{flags_at(first + i)} << i;
      if (first < next) word &= own_points_of_last_block(range);
      *flags++ = word;
      flagged += count_bits(word);
    }
    return flagged;
  }

  Index flag_above(const Range& range, const Cut& cut) const {
    const Field field = *cut.field;
    if (field.kind == Field::Kind::Integer) {
      const Vec<uint32_t> pivot = splat(field.encode(__builtin_floor(cut.pivot)));
      return flag<kLanes<int32_t>>(range, [&](Index point) {
        return lanes_above(load(field.words + point) & uint32_t(field.mask), pivot);
      });
    }
    if (field.kind == Field::Kind::Float) {
      const Vec<float> pivot = splat(float(cut.pivot));
      return flag<kLanes<float>>(range, [&](Index point) {
        return lanes_above(Vec<float>(load(field.words + point)), pivot);
      });
    }
    const Doubles pivot = splat(cut.pivot);
    return flag<kDoubles>(range, [&](Index point) {
      Doubles values[1];
      field.read(point, values);
      return lanes_above(values[0], pivot);
    });
  }

  // Flags the points that differ from the sample's.
  Index flag_different(const Range& range) const {
    const Index model = sample_point(range, 0);
    return flag<kLanes<int32_t>>(range, [&](Index point) {
      Vec<uint32_t> differ{};
      for (Index c = 0; c < fields_.feature_columns; ++c) {
        differ |= load(column(c) + point) ^ column(c)[model];
      }
      return lanes_above(differ, Vec<uint32_t>{});
    });
  }

  uint32_t* column(Index number) const {
    return static_cast<uint32_t*>(tree_.words.data) + number * tree_.words.shape[1];
  }

  void move_flagged_to_end(const Range& range, Index flagged) {
    aside_.reset(flagged + kWordPixels + kLanes<uint32_t>);
    for (Index c = 0; c < tree_.words.shape[0]; ++c) move_column(column(c), range);
    if (tree_.origins.data) move_column(static_cast<uint32_t*>(tree_.origins.data), range);
  }

  // The lower part closes up in place, while the upper is set aside. The last block's share of the
  // lower part is set aside too, in front, since a vector of it might overrun the range.
  [[gnu::flatten, gnu::noinline]] void move_column(uint32_t* values, const Range& range) const {
    constexpr Index kLongRange = 1 << 20;
    if (range.size() > kLongRange) context_.checkpoint();
    const uint64_t *flags = flags_.data(), *const last_flags = flags_.end() - 1;
    const uint32_t* const last_block = values + range.end - kWordPixels;
    const uint64_t last_lower = own_points_of_last_block(range) & ~*last_flags;
    uint32_t* kept_end = values + range.begin;
    uint32_t* aside_end = copy_chosen(last_lower, last_block, aside_.data());
    for (const uint32_t* block = kept_end; flags < last_flags; block += kWordPixels) {
      const uint64_t upper = *flags++;
      aside_end = copy_chosen(upper, block, aside_end);
      kept_end = copy_chosen(~upper, block, kept_end);
    }
    aside_end = copy_chosen(*last_flags, last_block, aside_end);
    std::memcpy(kept_end, aside_.data(), (aside_end - aside_.data()) * sizeof(uint32_t));
  }

  Context& context_;
  const PointTree& tree_;
  const Fields& fields_;
  Buffer<uint64_t> flags_;
  Buffer<uint32_t> aside_;
};

struct Leaf {
  Index begin, rift;
};

// Consecutive leaves. Two neighbours that would fit in half a leaf become one, so a range has at
// most a leaf for each kPointsPerLeaf of its points, and one more.
struct LeafList {
  Leaf* leaves;
  Index count;

  void add(Leaf leaf, Index end) {
    if (!count || end - leaves[count - 1].begin > kLeafPoints / 2) leaves[count++] = leaf;
  }
};

[[gnu::noinline]] void sort_into_leaves(Splitter& splitter, const Range& range, LeafList& list) {
  if (!range.splits()) {
    const Index longest = range.equal ? kEqualLeafPoints : kLeafPoints;
    for (Index begin = range.begin; begin < range.end; begin += longest) {
      const Index rift = begin == range.begin ? range.rift : range.depth;
      list.add({begin, rift}, min(begin + longest, range.end));
    }
    return;
  }
  Range lower, upper;
  splitter.split(range, lower, upper);
  sort_into_leaves(splitter, lower, list);
  sort_into_leaves(splitter, upper, list);
}

// Groups the boxes of each level into families, and returns their number (see tree.hpp). A family
// ends at the earliest split within its reach, so that it is a branch of the k-d tree, or nearly.
// `rifts` comes with the leaves', and gains one for each family's own box.
Index form_families(Buffer<Index>& rifts, int64_t* eldest) {
  Index families = 0, box = 0;
  do {
    for (const Index level_end = rifts.size(); box < level_end;) {
      Index end = min(box + PointTree::kFamily, level_end);
      for (Index cut = end - 1; end < level_end && cut >= box + 2; --cut) {
        if (rifts[cut] < rifts[end]) end = cut;
      }
      eldest[families++] = box;
      rifts.push(rifts[box]);
      box = end;
    }
  } while (rifts.size() - box > 1);
  eldest[families] = box;
  return families;
}

// A batch starts at a whole tile, and so no tile has two origins.
static_assert(PointTree::kOriginPoints % kTilePoints == 0);

[[gnu::noinline]] void copy_batch(const Batch<double>& batch, const Fields& fields,
                                  uint32_t* origins) {
  for (Index i = 0; i < batch.count; i += kTilePoints) {
    const Index count = min(kTilePoints, batch.count - i);
    alignas(64) double columns[kMostFeatures][kTilePoints];
    visit_colours(fields.features, [&](auto features) {
      to_columns(batch.rows + i * features, count, features, columns[0]);
    });
    for (Index f = 0; f < fields.features; ++f) {
      fields.feature[f].write(batch.start + i, columns[f], count);
    }
    if (fields.weighted) fields.weight.write(batch.start + i, batch.weights + i, count);
    const uint32_t origin = uint32_t((batch.start + i) / PointTree::kOriginPoints);
    if (origins) fill(origins + batch.start + i, count, origin);
  }
}

void copy_points(Context& context, const PointTree& tree, const Fields& fields) {
  const Selection points(context, tree.points);
  const Chunks chunks{points.count, kTaskPoints};
  uint32_t* origins = static_cast<uint32_t*>(tree.origins.data);
  parallel_region(context, chunks.count(), 0.5 * points.count * points.features, [&](Tasks& tasks) {
    PointReader<double> reader(points);
    for (Index chunk; tasks.next(chunk);) {
      reader.for_each_batch(chunks.begin(chunk), chunks.end(chunk),
                            [&](const auto& batch) { copy_batch(batch, fields, origins); });
    }
  });
}

double cost_of_a_level(const PointTree& tree) {
  return kNanosecondsPerMove * (tree.words.shape[0] + 1) * tree.words.shape[1];
}

// Splits the points, a level at a time, into ranges that are short enough to be tasks.
void split_into_tasks(Context& context, const PointTree& tree, const Fields& fields,
                      Buffer<Range>& ranges) {
  const auto is_long = [](const Range& range) {
    return range.size() > kTaskPoints && range.splits();
  };
  ranges.assign(1, Range{0, fields.count, 0, 0, false});
  for (bool any_long = is_long(ranges[0]); any_long;) {
    Buffer<Range> parts(2 * ranges.size(), Range{});
    parallel_region(context, ranges.size(), cost_of_a_level(tree), [&](Tasks& tasks) {
      Splitter splitter(context, tree, fields);
      for (Index r; tasks.next(r);) {
        parts[2 * r] = ranges[r];
        if (is_long(ranges[r])) splitter.split(ranges[r], parts[2 * r], parts[2 * r + 1]);
      }
    });
    ranges.reset(0);
    any_long = false;
    for (const Range& part : parts) {
      if (part.size()) ranges.push(part);
      any_long |= is_long(part);
    }
  }
}

// Sorts each of those ranges, and lists all the leaves.
void sort_tasks(Context& context, const PointTree& tree, const Fields& fields,
                const Buffer<Range>& ranges, Buffer<Leaf>& leaves) {
  constexpr Index kLevelsLeft = 8;  // from kTaskPoints to kLeafPoints
  leaves.reset(fields.count / PointTree::kPointsPerLeaf + ranges.size());
  Buffer<LeafList> lists(ranges.size());
  parallel_region(context, ranges.size(), kLevelsLeft * cost_of_a_level(tree), [&](Tasks& tasks) {
    Splitter splitter(context, tree, fields);
    for (Index r; tasks.next(r);) {
      LeafList list{&leaves[ranges[r].begin / PointTree::kPointsPerLeaf + r], 0};
      sort_into_leaves(splitter, ranges[r], list);
      lists[r] = list;
    }
  });
  LeafList all{leaves.data(), 0};
  for (Index r = 0; r < ranges.size(); ++r) {
    const LeafList& list = lists[r];
    for (Index i = 0; i < list.count; ++i) {
      all.add(list.leaves[i], i + 1 < list.count ? list.leaves[i + 1].begin : ranges[r].end);
    }
  }
  leaves.resize(all.count);
}

}  // namespace

TreeSize sort_points(Context& context, const PointTree& tree) {
  const Fields fields(tree);
  Buffer<Range> ranges;
  Buffer<Leaf> leaves;
  copy_points(context, tree, fields);
  split_into_tasks(context, tree, fields, ranges);
  sort_tasks(context, tree, fields, ranges, leaves);

  int64_t* starts = static_cast<int64_t*>(tree.starts.data);
  Buffer<Index> rifts(leaves.size());
  for (Index i = 0; i < leaves.size(); ++i) {
    starts[i] = leaves[i].begin;
    rifts[i] = leaves[i].rift;
  }
  starts[leaves.size()] = fields.count;
  return {leaves.size(), form_families(rifts, static_cast<int64_t*>(tree.eldest.data))};
}

}  // namespace imkern::IMKERN_ISA
