// Histograms of integers of 8 or 16 bits, by counting each possible value.
//
// No pixel's bin is looked for. If a bin is a value, the tally is the histogram. If not, a bin's
// count is the difference of two running sums over the tally.
#include "kernels/histograms/declarations.hpp"
#include "kernels/histograms/integer_bins.hpp"
#include "kernels/histograms/job.hpp"
#include "kernels/histograms/tallies.hpp"

namespace imkern::IMKERN_ISA {
namespace {

// Where the counts of the values `inside` go.
struct Bins {
  Index count;
  Values inside;
  // As from find_bin_ends. If null, each bin has one value, and the last has all the rest.
  const int32_t* ends;
};

// How many values' counts are handled at a time, on the stack.
constexpr int32_t kBatch = 1024;

template <class Tally>
void take_as_bins(Tally& tally, const Bins& bins, int64_t* out, bool adding) {
  alignas(64) int64_t counts[kBatch];
  if (!adding) tally.take(bins.inside.first, int32_t(bins.count), out);
  for (int32_t bin = 0; adding && bin < bins.count; bin += kBatch) {
    const int32_t count = int32_t(min<Index>(kBatch, bins.count - bin));
    tally.take(bins.inside.first + bin, count, counts);
    for (int32_t i = 0; i < count; ++i) out[bin + i] += counts[i];
  }
  // The rest belong to the last bin.
  for (int32_t done = int32_t(bins.count); done < bins.inside.count(); done += kBatch) {
    const int32_t count = min(kBatch, bins.inside.count() - done);
    tally.take(bins.inside.first + done, count, counts);
    for (int32_t i = 0; i < count; ++i) out[bins.count - 1] += counts[i];
  }
}

template <class Tally>
void sum_into_bins(Tally& tally, const Bins& bins, int64_t* out, bool adding) {
  // below[i] is the count of all the values before the batch's i-th.
  int64_t below[kBatch + 1], total = 0, in_earlier_bins = 0;
  Index bin = 0;
  for (int32_t done = 0; done < bins.inside.count(); done += kBatch) {
    const int32_t count = min(kBatch, bins.inside.count() - done);
    below[0] = total;
    tally.take(bins.inside.first + done, count, below + 1);
    for (int32_t i = 1; i <= count; ++i) below[i] = total += below[i];
    for (; bin < bins.count && bins.ends[bin] <= done + count; ++bin) {
      const int64_t so_far = below[bins.ends[bin] - done];
      out[bin] = (adding ? out[bin] : 0) + so_far - in_earlier_bins;
      in_earlier_bins = so_far;
    }
  }
}

// The work, as pieces of groups in the order in which they are counted. Sums of integers are exact,
// so the cuts may depend on the number of workers.
class Pieces {
 public:
  Pieces(Context& context, const View& values, Index groups, Index bins)
      : groups_(groups), cuts_{size(values) / groups, kLongest} {
    nanoseconds_ = kNanosecondsEach * (cuts_.total + bins) * groups;
    const Index step = itemsize(values.dtype) == 1 ? abs(PlaneReader<uint8_t>(values).step()) : 1;
    // Channels of bytes take turns at a stretch of pixels while it is in the cache. A tally of
    // words is too large to empty so often.
    in_turns_ = groups > 1 && step > 1;
    const Index team = team_size(context, size(values), nanoseconds_);
    const Index cache = step <= kMostChannels ? kOuterCache : kInnerCache;
    if (in_turns_) {
      cuts_.length = max(cache / step, kShortest);
    } else if (team > 1 && groups < kTasksEach * team) {
      cuts_.length = kTaskLength;
    }
    const Index length = min(cuts_.length, cuts_.total);
    // A task has at least all the turns at one stretch, and short pieces enough to be worth taking.
    const Index turns = in_turns_ ? max<Index>(cache / length, 1) : 1;
    tasks_ = {groups * cuts_.count(), max(turns, kTaskLength / (length + bins))};
  }

  double nanoseconds() const { return nanoseconds_; }
  Index tasks() const { return tasks_.count(); }
  bool split_groups() const { return cuts_.count() > 1; }

