// Texture features of the window round each pixel, a tile of the image at a time.
#include "core/isa.hpp"
#include "kernels/texture/features.hpp"
#include "kernels/texture/pairs.hpp"
#include "kernels/texture/window_counts.hpp"
#include "kernels/texture/window_sums.hpp"

namespace imkern::IMKERN_ISA {
namespace {

// What a window can keep counts of.
enum Distribution { kJoint, kMargin, kSum, kDifference, kDistributions };

// What all the threads share.
template <class Sum>
struct Job {
  Job(Context& context_, const Texture& texture_, const Index* radii_, const Features& wanted_,
      Index most_pairs, const View& out_)
      : context(context_),
        texture(texture_),
        radii(radii_),
        wanted(wanted_),
        out(static_cast<float*>(out_.data)),
        sums(texture.levels, wanted.first_level, most_pairs),
        needs{wants(Feature::second_moment) || wants(Feature::energy) || wants(Feature::entropy) ||
                  informs(),
              informs(), wants(Feature::sum_entropy), wants(Feature::difference_entropy)},
        steps(needs[kJoint] || needs[kSum] || needs[kDifference] ? most_pairs : 1) {
    for (Index f = 0; f < wanted.count; ++f) {
      const Feature feature = wanted.list[f];
      if (feature == Feature::maximum || feature == Feature::max_correlation) afresh.push(feature);
    }
  }

  bool wants(Feature feature) const {
    for (Index f = 0; f < wanted.count; ++f) {
      if (wanted.list[f] == feature) return true;
    }
    return false;
  }
  bool informs() const { return wants(Feature::imc1) || wants(Feature::imc2); }

  Context& context;
  const Texture& texture;
  const Index* radii;
  const Features& wanted;
  float* out;
  WindowSums<Sum> sums;
  bool needs[kDistributions];
  CountSteps steps;
  Buffer<Feature> afresh;  // those that need each window's whole matrix
};

// One thread's scratch. A tile lies in one plane; its windows may reach into others.
template <class Sum>
class TileMapper {
 public:
  explicit TileMapper(const Job<Sum>& job)
      : job_(job),
        code_(job.texture.levels),
        afresh_{job.afresh.data(), job.afresh.size(), 0, 1},
        counter_(job.texture.levels),
        finder_(job.context, afresh_, job.afresh.size() ? job.texture.levels : 1) {}

  void map(const Box& tile) {
    tile_ = tile;
    totals_.assign(tile.size() * job_.wanted.count, 0);
    offsets_seen_.assign(tile.size(), 0);
    for (Index o = 0; o < job_.texture.offsets.shape[0]; ++o) add_offset(Offset(job_.texture, o));
    write();
  }

 private:
  using Totals = typename WindowSums<Sum>::Totals;
  static constexpr uint32_t kNoPair = PairCode::kNoPair;

  Box windows_of(Box box) const {
    for (int axis = 0; axis < 3; ++axis) {
      box.begin[axis] -= job_.radii[axis];
      box.end[axis] += job_.radii[axis];
    }
    return box.intersect(whole(job_.texture));
  }

  // The pairs that the window at `center` holds along an axis, counted from the start of anchors_.
  void window_range(const Offset& offset, int axis, Index center, Index& begin, Index& end) const {
    const Index first = center - anchors_.begin[axis], step = offset.steps[axis];
    begin = clamp<Index>(first - job_.radii[axis] + max<Index>(0, -step), 0, anchors_.length(axis));
    end =
        clamp<Index>(first + job_.radii[axis] + 1 - max<Index>(0, step), 0, anchors_.length(axis));
  }

  void add_offset(const Offset& offset) {
    for (int axis = 0; axis < 3; ++axis) {
      if (abs(offset.steps[axis]) > 2 * job_.radii[axis]) return;
    }
    anchors_ = offset.anchors(windows_of(tile_));
    if (anchors_.size() == 0) return;
    visit_levels(job_.texture, [&](const auto* image) { read_pairs(image, offset); });
    prepare_counts();

    const Index width = tile_.length(2), depth = anchors_.length(0);
    begins_.reset(width), ends_.reset(width);
    for (Index x = 0; x < width; ++x)
      window_range(offset, 2, tile_.begin[2] + x, begins_[x], ends_[x]);
    columns_.assign(anchors_.length(2), Totals{});
    Index top = 0, bottom = 0;
    for (Index y = 0; y < tile_.length(1); ++y) {
      job_.context.checkpoint();
      Index begin, end;
      window_range(offset, 1, tile_.begin[1] + y, begin, end);
      for (; bottom < end * depth; ++bottom) add_row<1>(bottom);
      for (; top < begin * depth; ++top) add_row<-1>(top);
      for (int d = 0; d < kDistributions; ++d) {
        if (!job_.needs[d]) continue;
        const Index keys = d == kMargin ? 2 : 1;
        count_sums_[d].reset(width);
        counts_[d].slide(job_.steps, top * keys, bottom * keys, begins_.data(), ends_.data(), width,
                         count_sums_[d].data());
      }
      add_features(y * width, top, bottom);
    }
  }

