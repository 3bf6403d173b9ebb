// The kernels of imkern/histograms.hpp, for one instruction set.
#pragma once

#include "core/isa.hpp"
#include "imkern/histograms.hpp"

namespace imkern::IMKERN_ISA {
IMKERN_HISTOGRAMS_KERNELS(IMKERN_DECLARE)
}
