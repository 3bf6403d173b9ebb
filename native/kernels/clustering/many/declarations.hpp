// The kernels of imkern/many_features.hpp, for one instruction set.
#pragma once

#include "core/isa.hpp"
#include "imkern/many_features.hpp"

namespace imkern::IMKERN_ISA {
IMKERN_MANY_FEATURES_KERNELS(IMKERN_DECLARE)
}
