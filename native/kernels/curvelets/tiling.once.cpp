// The frequency tiling of the curvelet transform by wrapping; docs/curvelets.md has the formulas.
#include <algorithm>
#include <cmath>
#include <limits>

#include "imkern/curvelets.hpp"

namespace imkern {
namespace {

// Rises smoothly from 0 to π/2 over [0, 1], with turn(t) + turn(1 - t) = π/2.
double turn(double t) { return M_PI_2 * t * t * t * t * (35 + t * (-84 + t * (70 - 20 * t))); }

// 1 up to `cutoff` cycles a pixel, and 0 from twice that.
double lowpass(Index k, Index side, double cutoff) {
  const double t = std::abs(k) / (side * cutoff) - 1;
  return t <= 0 ? 1 : t >= 1 ? 0 : std::sin(turn(1 - t));
}

Index modulo(Index k, Index period) { return (k % period + period) % period; }

Index next_5_smooth(Index n) {
  for (;; ++n) {
    Index rest = n;
    for (const int prime : {2, 3, 5}) {
      while (rest % prime == 0) rest /= prime;
    }
    if (rest == 1) return n;
  }
}

// The interval that a set of integers spans.
struct Span {
  Index low = std::numeric_limits<Index>::max(), high = std::numeric_limits<Index>::min();

  void include(Index first, Index last) {
    low = std::min(low, first);
    high = std::max(high, last);
  }
  Index length() const { return low > high ? 1 : high - low + 1; }
};

// One window's non-zero samples, in raster order of the signed frequencies (y, x).
struct Window {
  struct Segment {
    Index y, x, length;
  };
  std::vector<Segment> segments;
  std::vector<double> values;

  void add(Index y, Index x, double value) {
    if (value == 0) return;
    values.push_back(value);
    if (segments.empty() || segments.back().y != y ||
        segments.back().x + segments.back().length != x) {
      segments.push_back({y, x, 0});
    }
    ++segments.back().length;
  }

  // The smallest 5-smooth rectangle that the window wraps onto without overlap: as long as the
  // window in the radial direction, and as wide as its widest cross-section.
  Wedge rectangle(bool upright) const {
    Span along;
    for (const auto& [y, x, length] : segments) {
      upright ? along.include(y, y) : along.include(x, x + length - 1);
    }
    std::vector<Span> sections(along.length());
    for (const auto& [y, x, length] : segments) {
      if (upright) {
        sections[y - along.low].include(x, x + length - 1);
      } else {
        for (Index i = 0; i < length; ++i) sections[x + i - along.low].include(y, y);
      }
    }
    Index widest = 1;
    for (const Span& section : sections) widest = std::max(widest, section.length());
    const Index length = next_5_smooth(along.length()), width = next_5_smooth(widest);
    return upright ? Wedge{length, width, 0} : Wedge{width, length, 0};
  }
};

class Tiler {
 public:
  Tiler(Context& context, Index rows, Index columns, bool real)
      : context_(context), rows_(rows), columns_(columns), real_(real) {}

  void add_coarse(double cutoff) {
    Window window;
    scan_ring(0, cutoff, [&](Index y, Index x, double radial) { window.add(y, x, radial); });
    append(window, window.rectangle(true));
  }

  void add_wavelets(double inner) {
    Window window;
    scan_ring(inner, 0, [&](Index y, Index x, double radial) { window.add(y, x, radial); });
    append(window, {rows_, columns_, 0});
  }

