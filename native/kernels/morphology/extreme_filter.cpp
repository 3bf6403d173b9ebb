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
//   filter_keys.hpp       values as keys; filter_bits.hpp, as single bits
//   filter_transfers.hpp  from the image to keys and back; filter_rows.hpp, with any strides
#include "core/isa.hpp"
#include "kernels/morphology/filter_bits.hpp"
#include "kernels/morphology/filter_keys.hpp"
#include "kernels/morphology/filter_transfers.hpp"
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

constexpr Strides kAbsent{};

// What all the workers share.
struct Job {
  const Transfers& transfers;
  const Layout& layout;
  Tiles tiles;
  Strides image, valid, out;
  Index values;
  bool subtracts, merges;
};

// One erosion or dilation.
struct Pass {
  Method method;
  Network network;
};

// Erosion looks along the footprint's offsets, and dilation against them.
Pass plan_pass(const Job& job, Method method) {
  const Layout& layout = job.layout;
  Buffer<EvenRun> chords(size(layout.footprint()) / layout.footprint().shape[layout.axes - 1]);
  chords.reset(0);
  for_each_chord(layout.footprint(), layout.sides, [&](const Index* offset, Index length) {
    const Index row = job.tiles.rows_in(offset), x = offset[layout.axes - 1];
    const Shift along{row, x * layout.channels}, against{-row, (1 - length - x) * layout.channels};
    chords.push({method == Method::Erosion ? along : against, length});
  });
  for (Index i = 0; method == Method::Dilation && i < chords.size() / 2; ++i) {
    swap(chords[i], chords[chords.size() - 1 - i]);
  }
  return {method, Network(chords, layout.channels, job.tiles.row_bytes())};
}

// A batch should be long enough to hide the cost of starting each table, yet leave room in the
// first-level cache for the rows that the footprint spans, unless they are too many for it anyway.
Batch plan_batch(const Job& job) {
  constexpr Index kShortBytes = 2500, kLongBytes = 4500, kLongestBytes = 6500;
  constexpr Index kCacheBytes = 32 << 10;
  const Tiles& tiles = job.tiles;
  const Index key_bits = job.transfers.key_bits, spanned = tiles.spanned_bytes();
  const bool has_room = spanned <= kLongBytes && !job.valid.data && key_bits > 1;
  const Index whole_rows_bytes = spanned > kCacheBytes ? kLongestBytes
                                 : has_room            ? kLongBytes
                                                       : kShortBytes;
  const Index bytes = tiles.has_strips() ? kShortBytes : whole_rows_bytes;
  const Index row_bytes = tiles.row_bytes(), total = tiles.rows_in_stream();
  const Index nearest = (bytes + row_bytes / 2) / row_bytes;
  Index rows = ceil_div(total, ceil_div(total, max<Index>(1, nearest)));
  while (rows * row_bytes % kVectorBytes) ++rows;
  return {rows, row_bytes, key_bits};
}

// A pass, with one worker's rings for it. It gives out rows `lag.row` above those that it takes in.
struct Stage {
  Stage(const Job& job, const Pass& pass, Batch batch, const Strides& source)
      : transfer{job.image.dtype, pass.method, job.tiles.pitch(), job.merges},
        lag(pass.network.lag()),
        pipeline(pass.network, batch, job.transfers.combine),
        inlet(job.layout, job.tiles, source, job.valid, kAbsent, batch.rows_ahead()) {}

  Span input_for(Span output) const {
    return {output.begin + lag.row - pipeline.depth(), output.end + lag.row};
  }

  Transfer transfer;
  Shift lag;
  Pipeline pipeline;
  Walk inlet;
};

// Takes tiles through one or two stages. Rows are numbered along a tile's stream.
class Worker {
 public:
  Worker(const Job& job, Batch batch, Stage& first, Stage* second)
      : job_(job),
        batch_(batch),
        fetches_early_(fetches_early(job, batch)),
        first_(first),
        second_(second),
        last_(second ? *second : first),
        outlet_(job.layout, job.tiles, job.subtracts || job.valid.data ? job.image : kAbsent,
                job.valid, job.out, batch.rows_ahead()) {
    outlet_.reads_out = job.merges;
  }