  // Calls `body(group, start, end)` for each piece of the task.
  template <class Body>
  void for_each(Index task, const Body& body) const {
    for (Index i = tasks_.begin(task); i < tasks_.end(task); ++i) {
      const Index group = in_turns_ ? i % groups_ : i / cuts_.count();
      const Index cut = in_turns_ ? i / groups_ : i % cuts_.count();
      body(group, group * cuts_.total + cuts_.begin(cut), group * cuts_.total + cuts_.end(cut));
    }
  }

 private:
  static constexpr double kNanosecondsEach = 0.2;
  // Ctrl-C is heard between tasks, and the longest piece takes some milliseconds.
  static constexpr Index kShortest = 1 << 12, kTaskLength = 1 << 17, kLongest = 1 << 22;
  // Bytes that stay in the caches. The outer one keeps up with channels that are read by vectors.
  static constexpr Index kInnerCache = 1 << 19, kOuterCache = 1 << 21;
  // With this many tasks for each worker, they finish close together.
  static constexpr Index kTasksEach = 8;

  Index groups_;
  Chunks cuts_, tasks_{};
  bool in_turns_;
  double nanoseconds_;
};

template <class Tally>
void count_with(Context& context, const View& values, const View& mask, const Bins& bins,
                const View& out) {
  // A tally is emptied at least this often, which keeps its list of spilled counts short.
  constexpr Index kMostHeld = 1 << 26;
  int64_t* const totals = static_cast<int64_t*>(out.data);
  const Pieces pieces(context, values, out.shape[0], bins.count);
  const bool adding = pieces.split_groups();
  if (adding) fill<int64_t>(totals, size(out), 0);

  parallel_region(context, pieces.tasks(), pieces.nanoseconds(), [&](Tasks& tasks) {
    Tally tally(values, mask, bins.inside);
    Index held = 0, held_group = 0;
    const auto take = [&] {
      int64_t* row = totals + held_group * bins.count;
      bins.ends ? sum_into_bins(tally, bins, row, adding) : take_as_bins(tally, bins, row, adding);
      tally.restart();
      held = 0;
    };
    const auto empty_tally = [&] {
      if (held == 0) return;
      if (!adding) return take();
      const Tasks::Lock lock(tasks);
      take();
    };
    for (Index task; tasks.next(task);) {
      pieces.for_each(task, [&](Index group, Index start, Index end) {
        if (group != held_group || held >= kMostHeld) empty_tally();
        tally.add(start, end);
        held += end - start;
        held_group = group;
      });
    }
    empty_tally();
  });
}

void count(Context& context, const View& values, const View& mask, const Bins& bins,
           const View& out) {
  if (itemsize(values.dtype) == 1) return count_with<ByteTally>(context, values, mask, bins, out);
  // Byte counters pay if longer ones would overflow the fastest cache, and few of them wrap round.
  // Under a speckled mask the test for that is too slow.
  constexpr Index kInCache = 1 << 14, kFewForEachValue = 8;
  const Index length = size(values) / out.shape[0];
  const bool is_sparse = bins.count > kInCache && length <= kFewForEachValue * bins.count;
  if (is_sparse && !bins.ends && !mask.data) {
    return count_with<WordTally<WrappingTable>>(context, values, mask, bins, out);
  }
  count_with<WordTally<SpillingTable<1>>>(context, values, mask, bins, out);
}

}  // namespace

void count_values(Context& context, const View& values, const View& mask, int32_t first,
                  int32_t last, const View& out) {
  if (size(values) == 0) return fill(static_cast<int64_t*>(out.data), size(out), int64_t{0});
  count(context, values, mask, {out.shape[1], {first, last}, nullptr}, out);
}

bool count_values_into_bins(const Job& job) {
  if (itemsize(job.columns[0].dtype) > 2) return false;
  const Values inside = values_inside(job.edges[0], job.columns[0].dtype);
  if (inside.count() == 0) return true;
  // There must be points enough to pay for a pass over the values and the bins.
  if (job.length < inside.count() + job.bins / 4) return false;
  Buffer<int32_t> ends;
  find_bin_ends(job.edges[0], inside, ends);
  count(job.context, job.columns[0], job.mask, {job.bins, inside, ends.data()}, job.out);
  return true;
}

}  // namespace imkern::IMKERN_ISA