  void add_curvelets(double cutoff, int directions) {
    const int half = directions / 2, kept = real_ ? half : directions;
    const double gain = real_ ? M_SQRT2 : 1;
    std::vector<Window> windows(kept);
    scan_ring(cutoff / 2, cutoff, [&](Index y, Index x, double radial) {
      // The distance along the edge of a square, clockwise from its top left corner, 2 to a side.
      // Opposite frequencies get the same figure and go to opposite wedges.
      const double v = double(y) * columns_, u = double(x) * rows_;
      const bool upright = std::abs(v) >= std::abs(u);
      const double position = (upright ? 1 - u / v : 3 + v / u) * directions / 8 - 0.5;
      const int before = int(std::floor(position));
      const int first = (before + directions + ((upright ? v > 0 : u < 0) ? half : 0)) % directions;
      const int second = (first + 1) % directions;
      if (first >= kept && second >= kept) return;
      const double angle = turn(position - before);
      const double falling = std::cos(angle), rising = std::sin(angle);
      if (first < kept) windows[first].add(y, x, gain * radial * falling);
      if (second < kept) windows[second].add(y, x, gain * radial * rising);
    });
    for (int i = 0; i < kept; ++i) append(windows[i], windows[i].rectangle(i % half < half / 2));
  }

  Tiling finish() { return std::move(tiling_); }

 private:
  // Calls `body(y, x, radial window)` between two low-pass filters; a cutoff of 0 leaves that one
  // out. The outermost filter reaches past the Nyquist frequency, into the periodic spectrum.
  template <class Body>
  void scan_ring(double inner, double outer, const Body& body) {
    struct Sample {
      Index k;
      double inner, outer;
    };
    const auto profile = [&](Index side) {
      const Index reach = Index(2 * outer * side);
      std::vector<Sample> samples;
      for (Index k = outer ? -reach : -(side / 2); k <= (outer ? reach : (side - 1) / 2); ++k) {
        samples.push_back(
            {k, inner ? lowpass(k, side, inner) : 0, outer ? lowpass(k, side, outer) : 1});
      }
      return samples;
    };
    const std::vector<Sample> across = profile(columns_);
    for (const Sample& y : profile(rows_)) {
      context_.checkpoint();
      for (const Sample& x : across) {
        const double low = y.inner * x.inner;
        const double radial = y.outer * x.outer * std::sqrt(1 - low * low);
        if (radial > 0) body(y.k, x.k, radial);
      }
    }
  }

  void append(const Window& window, Wedge wedge) {
    const Index stored = real_ ? columns_ / 2 + 1 : columns_;
    Index sample = tiling_.window.size();
    for (auto [y, x, left] : window.segments) {
      while (left > 0) {
        const Index from = modulo(x, columns_), to = modulo(x, wedge.columns);
        const bool mirrored = from >= stored;
        const Index length =
            std::min({left, wedge.columns - to, (mirrored ? columns_ : stored) - from});
        const Index source = mirrored ? modulo(-y, rows_) * stored + columns_ - from
                                      : modulo(y, rows_) * stored + from;
        const Index target = coefficients_ + modulo(y, wedge.rows) * wedge.columns + to;
        tiling_.runs.push_back({source, target, sample, mirrored ? -length : length});
        ++wedge.runs;
        sample += length;
        x += length;
        left -= length;
      }
    }
    tiling_.window.insert(tiling_.window.end(), window.values.begin(), window.values.end());
    tiling_.wedges.push_back(wedge);
    coefficients_ += wedge.rows * wedge.columns;
  }

  Context& context_;
  Index rows_, columns_;
  bool real_;
  Tiling tiling_;
  Index coefficients_ = 0;
};

}  // namespace

Tiling tile_spectrum(Context& context, Index rows, Index columns,
                     const std::vector<int>& directions, bool real) {
  const int scales = int(directions.size());
  Tiler tiler(context, rows, columns, real);
  for (int scale = 0; scale < scales; ++scale) {
    const double cutoff = std::ldexp(1.0 / 3, scale + 1 - scales);
    if (scale == 0) {
      tiler.add_coarse(cutoff);
    } else if (directions[scale] == 1) {
      tiler.add_wavelets(cutoff / 2);
    } else {
      tiler.add_curvelets(cutoff, directions[scale]);
    }
  }
  return tiler.finish();
}

}  // namespace imkern