  // The planes' rows take turns in pairs_, so that a window is a rectangle of it.
  template <class Level>
  void read_pairs(const Level* image, const Offset& offset) {
    const uint8_t* mask = static_cast<const uint8_t*>(job_.texture.mask.data);
    const Index width = anchors_.length(2);
    const PairCode code = code_;
    pairs_.reset(anchors_.size());
    uint32_t* __restrict pairs = pairs_.data();
    for (Index y = anchors_.begin[1]; y < anchors_.end[1]; ++y) {
      for (Index z = anchors_.begin[0]; z < anchors_.end[0]; ++z, pairs += width) {
        const Index p = flat_index(job_.texture, z, y, anchors_.begin[2]), q = p + offset.flat;
        for (Index x = 0; x < width; ++x) {
          pairs[x] = code(image[p + x], image[q + x]);
        }
        if (!mask) continue;
        for (Index x = 0; x < width; ++x)
          pairs[x] = min(mask[p + x], mask[q + x]) ? pairs[x] : kNoPair;
      }
    }
  }

  void prepare_counts() {
    const Index width = anchors_.length(2), rows = pairs_.size() / width;
    const CountSteps& steps = job_.steps;
    if (job_.needs[kJoint]) {
      std::memcpy(counts_[kJoint].keys(rows, width), pairs_.data(),
                  pairs_.size() * sizeof(uint32_t));
      counts_[kJoint].prepare(code_.possible(), [&](uint32_t pair) {
        return pair == kNoPair                       ? steps.ignored()
               : code_.high(pair) == code_.low(pair) ? steps.doubled()
                                                     : steps.mirrored();
      });
    }
    const uint32_t none = 2 << code_.bits;
    for (int d = kMargin; d < kDistributions; ++d) {
      if (!job_.needs[d]) continue;
      const Index copies = d == kMargin ? 2 : 1;
      uint32_t* keys = counts_[d].keys(rows * copies, width);
      for (Index row = 0; row < rows * copies; ++row) {
        // The key is a·high + b·low.
        const uint32_t a = d != kMargin || row % 2, b = d == kDifference ? -1 : d == kSum || !a;
        const uint32_t* pairs = &pairs_[row / copies * width];
        for (Index x = 0; x < width; ++x) {
          *keys++ = pairs[x] == kNoPair ? none : a * code_.high(pairs[x]) + b * code_.low(pairs[x]);
        }
      }
      const uint32_t start = d == kMargin ? steps.single() : steps.doubled();
      counts_[d].prepare(none + 1,
                         [&](uint32_t key) { return key == none ? steps.ignored() : start; });
    }
  }

  template <int kSign>
  void add_row(Index row) {
    const uint32_t* pairs = &pairs_[row * columns_.size()];
    for (Index x = 0; x < columns_.size(); ++x) {
      if (pairs[x] == kNoPair) continue;
      columns_[x].template add<kSign>(job_.sums.of_pair(code_.high(pairs[x]), code_.low(pairs[x])));
    }
  }

  void add_features(Index first_pixel, Index top, Index bottom) {
    const Features& wanted = job_.wanted;
    const double per_nat = 1 / wanted.log_of_base;
    const Index width = tile_.length(2);
    Totals window{};
    FeatureValues found{};
    for (Index x = 0, begin = 0, end = 0; x < width; ++x) {
      for (; end < ends_[x]; ++end) window.template add<1>(columns_[end]);
      for (; begin < begins_[x]; ++begin) window.template add<-1>(columns_[begin]);
      const Index pairs = Index(window.n);
      if (pairs == 0) continue;
      job_.sums.find(window, found);
      const auto entropy = [&](int d) {
        return job_.steps.entropy(count_sums_[d][x], pairs) * per_nat;
      };
      if (job_.needs[kJoint]) {
        found[Feature::entropy] = entropy(kJoint);
        found[Feature::second_moment] =
            double(int64_t(count_sums_[kJoint][x][1])) / (4.0 * pairs * pairs);
        found[Feature::energy] = __builtin_sqrt(found[Feature::second_moment]);
      }
      if (job_.needs[kMargin]) {
        const double margin = entropy(kMargin);
        const double information = max(0.0, 2 * margin - found[Feature::entropy]);
        found[Feature::imc1] = margin > 0 ? -information / margin : 0;
        found[Feature::imc2] = __builtin_sqrt(-__builtin_expm1(-2 * information));
      }
      if (job_.needs[kSum]) found[Feature::sum_entropy] = entropy(kSum);
      if (job_.needs[kDifference]) found[Feature::difference_entropy] = entropy(kDifference);
      if (afresh_.count) find_afresh(top, bottom, begin, end, found);

      double* totals = &totals_[(first_pixel + x) * wanted.count];
      for (Index f = 0; f < wanted.count; ++f) totals[f] += found[wanted.list[f]];
      ++offsets_seen_[first_pixel + x];
    }
  }

