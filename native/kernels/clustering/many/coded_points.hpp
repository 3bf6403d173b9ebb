// All the points in panels, chunk by chunk, for scoring again and again against a few vectors.
//
// The codes of the first chunks are kept, as many as there is memory for. The others are made
// afresh each time that they are wanted.
#pragma once

#include "kernels/clustering/many/codes.hpp"
#include "kernels/clustering/many/readers.hpp"
#include "kernels/clustering/screen.hpp"

namespace imkern::many {
namespace {

// A chunk's points fill the panels from `first` on.
struct CodedChunk {
  const Panels& panels;
  Index first;
};

template <class T>
class CodedPoints {
 public:
  // A chunk is a whole number of tiles.
  CodedPoints(Context& context, const Selection& points, Chunks chunks, Index spare_bytes)
      : origin(points.features),
        points_(points),
        chunks_(chunks),
        kept_chunks_(spare_bytes / (chunks.length * Panels::bytes_for_each(points.features))),
        kept_(min(chunks.begin(kept_chunks_), points.count), points.features),
        lengths_(round_up(points.count, kTilePoints), 0) {
    choose_origin();
    constexpr double kNanosecondsPerValue = 0.5;
    const double cost = kNanosecondsPerValue * points.count * points.features;
    parallel_region(context, chunks.count(), cost, [&](Tasks& tasks) {
      Coder coder(*this);
      for (Index chunk; tasks.next(chunk);) coder.encode(chunk);
    });
  }

  // One thread's access to the codes.
  class Coder {
   public:
    explicit Coder(CodedPoints& all)
        : all_(all),
          reader_(all.points_, kTilePoints),
          codes_(kTilePoints, all.points_.features, all.origin.data()),
          passing_(0, all.points_.features) {}

    // The result is valid until the next call.
    CodedChunk find(Index chunk) {
      if (!all_.keeps(chunk)) return encode(chunk);
      return {all_.kept_, all_.chunks_.begin(chunk) / kPanel};
    }

    [[gnu::noinline]] CodedChunk encode(Index chunk) {
      const Chunks chunks = all_.chunks_;
      const bool kept = all_.keeps(chunk);
      if (!kept) passing_.reset(chunks.size(chunk));
      Panels& panels = kept ? all_.kept_ : passing_;
      const Index first_place = kept ? chunks.begin(chunk) : 0;
      Index place = first_place;
      reader_.for_each_batch(chunks, chunk, [&](const Batch<T>& batch) {
        codes_.encode(batch.rows, batch.count);
        for (Index i = 0; i < batch.count; ++i) panels.put(place++, codes_, i);
        std::memcpy(&all_.lengths_[batch.start], codes_.lengths.data(),
                    batch.count * sizeof(float));
      });
      return {panels, first_place / kPanel};
    }

   private:
    CodedPoints& all_;
    BatchReader<T> reader_;
    Codes codes_;
    Panels passing_;  // for a chunk that isn't kept
  };

  Doubt doubt_from(Index first) const {
    return {load(&lengths_[first]), Doubt::epsilon_for(points_.features)};
  }

  Buffer<float> origin;

 private:
  bool keeps(Index chunk) const { return chunk < kept_chunks_; }

  void choose_origin() {
    constexpr Index kSamples = 15;
    const Index features = points_.features;
    RowReader<T> rows(points_);
    Buffer<double> samples(kSamples * features);
    for (Index i = 0; i < kSamples; ++i) {
      rows.copy(i * points_.count / kSamples, &samples[i * features]);
    }
    find_origin(samples.data(), kSamples, features, origin.data());
  }

  const Selection& points_;
  const Chunks chunks_;
  const Index kept_chunks_;
  Panels kept_;
  Buffer<float> lengths_;
};

}  // namespace
}  // namespace imkern::many
