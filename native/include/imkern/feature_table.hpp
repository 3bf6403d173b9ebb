// The one list of co-occurrence features, for C++ and Python. docs/features.md has the formulas.
#pragma once

// X(its enumerator, its name in Python, what must be gathered from a matrix to find it, how a map
// finds it). A map has a formula of its own for a kSliding feature, in window_features.hpp, and
// counts each window's matrix for a kAfresh one, which works for any feature. The order is that of
// features="all", which leaves out the names that start with "_": those serve the drop-ins.
#define IMKERN_FEATURES(X)                                                                  \
  X(contrast, "contrast", kDifferences, kSliding)                                           \
  X(dissimilarity, "dissimilarity", kDifferences, kSliding)                                 \
  X(homogeneity, "homogeneity", kDifferences, kSliding)                                     \
  X(second_moment, "asm", kEntries, kSliding)                                               \
  X(energy, "energy", kEntries, kSliding)                                                   \
  X(entropy, "entropy", kEntries, kSliding)                                                 \
  X(correlation, "correlation", kMargins | kDifferences, kSliding)                          \
  X(mean, "mean", kMargins, kSliding)                                                       \
  X(variance, "variance", kMargins, kSliding)                                               \
  X(cluster_shade, "cluster_shade", kSums, kSliding)                                        \
  X(cluster_prominence, "cluster_prominence", kSums, kSliding)                              \
  X(sum_average, "sum_average", kSums, kSliding)                                            \
  X(sum_variance, "sum_variance", kSums, kSliding)                                          \
  X(sum_entropy, "sum_entropy", kSums, kSliding)                                            \
  X(difference_variance, "difference_variance", kDifferences, kSliding)                     \
  X(difference_entropy, "difference_entropy", kDifferences, kSliding)                       \
  X(imc1, "imc1", kMargins | kEntries, kSliding)                                            \
  X(imc2, "imc2", kMargins | kEntries, kSliding)                                            \
  X(max_correlation, "max_correlation", kMargins | kCells, kAfresh)                         \
  X(deviation, "std", kMargins, kSliding)                                                   \
  X(maximum, "maximum", kCells, kAfresh)                                                    \
  X(difference_average, "difference_average", kDifferences, kSliding)                       \
  X(inverse_difference, "inverse_difference", kDifferences, kSliding)                       \
  X(inverse_difference_normalized, "inverse_difference_normalized", kDifferences, kSliding) \
  X(homogeneity_normalized, "homogeneity_normalized", kDifferences, kSliding)               \
  X(inverse_variance, "inverse_variance", kDifferences, kSliding)                           \
  X(autocorrelation, "autocorrelation", kCells, kSliding)                                   \
  X(cluster_tendency, "cluster_tendency", kSums, kSliding)                                  \
  X(difference_second_moment, "_difference_asm", kDifferences, kAfresh)

namespace imkern {

#define IMKERN_ENUMERATOR(enumerator, name, needs, map) enumerator,
enum class Feature { IMKERN_FEATURES(IMKERN_ENUMERATOR) };
#undef IMKERN_ENUMERATOR

#define IMKERN_NAME(enumerator, name, needs, map) name,
constexpr const char* kFeatureNames[] = {IMKERN_FEATURES(IMKERN_NAME)};
#undef IMKERN_NAME

constexpr int kFeatureCount = sizeof kFeatureNames / sizeof *kFeatureNames;

}  // namespace imkern
