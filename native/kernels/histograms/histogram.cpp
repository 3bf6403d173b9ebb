// Histograms in any number of dimensions.
#include "core/isa.hpp"
#include "core/reader.hpp"
#include "kernels/common/binning.hpp"
#include "kernels/common/counting.hpp"

namespace imkern::IMKERN_ISA {
namespace {

constexpr Index kBlock = 2048;

struct Job {
  Context& context;
  int dims;
  const View *columns, *edges;
  const View &mask, &weights, &out;
  Index groups = out.shape[0], bins = out.shape[1], length = size(columns[0]) / groups;
};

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

// For 8 and 16 bits: counts the raw values, then folds those counts into bins.
template <class Code>
void count_values(const Job& job) {
  constexpr Index kValues = 1 << 8 * sizeof(Code), kLength = Counter<Code>::kBlock;
  Buffer<Code> values(kValues);
  for (Index i = 0; i < kValues; ++i) values[i] = Code(i);
  const Index stride = sizeof(Code);
  const View every_value{values.data(), job.columns[0].dtype, 1, &kValues, &stride};
  Binner<float> binner;
  binner.set_edges(job.edges[0]);
  Buffer<int32_t> bin_of(kValues);
  binner.find(Reader<float>(every_value, kValues).read(0, kValues), kValues, bin_of.data());

  sum_pieces<int64_t>(job, max(kValues, job.bins), 0.2, [&](const auto& for_each_piece) {
    RawReader<Code> source(job.columns[0], kLength);
    MaskReader mask(job.mask, kLength);
    Counter<Code> counter(kValues);
    Buffer<int64_t> counts;
    for_each_piece([&](Index begin, Index end, int64_t* totals) {
      counts.assign(kValues, 0);
      counter.start(counts.data());
      for_each_block(job, begin, end, kLength, [&](Index start, Index count) {
        const Code* codes = source.read(start, count);
        const uint8_t* used = mask.read(start, count);
        if (!used) return counter.add(codes, count);
        std::memcpy(counter.extend(count), codes, count * sizeof(Code));
        counter.filter(used, count);
      });
      counter.finish();
      for (Index i = 0; i < kValues; ++i) {
        if (bin_of[i] >= 0) totals[bin_of[i]] += counts[i];
      }
    });
  });
}

// The flat bin of each point in a block, or -1. One for each thread.
template <class T>
class Locator {
 public:
  Locator(const Job& job, const Binner<T>* binners)
      : job_(job), binners_(binners), mask_(job.mask, kBlock), column_(job.columns[0], kBlock) {}

  const int32_t* locate(Index start, Index count) {
    for (int d = 0; d < job_.dims; ++d) {
      if (job_.dims > 1) column_.switch_to(job_.columns[d]);
      binners_[d].find(column_.read(start, count), count, d ? next_ : flat_);
      if (d == 0) continue;
      const int32_t bins = binners_[d].bins();
      for (Index i = 0; i < count; ++i) {
        flat_[i] = (flat_[i] | next_[i]) < 0 ? -1 : flat_[i] * bins + next_[i];
      }
    }
    if (const uint8_t* __restrict used = mask_.read(start, count)) {
      for (Index i = 0; i < count; ++i) flat_[i] |= -int32_t(used[i] == 0);
    }
    return flat_;
  }

 private:
  const Job& job_;
  const Binner<T>* binners_;
  MaskReader mask_;
  Reader<T> column_;
  alignas(64) int32_t flat_[kBlock], next_[kBlock];
};

// For many points in few bins.
template <class Code, class T>
void count_codes(const Job& job, const Binner<T>* binners) {
  sum_pieces<int64_t>(job, job.bins, 0.7 * job.dims, [&](const auto& for_each_piece) {
    Locator<T> locator(job, binners);
    Counter<Code> counter(job.bins);
    for_each_piece([&](Index begin, Index end, int64_t* totals) {
      counter.start(totals);
      for_each_block(job, begin, end, kBlock, [&](Index start, Index count) {
        const int32_t* __restrict bins = locator.locate(start, count);
        Code* __restrict codes = counter.extend(count);
        int32_t outside = 0;
        for (Index i = 0; i < count; ++i) {
          codes[i] = Code(max(bins[i], 0));
          outside -= bins[i] >> 31;
        }
        counter.drop_zeros(outside);
      });
      counter.finish();
    });
  });
}

// For everything else: Total is double for weights and int64_t for counts.
template <class Total, class T>
void add_to_bins(const Job& job, const Binner<T>* binners) {
  sum_pieces<Total>(job, job.bins, 1.5 * job.dims, [&](const auto& for_each_piece) {
    Locator<T> locator(job, binners);
    Reader<double> weights(job.weights, kBlock);
    for_each_piece([&](Index begin, Index end, Total* totals) {
      for_each_block(job, begin, end, kBlock, [&](Index start, Index count) {
        const int32_t* bins = locator.locate(start, count);
        const double* weight = weights.read(start, count);
        for (Index i = 0; i < count; ++i) {
          if (bins[i] >= 0) totals[bins[i]] += std::is_integral_v<Total> ? 1 : Total(weight[i]);
        }
      });
    });
  });
}

template <class T>
void count_bins(const Job& job) {
  Binner<T> binners[kMaxDims];
  for (int d = 0; d < job.dims; ++d) binners[d].set_edges(job.edges[d]);
  if (job.weights.data) return add_to_bins<double>(job, binners);
  if (job.length < max(kBlock, 2 * job.bins) || job.bins > 65536) {
    return add_to_bins<int64_t>(job, binners);
  }
  job.bins <= 256 ? count_codes<uint8_t>(job, binners) : count_codes<uint16_t>(job, binners);
}

}  // namespace

void histogram(Context& context, int dims, const View* columns, const View* edges, const View& mask,
               const View& weights, const View& out) {
  if (size(columns[0]) == 0 || size(out) == 0) return;
  const Job job{context, dims, columns, edges, mask, weights, out};
  if (dims == 1 && !weights.data) {
    const Index bytes = itemsize(columns[0].dtype);
    if (bytes == 1 && job.length >= 1 << 10) return count_values<uint8_t>(job);
    if (bytes == 2 && job.length >= 1 << 18) return count_values<uint16_t>(job);
  }
  bool narrow = true;
  for (int d = 0; d < dims; ++d) narrow &= fits_float(columns[d].dtype);
  narrow ? count_bins<float>(job) : count_bins<double>(job);
}

}  // namespace imkern::IMKERN_ISA
