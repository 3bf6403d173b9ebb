// One thread's part in a flat filter. For each batch of a tile's rows, it does this:
//
//   image -> read -> first network -> write -> out
//   image -> read -> first network -> turn -> second network -> write -> out
#pragma once

#include "imkern/context.hpp"
#include "kernels/morphology/filter_transfers.hpp"

namespace imkern {
namespace {

constexpr Strides kAbsent{};  // an array that a walk has no use for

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
    const int across = job_.layout.axes - 1;
    // At the image's left edge, the margin that ends the row before is needed too.
    const Index margin_rows = job_.tiles.is_leftmost(tile);
    const Span own_rows = job_.tiles.rows_of(read, own);
    const Span wanted = own_rows.and_before(margin_rows);
    const Span between = second_ ? second_->input_for(wanted).and_before(margin_rows) : wanted;
    const Span input = first_.input_for(between);
    const Index first_lag = first_.lag.row, lag = first_lag + (second_ ? second_->lag.row : 0);
    const Index halo = (own.begin[across] - read.begin[across]) * job_.layout.channels;
    const Index width = (own.end[across] - own.begin[across]) * job_.layout.channels;
    const bool has_whole_vectors = width >= job_.transfers.unit;
    leave_last_step(first_, has_whole_vectors);
    leave_last_step(last_, has_whole_vectors && !job_.subtracts);

    // All the tile's own rows are read, as a NaN is an error even where the footprint misses it.
    Index top = min(input.begin, own_rows.begin);
    first_.inlet.start(read, read, top);
    if (second_) second_->inlet.start(read, read, top - first_lag);
    outlet_.start(read, own, top - lag);
    for (Index countdown = batches_per_checkpoint; top < input.end; top += batch_.rows) {
      if (--countdown == 0) {
        context.checkpoint();
        countdown = batches_per_checkpoint;
      }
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
  // Whether to fetch the arrays while the tables are made. An image that the caches can hold is
  // quicker without, and the next batch must be one piece of memory, as long as the keys.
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

}  // namespace
}  // namespace imkern
