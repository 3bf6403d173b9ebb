// k-means for points that have many features. The headers here build on each other:
//
//     codes.hpp         points and centres in 16 bits, and the bounds on their errors
//
//     scoreboard.hpp    scoring some of the points against a panel of 16 centres
//     arrange.hpp       which centres share a panel
//     centers.hpp       how far the panels have moved, and how far they are from each centre
//     search.hpp        which panels a point can skip, and which centre wins
//     sums.hpp          the clusters' sums
//     sweep.hpp         one iteration over all the points
//
//     coded_points.hpp  all the points in panels
//     seeder.hpp        k-means++
#include "core/isa.hpp"
#include "imkern/many_features.hpp"
#include "kernels/clustering/many/arrange.hpp"
#include "kernels/clustering/many/seeder.hpp"
#include "kernels/clustering/many/sweep.hpp"

namespace imkern::IMKERN_ISA {

IMKERN_MANY_FEATURES_KERNELS(IMKERN_DECLARE)

using namespace many;

void assign_by_panels(Context& context, const Points& all, const View& view, const View& labels,
                      const View& sums, const Trails& trails) {
  const Selection points(context, all);
  const Index k = view.shape[0];
  const double* values = static_cast<const double*>(view.data);
  const double* previous = static_cast<const double*>(trails.previous.data);

  int32_t* const order = static_cast<int32_t*>(trails.order.data);
  if (!previous) {
    for (Index label = 0; label < k; ++label) order[label] = int32_t(label);
    Arranger(context, values, k, points.features).arrange(order, k);
  }

  // Saved scales hold only for the origin that they were measured from.
  float* const origin = static_cast<float*>(trails.origin.data);
  if (!trails.scaled) find_origin(values, k, points.features, origin);

  PanelledCenters centers(context, view, order, origin);
  if (previous) {
    centers.measure_drifts(previous);
  } else if (centers.panels.count > 2) {  // with fewer, signposts cost more than they could save
    centers.put_up_signposts();
  }

  if (fits_float(all.values.dtype)) {
    Sweep<float>(context, points, centers, trails, labels, sums).run();
  } else {
    Sweep<double>(context, points, centers, trails, labels, sums).run();
  }
}

bool sums_are_exact(Context& context, const Points& all) {
  const Selection points(context, all);
  // Integers of up to 16 bits need not be read.
  constexpr Index kMostShortPoints = Index{1} << (53 - 16);
  if (itemsize(all.values.dtype) <= 2) return points.count <= kMostShortPoints;
  return fits_float(all.values.dtype) ? add_up_exactly<float>(context, points)
                                      : add_up_exactly<double>(context, points);
}

void seed_by_panels(Context& context, const Points& all, const View& draws, const View& chosen,
                    Index spare_bytes) {
  const Selection points(context, all);
  const auto seed = [&](auto zero) {
    Seeder<decltype(zero)>(context, points, draws.shape[1], spare_bytes)
        .run(draws.shape[0], static_cast<const double*>(draws.data),
             static_cast<int64_t*>(chosen.data));
  };
  fits_float(all.values.dtype) ? seed(float{}) : seed(double{});
}

}  // namespace imkern::IMKERN_ISA
