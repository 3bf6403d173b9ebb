// Texture features of the window round each pixel, a tile of the image at a time.
//
// For each offset, a tile's pairs are laid out as a grid in which every window is a rectangle
// (tile_pairs.hpp). Neighbouring windows share most of their pairs, and each feature makes as much
// use of that as it can:
//
//  - Most follow from sums over the pairs (window_sums.hpp), at a cost that doesn't grow with the
//    window. Each column of the grid keeps its sums over the window's rows. A step down adds a row
//    to the columns and takes one away; a step to the right does that with a column's sums.
//  - Entropies and the second moment need counts (window_distributions.hpp). A step to the right
//    counts the pairs of the column that enters, and takes back those of the one that leaves.
//  - The maximum and the maximal correlation need the whole matrix, which is built afresh.
//
// A pixel's result is the mean over the offsets that find a pair in its window.
#include "core/isa.hpp"
#include "kernels/texture/features.hpp"
#include "kernels/texture/tile_pairs.hpp"
#include "kernels/texture/window_distributions.hpp"
#include "kernels/texture/window_sums.hpp"

namespace imkern::IMKERN_ISA {
namespace {

constexpr int kEnters = 1, kLeaves = -1;

bool needs_whole_matrix(Feature feature) {
  enum Way { kSliding, kAfresh };
#define IMKERN_WAY(enumerator, name, needs, map) map,
  static constexpr Way kWays[] = {IMKERN_FEATURES(IMKERN_WAY)};
#undef IMKERN_WAY
  return kWays[int(feature)] == kAfresh;
}

// What all the threads share. No window holds more than `most_pairs`.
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
        steps(NeededDistributions(wanted).any() ? most_pairs : 1) {
    for (Index f = 0; f < wanted.count; ++f) {
      if (needs_whole_matrix(wanted.list[f])) afresh.push(wanted.list[f]);
    }
  }

  Context& context;
  const Texture& texture;
  const Index* radii;
  const Features& wanted;
  float* out;
  WindowSums<Sum> sums;
  CountSteps steps;
  Buffer<Feature> afresh;  // the wanted features that need the whole matrix
};

// One thread's scratch. A tile lies in one plane; its windows may reach into others.
template <class Sum>
class TileMapper {
 public:
  explicit TileMapper(const Job<Sum>& job)
      : job_(job),
        pairs_(job.texture, job.radii),
        distributions_(job.wanted, job.steps),
        afresh_{job.afresh.data(), job.afresh.size(), /*first_level=*/0, /*log_of_base=*/1},
        counter_(job.texture.levels),
        finder_(job.context, afresh_, job.afresh.size() ? job.texture.levels : 1) {}

  void map(const Box& tile) {
    tile_ = tile;
    totals_.assign(tile.size() * job_.wanted.count, 0);
    offsets_seen_.assign(tile.size(), 0);
    for (Index o = 0; o < job_.texture.offsets.shape[0]; ++o) add_offset(Offset(job_.texture, o));
    write_means();
  }

 private:
  using PairSums = typename WindowSums<Sum>::Totals;

  // Adds one offset's features to the totals of every pixel of the tile.
  void add_offset(const Offset& offset) {
    if (!pairs_.read(tile_, offset)) return;
    distributions_.prepare(pairs_);
    find_window_columns();

    const Index width = tile_.length(2);
    column_sums_.assign(pairs_.width(), PairSums{});
    Span summed{0, 0};  // the rows that are in column_sums_
    for (Index y = 0; y < tile_.length(1); ++y) {
      job_.context.checkpoint();
      const Span rows = pairs_.window_rows(tile_.begin[1] + y);
      for (; summed.end < rows.end; ++summed.end) update_columns<kEnters>(summed.end);
      for (; summed.begin < rows.begin; ++summed.begin) update_columns<kLeaves>(summed.begin);
      distributions_.slide(rows, begins_.data(), ends_.data(), width);
      add_row_of_windows(y * width, rows);
    }
  }

  void find_window_columns() {
    const Index width = tile_.length(2);
    begins_.reset(width);
    ends_.reset(width);
    for (Index x = 0; x < width; ++x) {
      const Span columns = pairs_.window_columns(tile_.begin[2] + x);
      begins_[x] = columns.begin;
      ends_[x] = columns.end;
    }
  }

  // Adds a row of pairs to the columns' sums, or takes it away. This and find_afresh are kept out
  // of line so that their loops have the registers to themselves.
  template <int kSign>
  [[gnu::noinline]] void update_columns(Index row) {
    const PairCode code = pairs_.code();
    const uint32_t* pairs = pairs_.row(row);
    const Index width = pairs_.width();
    const WindowSums<Sum>& sums = job_.sums;
    PairSums* columns = column_sums_.data();
    for (Index x = 0; x < width; ++x) {
      if (pairs[x] == PairCode::kNoPair) continue;
      const uint32_t high = code.high(pairs[x]), low = code.low(pairs[x]);
      columns[x].template add<kSign>(sums.of_pair(high, low));
    }
  }

  // Slides the window along the row of the tile that starts at `first_pixel`.
  void add_row_of_windows(Index first_pixel, Span rows) {
    const Features& wanted = job_.wanted;
    const Index width = tile_.length(2);
    PairSums window{};
    Index begin = 0, end = 0;  // the columns that are in `window`
    FeatureValues found{};
    for (Index x = 0; x < width; ++x) {
      for (; end < ends_[x]; ++end) window.template add<kEnters>(column_sums_[end]);
      for (; begin < begins_[x]; ++begin) window.template add<kLeaves>(column_sums_[begin]);
      const Index pairs = Index(window.n);
      if (pairs == 0) continue;

      job_.sums.find(window, found);
      distributions_.find(x, pairs, found);
      if (afresh_.count) find_afresh(rows, {begin, end}, found);

      double* totals = &totals_[(first_pixel + x) * wanted.count];
      for (Index f = 0; f < wanted.count; ++f) totals[f] += found[wanted.list[f]];
      ++offsets_seen_[first_pixel + x];
    }
  }

