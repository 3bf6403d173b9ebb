// Histograms in any number of dimensions: the choice of a method, and the general one, which finds
// each point's bin among the edges. Integers of 8 or 16 bits have faster ones, in count_values.cpp
// and count_colours.cpp.
#include "core/reader.hpp"
#include "kernels/common/binning.hpp"
#include "kernels/common/counting.hpp"
#include "kernels/histograms/declarations.hpp"
#include "kernels/histograms/job.hpp"

namespace imkern::IMKERN_ISA {
namespace {

constexpr Index kBlock = 2048;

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
      prefetch(used, kBlock, kBlock);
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
        const auto add = [&](Index i) {
          totals[bins[i]] += std::is_integral_v<Total> ? 1 : Total(weight[i]);
        };
        int32_t outside = 0;
        for (Index i = 0; i < count; ++i) outside += bins[i] < 0;
        if (outside == 0) {
          for (Index i = 0; i < count; ++i) add(i);
          return;
        }
        // Listing the points to add takes no branch, which a speckled mask would have mispredicted.
        uint16_t inside[kBlock];
        Index listed = 0;
        for (Index i = 0; i < count; ++i) {
          inside[listed] = uint16_t(i);
          listed += bins[i] >= 0;
        }
        for (Index i = 0; i < listed; ++i) add(inside[i]);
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
  if (!weights.data && (dims == 1 ? count_values_into_bins(job) : count_colours(job))) return;
  bool narrow = true;
  for (int d = 0; d < dims; ++d) narrow &= fits_float(columns[d].dtype);
  narrow ? count_bins<float>(job) : count_bins<double>(job);
}

}  // namespace imkern::IMKERN_ISA
