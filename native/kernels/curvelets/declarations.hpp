// The kernels of imkern/curvelets.hpp, for one instruction set.
#pragma once

#include "core/isa.hpp"
#include "imkern/curvelets.hpp"

namespace imkern::IMKERN_ISA {
IMKERN_CURVELETS_KERNELS(IMKERN_DECLARE)
}
