// The kernels of imkern/clustering.hpp, for one instruction set.
#pragma once

#include "core/isa.hpp"
#include "imkern/clustering.hpp"

namespace imkern::IMKERN_ISA {
IMKERN_CLUSTERING_KERNELS(IMKERN_DECLARE)
}
