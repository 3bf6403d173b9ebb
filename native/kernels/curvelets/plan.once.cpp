// From the windows of tiling.hpp to the tables of tables.hpp.
#include "kernels/curvelets/plan.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

namespace imkern::curvelets {
namespace {

Index modulo(Index k, Index period) { return (k % period + period) % period; }

// The direction at right angles to the frequency in the middle of a wedge.
double edge_angle(Index wedge, int directions) {
  if (directions == 1) return NAN;
  // The distance along the top and right of a square, 2 to a side.
  const double position = std::fmod((wedge + 0.5) * 8 / directions, 4);
  const double up = position < 2 ? 1 : 3 - position, right = position < 2 ? position - 1 : 1;
  const double angle = std::atan2(right, up);
  return angle < 0 ? angle + kPi : angle;
}

// White noise has a flat spectrum, so a wedge gets the energy of its window.
double noise_level(const Window& window) {
  const std::vector<double>& values = window.values;
  const double energy = std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
  return std::sqrt(energy / double(window.rows * window.columns));
}

// Runs are longer than this on average, in all but small plans.
constexpr Index kUsualRun = 8;

// Enough that the weights are never copied as they grow. A real plan's windows hold about 2.2
// samples for each pixel, and a complex one's twice that.
Index weights_to_expect(const CurveletSettings& settings) {
  const Index pixels = (settings.rows + 2) * (settings.columns + 2);
  return pixels * (settings.complex_images ? 14 : 7) / 3;
}

// Cuts a window's segments wherever a band, the wedge or the stored spectrum ends.
std::vector<Cuts> cut_into_bands(const Window& window, const CurveletSettings& settings,
                                 const Transform& transform) {
  const Index rows = settings.rows, columns = settings.columns;
  const Index stored = transform.spectrum_columns, pitch = transform.spectrum_pitch;
  std::vector<Cuts> bands(bands_in(window.columns));
  Index sample = 0;
  for (auto [y, x, left] : window.segments) {
    const int32_t row = int32_t(modulo(y, window.rows));
    const Index own_row = modulo(y, rows) * pitch, opposite_row = modulo(-y, rows) * pitch;
    while (left > 0) {
      const Index from = modulo(x, columns), to = modulo(x, window.columns);
      const Index begin = to % kBandColumns;
      const bool mirrored = from >= stored;
      const Index length = std::min(
          {left, kBandColumns - begin, window.columns - to, (mirrored ? columns : stored) - from});
      const Index frequency =
          mirrored ? opposite_row + (columns - from) + begin : own_row + from - begin;
      const Run run{frequency, row, uint8_t(begin), uint8_t(begin + length), mirrored};
      bands[to / kBandColumns].push_back({run, sample});
      sample += length;
      x += length;
      left -= length;
    }
  }
  return bands;
}

template <class Real>
void append_weights(const Window& window, const std::vector<Cuts>& bands,
                    const CurveletSettings& settings, std::vector<Real>& weights) {
  // Both of the FFTs that a frequency goes through are made unitary here.
  const double pixels = double(settings.rows * settings.columns);
  const double unitary = 1 / std::sqrt(pixels * double(window.rows * window.columns));
  for (const Cuts& cuts : bands) {
    for (const auto& [run, first_sample] : cuts) {
      for (int i = 0; i < run.end - run.begin; ++i) {
        weights.push_back(Real(window.values[first_sample + i] * unitary));
      }
    }
  }
}

}  // namespace

Plan::Plan(Context& context, const CurveletSettings& settings) : settings_(settings) {
  transform_.real = !settings.complex_images;
  transform_.single_precision = settings.single_precision;
  transform_.spectrum_columns = transform_.real ? settings.columns / 2 + 1 : settings.columns;
  transform_.spectrum_pitch =
      pitch_for(transform_.spectrum_columns, settings.single_precision ? 4 : 8);
  settings.single_precision ? build(context, single_) : build(context, double_);

  const Band* bands = bands_.data();
  for (Wedge& wedge : wedges_) {
    wedge.bands = bands;
    bands += bands_in(wedge.across->length);
  }
  give_turns();
  transform_.wedge_count = wedges_.size();
  transform_.wedges = wedges_.data();
  transform_.turns = turns_.data();
  transform_.runs = runs_.data();
}

template <class Real>
void Plan::build(Context& context, Numbers<Real>& numbers) {
  auto& ffts = numbers.ffts;
  auto& weights = numbers.weights;
  weights.reserve(weights_to_expect(settings_));
  weights.resize(kBandColumns);
  runs_.reserve(weights.capacity() / kUsualRun);

  for (int scale = 0; scale < settings_.scales; ++scale) {
    const int directions = directions_at(settings_, scale);
    std::vector<Window> windows = windows_at(context, settings_, scale);
    std::vector<Index> first_weights;
    for (int i = 0; i < int(windows.size()); ++i) {
      context.checkpoint();
      Window& window = windows[i];
      blocks_.push_back({scale, window.rows, window.columns, size_, edge_angle(i, directions),
                         noise_level(window)});
      wedges_.push_back({ffts.of_length(window.rows), ffts.of_length(window.columns), size_, {}});
      size_ += window.rows * window.columns;

      // A mirror image has the same weights, if its segments are taken in the same order. Rounding
      // can give one of the two an extra sample at its very edge.
      const int mirror = mirror_of(i, directions);
      const bool shared = mirror < i && are_mirror_images(windows[mirror], window);
      if (shared) {
        window.segments = windows[mirror].segments;
        for (Window::Segment& segment : window.segments) segment.y = -segment.y;
      }
      first_weights.push_back(shared ? first_weights[mirror] : Index(weights.size()));
      const std::vector<Cuts> bands = cut_into_bands(window, settings_, transform_);
      add_bands(bands, first_weights[i]);
      if (!shared) append_weights(window, bands, settings_, weights);
      window.values = std::vector<double>();
    }
  }

  bands_.push_back({Index(runs_.size()), Index(weights.size())});
  weights.resize(weights.size() + kBandColumns);
  transform_.weights = weights.data();
  transform_.down = ffts.of_length(settings_.rows);
  transform_.across = ffts.of_length(settings_.columns);
}

void Plan::add_bands(const std::vector<Cuts>& bands, Index first_weight) {
  for (const Cuts& cuts : bands) {
    bands_.push_back({Index(runs_.size()), first_weight});
    for (const Cut& cut : cuts) {
      runs_.push_back(cut.run);
      first_weight += cut.run.end - cut.run.begin;
    }
  }
}

void Plan::give_turns() {
  // The largest wedges go first, so that the workers finish together. Within a scale, one that is
  // this far from the last will seldom have to wait for it.
  constexpr Index kStride = 7;
  for (Index wedge = 0; wedge < Index(wedges_.size()); ++wedge) turns_.push_back({wedge, 0});
  const auto rank = [&](const Turn& turn) {
    return std::tuple(-blocks_[turn.wedge].scale, turn.wedge % kStride, turn.wedge);
  };
  std::sort(turns_.begin(), turns_.end(), [&](auto& a, auto& b) { return rank(a) < rank(b); });

  // The spectrum and its margins, in cells as long as a band. Each holds how many turns are over
  // when the last wedge to write there has done so.
  std::vector<int32_t> written(bands_in(settings_.rows * transform_.spectrum_pitch) + 2);
  for (Index number = 0; number < Index(turns_.size()); ++number) {
    Turn& turn = turns_[number];
    const Wedge& wedge = wedges_[turn.wedge];
    const Band* end = wedge.bands + bands_in(wedge.across->length);
    for (Index r = wedge.bands->first_run; r < end->first_run; ++r) {
      const Index lowest = lowest_frequency(runs_[r]);
      for (const Index touched : {lowest, lowest + kBandColumns - 1}) {
        int32_t& cell = written[(touched + kBandColumns) / kBandColumns];
        if (cell <= number) turn.after = std::max<Index>(turn.after, cell);
        cell = int32_t(number + 1);
      }
    }
  }
}

}  // namespace imkern::curvelets
