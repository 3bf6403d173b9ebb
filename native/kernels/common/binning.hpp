// Finding the bin of a value. Arithmetic only guesses; the edges decide.
#pragma once

#include "core/simd.hpp"

namespace imkern {
namespace {

// T is float or double.
template <class T>
class Binner {
 public:
  // `edges` is contiguous float64, ascending.
  void set_edges(const View& edges) {
    const double* exact = static_cast<const double*>(edges.data);
    bins_ = int32_t(edges.shape[0] - 1);
    // A T reaches an edge just when it reaches that edge rounded up.
    edges_.assign(max(bins_ + 1, 256), 0);
    for (Index i = 0; i <= bins_; ++i) edges_[i] = round_up(exact[i]);
    highest_ = -round_up(-exact[bins_]);

    lay_grid(bins_, edges_[0], edges_[bins_]);
    even_ = true;
    for (int32_t i = 0; i <= bins_; ++i) even_ &= grid_.cell(edges_[i]) == i;
    // The last bin keeps its upper edge.
    grid_.last = T(bins_ - 1);
    if (!even_) index_edges();
  }

  int32_t bins() const { return bins_; }

  // Writes each value's bin, or -1 if it is NaN or outside.
  void find(const T* values, Index count, int32_t* bins) const {
    Index i = 0;
    for (; i + kBlock <= count; i += kBlock) {
      prefetch(values + i, 8192, kBlock * sizeof(T));
      find_block(values + i, std::integral_constant<Index, kBlock>{}, bins + i);
    }
    if (i < count) find_block(values + i, count - i, bins + i);
  }

 private:
  static constexpr Index kBlock = 64;

  template <class Count>
  [[gnu::flatten]] void find_block(const T* __restrict values, Count count,
                                   int32_t* __restrict out) const {
    const Grid grid = grid_;
    const T *edges = edges_.data(), lowest = edges[0], highest = highest_;
    const auto if_inside = [=](T x, int32_t bin) {
      return ((x >= lowest) & (x <= highest)) ? bin : -1;
    };
    alignas(64) T edge[kBlock];
    alignas(64) int32_t bins[kBlock];
    if (even_) {
      for (Index i = 0; i < count; ++i) bins[i] = grid.cell(values[i]);
      gather(edges, bins_, bins, count, edge);
      for (Index i = 0; i < count; ++i)
        out[i] = if_inside(values[i], bins[i] - (values[i] < edge[i]));
      return;
    }
    for (Index i = 0; i < count; ++i) bins[i] = grid.cell(warp(values[i], logarithmic_));
    gather(first_bin_.data(), Index(grid.last) + 1, bins, count, bins);
    for (int32_t step = longest_step_; step > 0; step /= 2) {
      gather(edges + step, bins_, bins, count, edge);
      for (Index i = 0; i < count; ++i) bins[i] += values[i] >= edge[i] ? step : 0;
    }
    for (Index i = 0; i < count; ++i) out[i] = if_inside(values[i], bins[i]);
  }

  // Rounds a value to the nearest of evenly spaced points. The result never falls as the value
  // rises, whatever the rounding errors, and that is all that `find` relies on.
  struct Grid {
    T origin, scale, last;

    int32_t cell(T value) const {
      return int32_t(clamp<T>((value - origin) * scale + T(0.5), 0, last));
    }
  };

  // The bits of a positive float rise about as its logarithm, and a negative one's are below those.
  static T warp(T value, bool logarithmic) {
    const float narrow = float(value);
    int32_t bits;
    std::memcpy(&bits, &narrow, sizeof bits);
    return logarithmic ? T(max(bits, 0)) : value;
  }

  static T round_up(double edge) {
    const T nearest = T(edge);
    return nearest < edge ? T(__builtin_nextafterf(float(nearest), float(kInfinity))) : nearest;
  }

  void lay_grid(int32_t cells, T low, T high) {
    const T scale = T(cells) / (high - low);
    const bool usable =
        scale > 0 && scale < T(kInfinity) && cells <= (sizeof(T) == 4 ? 1 << 24 : cells);
    grid_ = usable ? Grid{low, scale, T(cells)} : Grid{0, 0, 0};
  }

  // Sets first_bin_ for a fine grid, and returns the most edges in one cell.
  int32_t index_cells(bool logarithmic) {
    logarithmic_ = logarithmic;
    const auto place = [&](int32_t edge) { return warp(edges_[edge], logarithmic); };
    const int32_t cells = int32_t(clamp<Index>(Index(8) * bins_, 64, 1 << 20));
    lay_grid(cells, place(min(1, bins_ - 1)), place(bins_ - 1));
    first_bin_.assign(max(cells + 2, 256), 0);
    int32_t crowd = 0;
    for (int32_t i = 1; i < bins_; ++i) crowd = max(crowd, ++first_bin_[grid_.cell(place(i)) + 1]);
    for (int32_t cell = 0; cell <= cells; ++cell) first_bin_[cell + 1] += first_bin_[cell];
    return crowd;
  }

  // For uneven edges: a linear or logarithmic grid gives the first bin that each cell touches, and
  // a binary search just long enough for the most crowded cell does the rest.
  void index_edges() {
    const int32_t log_crowd = index_cells(true);
    int32_t crowd = index_cells(false);
    if (log_crowd < crowd) crowd = index_cells(true);
    longest_step_ = crowd ? 1 << (31 - __builtin_clz(crowd)) : 0;
    // The search may step past the last bin, but no value reaches a NaN.
    edges_.resize(edges_.size() + longest_step_);
    fill(edges_.data() + bins_, edges_.size() - bins_, T(kNaN));
  }

  int32_t bins_ = 0, longest_step_ = 0;
  bool even_ = false, logarithmic_ = false;
  T highest_ = 0;
  Grid grid_{};
  Buffer<T> edges_;
  Buffer<int32_t> first_bin_;
};

}  // namespace
}  // namespace imkern
