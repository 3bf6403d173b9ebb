// What the ways of making a histogram share: their arguments, and cutting the work into pieces.
#pragma once

#include "core/parallel.hpp"
#include "core/support.hpp"

namespace imkern::IMKERN_ISA {

// The arguments of the kernel Histogram. Each group has `length` points.
struct Job {
  Context& context;
  int dims;
  const View *columns, *edges;
  const View &mask, &weights, &out;
  Index groups = out.shape[0], bins = out.shape[1], length = size(columns[0]) / groups;
};

// Faster ways to count short integers without weights: one column of 8 or 16 bits, and two or more
// columns of bytes. Each returns false, having done nothing, if the job doesn't suit it.
bool count_values_into_bins(const Job& job);
bool count_colours(const Job& job);

namespace {

// Cuts each group into pieces, has them counted, and adds them up in order. On each thread,
// `worker(for_each_piece)` sets up its scratch and calls `for_each_piece(count)`, which calls
// `count(start, end, totals)` with zeroed totals. `table` is how many counters a piece must clear.
template <class Total, class Worker>
void sum_pieces(const Job& job, Index table, double cost, const Worker& worker) {
  const Chunks pieces{job.length, round_up(max(16 * table, job.length / 64), 1 << 17)};
  const Index count = pieces.count();
  Total* out = static_cast<Total*>(job.out.data);
  // The first piece of a group goes straight to the output.
  Buffer<Total> rest(job.groups * (count - 1) * job.bins, 0);
  const auto totals = [&](Index group, Index piece) {
    return piece ? &rest[(group * (count - 1) + piece - 1) * job.bins] : out + group * job.bins;
  };
  const Chunks tasks_of{job.groups * count, max<Index>(1, 16384 / job.length)};
  parallel_region(job.context, tasks_of.count(), cost * job.length * job.groups, [&](Tasks& tasks) {
    worker([&](const auto& count_piece) {
      for (Index task; tasks.next(task);) {
        for (Index i = tasks_of.begin(task); i < tasks_of.end(task); ++i) {
          const Index group = i / count, piece = i % count, first = group * job.length;
          count_piece(first + pieces.begin(piece), first + pieces.end(piece), totals(group, piece));
        }
      }
    });
  });
  for (Index group = 0; group < job.groups; ++group) {
    for (Index piece = 1; piece < count; ++piece) {
      Total *sum = totals(group, 0), *part = totals(group, piece);
      for (Index bin = 0; bin < job.bins; ++bin) sum[bin] += part[bin];
    }
  }
}

// Calls `body(start, count)` for the blocks of a piece, which may be long.
template <class Body>
void for_each_block(const Job& job, Index start, Index end, Index block, const Body& body) {
  for (Index done = 1; start < end; start += block, ++done) {
    body(start, min(block, end - start));
    if (done % 64 == 0) job.context.checkpoint();
  }
}

}  // namespace
}  // namespace imkern::IMKERN_ISA
