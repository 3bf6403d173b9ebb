// imkern.hpp for callers that can't catch an exception: Cython's pointers to functions, and Numba.
#pragma once

#include <cstdio>

#include "embed/curvelet.hpp"
#include "imkern/imkern.hpp"

namespace imkern::entry {

enum Status { kDone, kBadArgument, kOutOfMemory };

// What was wrong with this thread's last call that failed.
inline thread_local char last_error[256];

template <class Call>
Status guarded(const Call& call) noexcept {
  try {
    call();
    return kDone;
  } catch (const std::invalid_argument& error) {
    std::snprintf(last_error, sizeof last_error, "%s", error.what());
    return kBadArgument;
  } catch (...) {
    std::snprintf(last_error, sizeof last_error, "out of memory");
    return kOutOfMemory;
  }
}

using Arg = const void*;

inline Array at(Arg array) { return array ? *static_cast<const Array*>(array) : Array{}; }

inline Status glcm(Arg image, Arg offsets, Arg counts, bool symmetric, Arg mask, int workers) {
  return guarded(
      [=] { imkern::glcm(at(image), at(offsets), at(counts), symmetric, at(mask), workers); });
}

inline Status reconstruct(Arg seed, Arg mask, Arg out, bool erosion, Arg footprint, int workers) {
  const Method method = erosion ? Method::Erosion : Method::Dilation;
  return guarded(
      [=] { imkern::reconstruct(at(seed), at(mask), at(out), method, at(footprint), workers); });
}

inline Status assign(Arg points, Arg centers, Arg labels, int workers) {
  return guarded([=] { imkern::assign(at(points), at(centers), at(labels), workers); });
}

inline Status histogram(Arg values, Arg edges, Arg counts, Arg weights, Arg mask, int workers) {
  return guarded([=] {
    imkern::histogram(at(values), at(edges), at(counts), at(weights), at(mask), workers);
  });
}

inline Status hsv_histogram(Arg rgb, Arg counts, Arg mask, int workers) {
  return guarded([=] { imkern::hsv_histogram(at(rgb), at(counts), at(mask), workers); });
}

inline const curvelets::Plan& plan_at(Arg plan) {
  if (!plan) throw std::invalid_argument("plan must be what curvelet_of returns");
  return *static_cast<const curvelets::Plan*>(plan);
}

inline Status curvelet_forward(Arg plan, Arg image, Arg coefficients, int workers) {
  return guarded(
      [=] { api::curvelet_forward(plan_at(plan), at(image), at(coefficients), workers); });
}

inline Status curvelet_inverse(Arg plan, Arg coefficients, Arg image, int workers) {
  return guarded(
      [=] { api::curvelet_inverse(plan_at(plan), at(coefficients), at(image), workers); });
}

}  // namespace imkern::entry
