// Amadasun and King's five features of a grey-tone difference matrix, as IBSI defines them.
#include <cmath>

#include "kernels/texture/table/formulas.hpp"
#include "kernels/texture/table/pace.hpp"

namespace imkern {

void tone_features(Context& context, const Tone* tones, Index count, double* out) {
  // IBSI's value for a region in which no pixel differs from its neighbours.
  constexpr double kCoarsest = 1e6;

  // These sums have numbers of pixels where the formulas have shares, so that a 0 is exact.
  double pixels = 0, difference = 0, weighted = 0;
  double contrast = 0, spread = 0, complexity = 0, strength = 0;
  Pace pace(context);
  for (const Tone* a = tones; a < tones + count; ++a) {
    pixels += a->pixels, difference += a->difference, weighted += a->pixels * a->difference;
    // The formulas take each two levels both ways round.
    for (const Tone* b = tones; b < a; ++b) {
      const double apart = std::abs(a->level - b->level), together = a->pixels + b->pixels;
      contrast += 2 * a->pixels * b->pixels * apart * apart;
      spread += 2 * std::abs(a->level * a->pixels - b->level * b->pixels);
      complexity += 2 * apart * (a->pixels * a->difference + b->pixels * b->difference) / together;
      strength += 2 * together * apart * apart;
    }
    pace.spend(a - tones);
  }
  out[0] = difference > 0 ? pixels / weighted : kCoarsest;
  out[1] =
      count > 1 ? contrast / (pixels * pixels) / (count * (count - 1)) * difference / pixels : 0;
  out[2] = spread > 0 ? weighted / spread : 0;
  out[3] = complexity / pixels;
  out[4] = difference > 0 ? strength / pixels / difference : 0;
}

}  // namespace imkern
