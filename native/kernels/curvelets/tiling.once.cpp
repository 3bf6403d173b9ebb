#include "kernels/curvelets/tiling.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/curvelets/fft_tables.hpp"

namespace imkern::curvelets {
namespace {

// Rises smoothly from 0 to π/2 over [0, 1], with turn(t) + turn(1 - t) = π/2.
double turn(double t) { return kPi / 2 * t * t * t * t * (35 + t * (-84 + t * (70 - 20 * t))); }

// 1 up to `cutoff` cycles a pixel, and 0 from twice that.
double lowpass(Index k, Index side, double cutoff) {
  const double t = std::abs(k) / (side * cutoff) - 1;
  return t <= 0 ? 1 : t >= 1 ? 0 : std::sin(turn(1 - t));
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

void add_sample(Window& window, Index y, Index x, double value) {
  if (value == 0) return;
  window.values.push_back(value);
  std::vector<Window::Segment>& segments = window.segments;
  if (segments.empty() || segments.back().y != y ||
      segments.back().x + segments.back().length != x) {
    segments.push_back({y, x, 0});
  }
  ++segments.back().length;
}

// The smallest 5-smooth rectangle that the window wraps onto without overlap: as long as the window
// in the radial direction, and as wide as its widest cross-section.
void fit_rectangle(Window& window, bool upright) {
  Span along;
  for (const auto& [y, x, length] : window.segments) {
    upright ? along.include(y, y) : along.include(x, x + length - 1);
  }
  std::vector<Span> sections(along.length());
  for (const auto& [y, x, length] : window.segments) {
    if (upright) {
      sections[y - along.low].include(x, x + length - 1);
    } else {
      for (Index i = 0; i < length; ++i) sections[x + i - along.low].include(y, y);
    }
  }
  Index widest = 1;
  for (const Span& section : sections) widest = std::max(widest, section.length());
  window.rows = next_smooth(upright ? along.length() : widest);
  window.columns = next_smooth(upright ? widest : along.length());
}

class Tiler {
 public:
  Tiler(Context& context, Index rows, Index columns, bool real)
      : context_(context), rows_(rows), columns_(columns), real_(real) {}

  std::vector<Window> coarse(double cutoff) {
    std::vector<Window> windows = whole_ring(0, cutoff);
    fit_rectangle(windows[0], true);
    return windows;
  }

  std::vector<Window> wavelets(double inner) {
    std::vector<Window> windows = whole_ring(inner, 0);
    windows[0].rows = rows_;
    windows[0].columns = columns_;
    return windows;
  }

  std::vector<Window> curvelets(double cutoff, int directions) {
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
      const int turned = before + ((upright ? v > 0 : u < 0) ? half : 0);
      const int first = turned < 0 ? directions - 1 : turned;
      const int second = first + 1 < directions ? first + 1 : 0;
      if (first >= kept && second >= kept) return;
      const double angle = turn(position - before);
      const double falling = std::cos(angle), rising = std::sin(angle);
      if (first < kept) add_sample(windows[first], y, x, gain * radial * falling);
      if (second < kept) add_sample(windows[second], y, x, gain * radial * rising);
    });
    for (int i = 0; i < kept; ++i) fit_rectangle(windows[i], i % half < half / 2);
    return windows;
  }

 private:
  std::vector<Window> whole_ring(double inner, double outer) {
    std::vector<Window> windows(1);
    scan_ring(inner, outer,
              [&](Index y, Index x, double radial) { add_sample(windows[0], y, x, radial); });
    return windows;
  }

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
        const double radial = y.outer * x.outer * (low == 0 ? 1 : std::sqrt(1 - low * low));
        if (radial > 0) body(y.k, x.k, radial);
      }
    }
  }

  Context& context_;
  Index rows_, columns_;
  bool real_;
};

}  // namespace

int directions_at(const CurveletSettings& settings, int scale) {
  const bool wavelets = settings.finest_wavelets && scale == settings.scales - 1;
  return scale == 0 || wavelets ? 1 : settings.angles << scale / 2;
}

std::vector<Window> windows_at(Context& context, const CurveletSettings& settings, int scale) {
  Tiler tiler(context, settings.rows, settings.columns, !settings.complex_images);
  const double cutoff = std::ldexp(1.0 / 3, scale + 1 - settings.scales);
  const int directions = directions_at(settings, scale);
  if (scale == 0) return tiler.coarse(cutoff);
  return directions == 1 ? tiler.wavelets(cutoff / 2) : tiler.curvelets(cutoff, directions);
}

// Upside down, the first window of the top is the last of the bottom, and the order is reversed.
int mirror_of(int window, int directions) {
  return (directions / 4 * 3 - 1 - window + directions) % directions;
}

bool are_mirror_images(const Window& a, const Window& b) {
  using Segment = Window::Segment;
  std::vector<Segment> flipped = a.segments;
  std::stable_sort(flipped.begin(), flipped.end(), [](auto& s, auto& t) { return s.y > t.y; });
  const auto mirrors = [](const Segment& s, const Segment& t) {
    return s.y == -t.y && s.x == t.x && s.length == t.length;
  };
  return a.columns == b.columns &&
         std::equal(flipped.begin(), flipped.end(), b.segments.begin(), b.segments.end(), mirrors);
}

}  // namespace imkern::curvelets
