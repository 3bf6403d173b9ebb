// The features that need a window's whole matrix, which is counted afresh for each window.
#pragma once

#include "kernels/texture/features.hpp"
#include "kernels/texture/window_distributions.hpp"

namespace imkern::IMKERN_ISA {
namespace {

// One thread's matrices, for a row of windows at a time.
class WindowMatrices {
 public:
  WindowMatrices(Context& context, const Features& wanted, int levels, TilePairs& pairs)
      : context_(context),
        wanted_(wanted),
        code_(levels),
        pairs_(pairs),
        maker_(pairs),
        counter_(levels),
        finder_(context, wanted, wanted.count ? levels : 1) {}

  // Makes the codes of the grid that `pairs` has located.
  void start() {
    const Index width = pairs_.width();
    codes_.reset(pairs_.height() * width + padded(1));
    maker_.start();
    for (Index row = 0; row < pairs_.height(); ++row) {
      maker_.read(row);
      fill_row(&codes_[row * width], width, maker_.keys(code_, PairCode::kNoPair));
    }
    stride_ = padded(pairs_.windows_across());
    values_.assign(wanted_.count * stride_, 0);
  }

  // Moves down to the tile's row y, whose windows hold so many pairs each.
  void move_to(Index y, const int32_t* pair_counts) {
    const Span rows = pairs_.window_rows(y);
    for (Index x = 0; x < pairs_.windows_across(); ++x) {
      if (pair_counts[x] > 0) find(rows, pairs_.window_columns(x), &values_[x]);
    }
  }

  // One of the wanted features, for each window of that row that has a pair.
  const double* values(Feature feature) const {
    Index f = 0;
    while (wanted_.list[f] != feature) ++f;
    return &values_[f * stride_];
  }

 private:
  [[gnu::noinline]] void find(Span rows, Span columns, double* values) {
    context_.checkpoint();
    counter_.start(rows.length() * columns.length());
    PairBuffer buffer(counter_);
    const Index width = pairs_.width();
    for (Index row = rows.begin; row < rows.end; ++row) {
      const uint32_t* codes = &codes_[row * width + columns.begin];
      buffer.add(columns.length(), [=](Index i) { return codes[i]; });
    }
    buffer.flush();
    finder_.find(counter_.finish(), values, stride_);
  }

  Context& context_;
  const Features& wanted_;
  PairCode code_;
  TilePairs& pairs_;
  KeyMaker maker_;
  Buffer<uint32_t> codes_;
  CellCounter counter_;
  FeatureFinder finder_;
  Index stride_ = 0;
  Buffer<double> values_;  // by feature, then by window
};

}  // namespace
}  // namespace imkern::IMKERN_ISA
