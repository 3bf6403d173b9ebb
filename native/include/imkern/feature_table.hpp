// The one list of co-occurrence features, for C++ and Python. docs/features.md has the formulas.
#pragma once

// X(its enumerator, its name in Python, what must be gathered from a matrix to find it). The order
// is that of features="all".
#define IMKERN_FEATURES(X)                                                        \
  X(contrast, "contrast", kDifferences)                                           \
  X(dissimilarity, "dissimilarity", kDifferences)                                 \
  X(homogeneity, "homogeneity", kDifferences)                                     \
  X(second_moment, "asm", kEntries)                                               \
  X(energy, "energy", kEntries)                                                   \
  X(entropy, "entropy", kEntries)                                                 \
  X(correlation, "correlation", kMargins | kDifferences)                          \
  X(mean, "mean", kMargins)                                                       \
  X(variance, "variance", kMargins)                                               \
  X(cluster_shade, "cluster_shade", kSums)                                        \
  X(cluster_prominence, "cluster_prominence", kSums)                              \
  X(sum_average, "sum_average", kSums)                                            \
  X(sum_variance, "sum_variance", kSums)                                          \
  X(sum_entropy, "sum_entropy", kSums)                                            \
  X(difference_variance, "difference_variance", kDifferences)                     \
  X(difference_entropy, "difference_entropy", kDifferences)                       \
  X(imc1, "imc1", kMargins | kEntries)                                            \
  X(imc2, "imc2", kMargins | kEntries)                                            \
  X(max_correlation, "max_correlation", kMargins | kCells)                        \
  X(deviation, "std", kMargins)                                                   \
  X(maximum, "maximum", kCells)                                                   \
  X(difference_average, "difference_average", kDifferences)                       \
  X(inverse_difference, "inverse_difference", kDifferences)                       \
  X(inverse_difference_normalized, "inverse_difference_normalized", kDifferences) \
  X(homogeneity_normalized, "homogeneity_normalized", kDifferences)               \
  X(inverse_variance, "inverse_variance", kDifferences)                           \
  X(autocorrelation, "autocorrelation", kCells)                                   \
  X(cluster_tendency, "cluster_tendency", kSums)

namespace imkern {

#define IMKERN_ENUMERATOR(enumerator, name, needs) enumerator,
enum class Feature { IMKERN_FEATURES(IMKERN_ENUMERATOR) };
#undef IMKERN_ENUMERATOR

#define IMKERN_NAME(enumerator, name, needs) name,
constexpr const char* kFeatureNames[] = {IMKERN_FEATURES(IMKERN_NAME)};
#undef IMKERN_NAME

constexpr int kFeatureCount = sizeof kFeatureNames / sizeof *kFeatureNames;

}  // namespace imkern