  void find_afresh(Index top, Index bottom, Index begin, Index end, FeatureValues& found) {
    job_.context.checkpoint();
    counter_.start((bottom - top) * (end - begin));
    PairBuffer buffer(counter_);
    for (Index row = top; row < bottom; ++row) {
      const uint32_t* pairs = &pairs_[row * columns_.size() + begin];
      buffer.add(end - begin, [=](Index i) { return pairs[i]; });
    }
    buffer.flush();
    double values[2];
    finder_.find(counter_.finish(), values, 1);
    for (Index f = 0; f < afresh_.count; ++f) found[afresh_.list[f]] = values[f];
  }

  void write() {
    const uint8_t* mask = static_cast<const uint8_t*>(job_.texture.mask.data);
    const Index features = job_.wanted.count, width = tile_.length(2);
    shares_.reset(width);
    for (Index y = 0; y < tile_.length(1); ++y) {
      const Index start =
          flat_index(job_.texture, tile_.begin[0], tile_.begin[1] + y, tile_.begin[2]);
      for (Index x = 0; x < width; ++x) {
        const int32_t seen = offsets_seen_[y * width + x];
        shares_[x] = seen && (!mask || mask[start + x]) ? 1.0 / seen : kNaN;
      }
      for (Index f = 0; f < features; ++f) {
        float* out = job_.out + f * size(job_.texture.image) + start;
        const double* totals = &totals_[y * width * features + f];
        for (Index x = 0; x < width; ++x) out[x] = float(totals[x * features] * shares_[x]);
      }
    }
  }

  const Job<Sum>& job_;
  PairCode code_;
  Box tile_{}, anchors_{};
  Buffer<uint32_t> pairs_;
  Buffer<Index> begins_, ends_;
  Buffer<Totals> columns_;  // each column's sums over the window's rows
  WindowCounts counts_[kDistributions];
  Buffer<CountSums> count_sums_[kDistributions];
  Features afresh_;
  CellCounter counter_;
  FeatureFinder finder_;
  Buffer<double> totals_, shares_;
  Buffer<int32_t> offsets_seen_;
};

template <class Sum>
void map_tiles(const Job<Sum>& job) {
  const Index* shape = job.texture.image.shape;
  // A window is filled afresh for each row of a tile, which must be wide enough to pay for that.
  const Chunks rows{shape[1], 32};
  const Chunks columns{shape[2],
                       ceil_div(shape[2], ceil_div(shape[2], max<Index>(256, 8 * job.radii[2])))};
  const Index tiles = rows.count() * columns.count();
  const double cost = 50.0 * job.texture.offsets.shape[0] * size(job.texture.image);
  parallel_region(job.context, shape[0] * tiles, cost, [&](Tasks& tasks) {
    TileMapper<Sum> mapper(job);
    for (Index task; tasks.next(task);) {
      const Index z = task / tiles, y = task % tiles / columns.count(), x = task % columns.count();
      mapper.map({{z, rows.begin(y), columns.begin(x)}, {z + 1, rows.end(y), columns.end(x)}});
    }
  });
}

}  // namespace

void texture_map(Context& context, const Texture& texture, const Index radii[3],
                 const Features& wanted, const View& out) {
  if (size(out) == 0) return;
  Index most_pairs = 1;
  for (int axis = 0; axis < 3; ++axis)
    most_pairs *= min(2 * radii[axis] + 1, texture.image.shape[axis]);
  const double top = 2.0 * (texture.levels + wanted.first_level);
  // The second test keeps a float32's worth of bits in the smallest fixed-point term.
  if (most_pairs * top * top * top * top < 0x1p62 && most_pairs * top * top < 0x1p38) {
    map_tiles(Job<uint64_t>(context, texture, radii, wanted, most_pairs, out));
  } else {
    map_tiles(Job<unsigned __int128>(context, texture, radii, wanted, most_pairs, out));
  }
}

}  // namespace imkern::IMKERN_ISA
