// The kernels of imkern/texture.hpp, for one instruction set.
#pragma once

#include "core/isa.hpp"
#include "imkern/texture.hpp"

namespace imkern::IMKERN_ISA {
IMKERN_TEXTURE_KERNELS(IMKERN_DECLARE)
}