  void filter_tile(Index tile, Context& context, Index batches_per_checkpoint) {
    Box own, read;
    job_.tiles.find(tile, own, read);
    const Span wanted = job_.tiles.rows_of(read, own);
    const Span between = second_ ? second_->input_for(wanted) : wanted;
    const Span input = first_.input_for(between);
    const Index first_lag = first_.lag.row, lag = first_lag + (second_ ? second_->lag.row : 0);
    const int across = job_.layout.axes - 1;
    const Index halo = (own.begin[across] - read.begin[across]) * job_.layout.channels;
    const Index width = (own.end[across] - own.begin[across]) * job_.layout.channels;
    const bool has_whole_vectors = width >= job_.transfers.unit;
    leave_last_step(first_, has_whole_vectors);
    leave_last_step(last_, has_whole_vectors && !job_.subtracts);

    // All the tile's own rows are read, as a NaN is an error even where the footprint misses it.
    Index top = min(input.begin, wanted.begin);
    first_.inlet.start(read, read, top);
    if (second_) second_->inlet.start(read, read, top - first_lag);
    outlet_.start(read, own, top - lag);
    for (Index countdown = batches_per_checkpoint; top < input.end; top += batch_.rows) {
      if (--countdown == 0) context.checkpoint(), countdown = batches_per_checkpoint;
      fill(first_, nullptr);
      const uintptr_t input_soon = soon(first_.inlet.image), output_soon = soon(outlet_.out);
      first_.pipeline.run(between.begin - top + first_lag, between.end - top + first_lag,
                          input_soon, second_ ? 0 : output_soon);
      if (second_) {
        fill(*second_, &first_);
        second_->pipeline.run(wanted.begin - top + lag, wanted.end - top + lag, output_soon, 0);
      }
      write(halo);
    }
  }

 private:
  // What the tables should fetch while they are made. An image that the caches can hold is quicker
  // without, and the next batch must be one piece of memory, as long as the keys.
  static bool fetches_early(const Job& job, Batch batch) {
    constexpr Index kCachedBytes = 5 << 20;
    return job.values * batch.key_bits / 8 > kCachedBytes && batch.key_bits > 1 &&
           (batch.rows == 1 || !job.tiles.has_strips());
  }

  uintptr_t soon(const RowAccess& rows) const {
    constexpr Index kBatchesAhead = 4;
    return fetches_early_ ? rows.further_on(kBatchesAhead) : 0;
  }

  void leave_last_step(Stage& stage, bool wanted) const {
    const bool possible = job_.transfers.combine_and_write[stage.pipeline.last_count()];
    stage.pipeline.leave_last_step(wanted && possible);
  }

  // Gives a stage its next batch: from the stage before, or else from the image.
  void fill(Stage& stage, const Stage* earlier) {
    uint8_t* keys = stage.pipeline.advance();
    Walk& walk = stage.inlet;
    for (Index row = 0; row < batch_.rows; row += walk.rows) {
      walk.next(batch_.rows - row);
      const Index at = row * batch_.row_bytes;
      if (!walk.inside) {
        job_.transfers.clear(keys + at, walk.rows * stage.transfer.pitch);
      } else if (!earlier) {
        job_.transfers.read(stage.transfer, walk, keys + at);
      } else if (const Pipeline& from = earlier->pipeline; from.leaves_last_step()) {
        job_.transfers.combine_and_turn[from.last_count()](
            stage.transfer, walk, from.last_sources(), earlier->lag.column, row, keys + at);
      } else {
        job_.transfers.turn(stage.transfer, walk, from.output() + at, earlier->lag.column,
                            keys + at);
      }
    }
  }

  void write(Index halo) {
    const Transfers& transfers = job_.transfers;
    const Pipeline& from = last_.pipeline;
    const Index first = last_.lag.column + halo;
    for (Index row = 0; row < batch_.rows; row += outlet_.rows) {
      outlet_.next(batch_.rows - row);
      if (!outlet_.inside) continue;
      if (from.leaves_last_step()) {
        transfers.combine_and_write[from.last_count()](last_.transfer, outlet_, from.last_sources(),
                                                       first, row);
      } else {
        const auto write_rows = job_.subtracts ? transfers.write_difference : transfers.write;
        write_rows(last_.transfer, outlet_, from.output() + row * batch_.row_bytes, first);
      }
      outlet_.out.finish(outlet_.rows);
    }
  }

  const Job& job_;
  Batch batch_;
  bool fetches_early_;
  Stage &first_, *second_, &last_;
  Walk outlet_;
};

void run_passes(Context& context, Job& job, const Pass& first, const Pass* second) {
  // Rough times in nanoseconds, for a vector.
  constexpr double kTap = 0.3, kReadAndWrite = 2.5, kBetweenCheckpoints = 1e6;
  const Index taps = first.network.taps().size() + (second ? second->network.taps().size() : 0);
  const Index image_bits = 8 * itemsize(job.image.dtype);
  const double per_byte =
      (kTap * taps + kReadAndWrite * image_bits / job.transfers.key_bits) / kVectorBytes;
  const double cost = per_byte * job.values * job.transfers.key_bits / 8;
  job.tiles.share_among(team_size(context, job.values, cost));

  const Batch batch = plan_batch(job);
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
