// The kernels of imkern/morphology.hpp, for one instruction set.
#pragma once

#include "core/isa.hpp"
#include "imkern/morphology.hpp"

namespace imkern::IMKERN_ISA {
IMKERN_MORPHOLOGY_KERNELS(IMKERN_DECLARE)
}
