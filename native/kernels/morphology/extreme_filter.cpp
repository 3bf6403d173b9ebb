// Erosion, dilation, and the filters made of them, by any flat footprint.
//
// The image is cut into tiles, and each tile flows as a stream of rows through a network of running
// maxima that is planned from the footprint. An opening or closing is two networks in a row, with
// no image between them. The steps have a file each:
//
//   filter_layout.hpp     which axis makes the rows, and whether channels are interleaved in them
//   filter_tiles.hpp      the tiles, and their streams
//   filter_network.hpp    the plan for a footprint
//   filter_pipeline.hpp   running that plan
//   filter_worker.hpp     taking a tile through one or two of them
//   filter_transfers.hpp  from the image to keys and back, round missing pixels
//   filter_keys.hpp       values as keys
//   filter_bits.hpp       binary values as bits
//   filter_rows.hpp       the rows of an array with any strides
//   filter_vectors.hpp    a row of any length as vectors
#include "kernels/morphology/declarations.hpp"
#include "kernels/morphology/filter_bits.hpp"
#include "kernels/morphology/filter_keys.hpp"
#include "kernels/morphology/filter_worker.hpp"
#include "kernels/morphology/footprint.hpp"

namespace imkern::IMKERN_ISA {
namespace {

const Transfers& transfers_for(DType dtype) {
  if (dtype == DType::Bool) return kTransfers<BitKeys>;
  if (dtype == DType::F32) return kTransfers<LaneKeys<float>>;
  if (dtype == DType::F64) return kTransfers<LaneKeys<double>>;
  if (itemsize(dtype) == 1) return kTransfers<LaneKeys<uint8_t>>;
  if (itemsize(dtype) == 2) return kTransfers<LaneKeys<int16_t>>;
  if (itemsize(dtype) == 4) return kTransfers<LaneKeys<int32_t>>;
  return kTransfers<LaneKeys<int64_t>>;
}

// Erosion looks along the footprint's offsets, and dilation against them.
Pass plan_pass(const Job& job, Method method) {
  const Layout& layout = job.layout;
  const Index lines = size(layout.footprint()) / layout.footprint().shape[layout.axes - 1];
  Buffer<EvenRun> chords;
  leave_room(chords, lines);
  for_each_chord(layout.footprint(), layout.sides, [&](const Index* offset, Index length) {
    const Index row = job.tiles.rows_in(offset), x = offset[layout.axes - 1];
    const Shift along{row, x * layout.channels}, against{-row, (1 - length - x) * layout.channels};
    chords.push({method == Method::Erosion ? along : against, length});
  });
  if (method == Method::Dilation) {
    for (Index i = 0, j = chords.size() - 1; i < j; ++i, --j) swap(chords[i], chords[j]);
  }
  return {method, Network(chords, layout.channels, job.tiles.row_bytes())};
}

// A batch should be long enough to hide the cost of starting each table, yet leave room in the
// first-level cache for the rows that the footprint spans, unless they are too many for it anyway.
Batch plan_batch(const Job& job, Index tables) {
  constexpr Index kShortestBytes = 1500, kShortBytes = 2500, kLongBytes = 4500,
                  kLongestBytes = 6500;
  constexpr Index kCacheBytes = 32 << 10, kBytesForAllTables = 200 << 10;
  const Tiles& tiles = job.tiles;
  const Index key_bits = job.transfers.key_bits, spanned = tiles.spanned_bytes();
  const bool has_room = spanned <= kLongBytes && !job.valid.data && key_bits > 1;
  Index bytes = kShortBytes;
  if (!tiles.has_strips() && has_room) bytes = kLongBytes;
  if (!tiles.has_strips() && spanned > kCacheBytes) bytes = kLongestBytes;
  bytes = min(bytes, max(kShortestBytes, kBytesForAllTables / tables));

  // The batches are of even length, so that the last is not mostly waste.
  const Index row_bytes = tiles.row_bytes(), total = tiles.rows_in_stream();
  const Index nearest = (bytes + row_bytes / 2) / row_bytes;
  Index rows = ceil_div(total, ceil_div(total, max<Index>(1, nearest)));
  while (rows * row_bytes % kVectorBytes) ++rows;
  return {rows, row_bytes, key_bits};
}

void run_passes(Context& context, Job& job, const Pass& first, const Pass* second) {
  // Rough times in nanoseconds, for a vector.
  constexpr double kTap = 0.3, kReadAndWrite = 2.5, kBetweenCheckpoints = 1e6;
  const Index taps = first.network.taps().size() + (second ? second->network.taps().size() : 0);
  const Index image_bits = 8 * itemsize(job.image.dtype);
  const double per_byte =
      (kTap * taps + kReadAndWrite * image_bits / job.transfers.key_bits) / kVectorBytes;
  const double cost = per_byte * job.values * job.transfers.key_bits / 8;
  job.tiles.share_among(team_size(context, job.values, cost));

  const Batch batch = plan_batch(job, first.network.tables() * (second ? 2 : 1));
  const Index batches_per_checkpoint = 1 + Index(kBetweenCheckpoints / (per_byte * batch.bytes()));
  parallel_region(context, job.tiles.count(), cost, [&](Tasks& tasks) {
    Stage first_stage(job, first, batch, job.image);
    const auto take_tiles = [&](Stage* second_stage) {
      Worker worker(job, batch, first_stage, second_stage);
      for (Index tile; tasks.next(tile);) worker.filter_tile(tile, context, batches_per_checkpoint);
    };
    if (!second) return take_tiles(nullptr);
    Stage second_stage(job, *second, batch, kAbsent);
    take_tiles(&second_stage);
  });
}

}  // namespace

void extreme_filter(Context& context, const View& image, const View& valid, const View& footprint,
                    Filter filter, bool merges, const View& out) {
  const bool subtracts = filter == Filter::WhiteTopHat || filter == Filter::BlackTopHat;
  const bool two_passes = filter != Filter::Erosion && filter != Filter::Dilation;
  const bool erodes_first =
      filter == Filter::Erosion || filter == Filter::Opening || filter == Filter::WhiteTopHat;

  const Transfers& transfers = transfers_for(image.dtype);
  const Layout layout(out, footprint);
  Job job{transfers,
          layout,
          Tiles(layout, 1 + two_passes, transfers.key_bits, transfers.unit),
          layout.strides_of(image),
          layout.strides_of(valid),
          layout.strides_of(out),
          size(image),
          subtracts,
          merges};
  const Pass first = plan_pass(job, erodes_first ? Method::Erosion : Method::Dilation);
  if (!two_passes) return run_passes(context, job, first, nullptr);
  const Pass second = plan_pass(job, erodes_first ? Method::Dilation : Method::Erosion);
  run_passes(context, job, first, &second);
}

}  // namespace imkern::IMKERN_ISA