  // Builds one window's matrix, for the features that need all of it.
  [[gnu::noinline]] void find_afresh(Span rows, Span columns, FeatureValues& found) {
    job_.context.checkpoint();
    const Index width = columns.end - columns.begin;
    counter_.start((rows.end - rows.begin) * width);
    PairBuffer buffer(counter_);
    for (Index row = rows.begin; row < rows.end; ++row) {
      const uint32_t* pairs = pairs_.row(row) + columns.begin;
      buffer.add(width, [=](Index i) { return pairs[i]; });
    }
    buffer.flush();
    double values[kFeatureCount];
    finder_.find(counter_.finish(), values, /*stride=*/1);
    for (Index f = 0; f < afresh_.count; ++f) found[afresh_.list[f]] = values[f];
  }

  // A pixel that is masked, or whose window has no pair at any offset, gets NaN.
  void write_means() {
    const uint8_t* mask = static_cast<const uint8_t*>(job_.texture.mask.data);
    const Index features = job_.wanted.count, width = tile_.length(2);
    shares_.reset(width);
    for (Index y = 0; y < tile_.length(1); ++y) {
      const Index start =
          flat_index(job_.texture, tile_.begin[0], tile_.begin[1] + y, tile_.begin[2]);
      for (Index x = 0; x < width; ++x) {
        const int32_t seen = offsets_seen_[y * width + x];
        const bool has_value = seen > 0 && (!mask || mask[start + x]);
        shares_[x] = has_value ? 1.0 / seen : kNaN;
      }
      for (Index f = 0; f < features; ++f) {
        float* out = job_.out + f * size(job_.texture.image) + start;
        const double* totals = &totals_[y * width * features + f];
        for (Index x = 0; x < width; ++x) out[x] = float(totals[x * features] * shares_[x]);
      }
    }
  }

  const Job<Sum>& job_;
  Box tile_{};

  // For the offset in hand.
  TilePairs pairs_;
  Buffer<Index> begins_, ends_;   // the window at x holds the grid's columns begins_[x]..ends_[x]-1
  Buffer<PairSums> column_sums_;  // each column's sums over the window's rows
  WindowDistributions distributions_;

  // For the features that are found afresh.
  Features afresh_;
  CellCounter counter_;
  FeatureFinder finder_;

  // Over all offsets.
  Buffer<double> totals_;         // by pixel of the tile, then by feature
  Buffer<int32_t> offsets_seen_;  // for each pixel, how many offsets have found a pair
  Buffer<double> shares_;         // their reciprocals, for one row
};

// Cuts the image's columns into tiles of about equal width. A window is filled from empty for each
// row of a tile, which must be wide enough to pay for that.
Chunks tile_columns(Index image_width, Index radius) {
  constexpr Index kUsualWidth = 256, kRadiiPerTile = 8;
  const Index widest = max(kUsualWidth, kRadiiPerTile * radius);
  const Index tiles = ceil_div(image_width, widest);
  return {image_width, ceil_div(image_width, tiles)};
}

template <class Sum>
void map_tiles(const Job<Sum>& job) {
  constexpr Index kTileRows = 32;
  constexpr double kNanosecondsPerWindow = 50;
  const Index* shape = job.texture.image.shape;
  const Chunks rows{shape[1], kTileRows};
  const Chunks columns = tile_columns(shape[2], job.radii[2]);
  const Index tiles_per_plane = rows.count() * columns.count();
  const Index offsets = job.texture.offsets.shape[0];
  const double cost = kNanosecondsPerWindow * offsets * size(job.texture.image);
  parallel_region(job.context, shape[0] * tiles_per_plane, cost, [&](Tasks& tasks) {
    TileMapper<Sum> mapper(job);
    for (Index task; tasks.next(task);) {
      const Index z = task / tiles_per_plane, tile = task % tiles_per_plane;
      const Index y = tile / columns.count(), x = tile % columns.count();
      mapper.map({{z, rows.begin(y), columns.begin(x)}, {z + 1, rows.end(y), columns.end(x)}});
    }
  });
}

// Whether 64 bits are enough for a window's sums, if no two levels add up to more than `top`.
bool sums_fit_64_bits(Index most_pairs, double top) {
  constexpr double kRoom = 0x1p62, kFloatPrecision = 0x1p24;
  const bool fourth_moment_fits = most_pairs * top * top * top * top < kRoom;
  // In fixed point, 1 is about kRoom / most_pairs. The smallest term is above 1 / top², and must
  // keep a float32's worth of bits.
  const bool fixed_point_is_fine = most_pairs * top * top < kRoom / kFloatPrecision;
  return fourth_moment_fits && fixed_point_is_fine;
}

}  // namespace

void texture_map(Context& context, const Texture& texture, const Index radii[3],
                 const Features& wanted, const View& out) {
  if (size(out) == 0) return;
  Index most_pairs = 1;
  for (int axis = 0; axis < 3; ++axis) {
    most_pairs *= min(2 * radii[axis] + 1, texture.image.shape[axis]);
  }
  if (sums_fit_64_bits(most_pairs, 2.0 * (texture.levels + wanted.first_level))) {
    map_tiles(Job<uint64_t>(context, texture, radii, wanted, most_pairs, out));
  } else {
    map_tiles(Job<unsigned __int128>(context, texture, radii, wanted, most_pairs, out));
  }
}

}  // namespace imkern::IMKERN_ISA
