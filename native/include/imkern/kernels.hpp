// One table of kernels for each instruction set. Programs use imkern.hpp, which checks arguments.
//
// Callers check shapes and dtypes; kernels check values as they read them, and throw
// std::invalid_argument. A view may have any strides unless it is called contiguous. Outputs are
// contiguous unless stated.
#pragma once

#include "imkern/clustering.hpp"
#include "imkern/curvelets.hpp"
#include "imkern/histograms.hpp"
#include "imkern/many_features.hpp"
#include "imkern/morphology.hpp"
#include "imkern/texture.hpp"
#include "imkern/texture_table.hpp"

// Every kernel, as X(its function type, its name). Each topic's header lists its own.
#define IMKERN_KERNELS(X)         \
  IMKERN_CLUSTERING_KERNELS(X)    \
  IMKERN_CURVELETS_KERNELS(X)     \
  IMKERN_HISTOGRAMS_KERNELS(X)    \
  IMKERN_MANY_FEATURES_KERNELS(X) \
  IMKERN_MORPHOLOGY_KERNELS(X)    \
  IMKERN_TEXTURE_TABLE_KERNELS(X) \
  IMKERN_TEXTURE_KERNELS(X)

namespace imkern {

struct Kernels {
  const char* isa;
#define IMKERN_MEMBER(Type, name) Type* name;
  IMKERN_KERNELS(IMKERN_MEMBER)
#undef IMKERN_MEMBER
};

// The tables that this processor can run, slowest first, then a null.
const Kernels* const* supported_kernels();

// The table in use. At first it is the fastest that IMKERN_ISA allows; a value that names no
// instruction set throws std::invalid_argument.
const Kernels& active_kernels();

// Switches the whole process to one of the supported tables, for tests and benchmarks.
void use_kernels(const Kernels& table);

}  // namespace imkern
