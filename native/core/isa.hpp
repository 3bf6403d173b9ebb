// Included by every file in kernels/, which is compiled once for each value of IMKERN_ISA.
#pragma once

#include "core/parallel.hpp"
#include "core/support.hpp"
#include "imkern/kernels.hpp"

namespace imkern::IMKERN_ISA {

#define IMKERN_DECLARE(Type, name) Type name;
IMKERN_KERNELS(IMKERN_DECLARE)
#undef IMKERN_DECLARE

}  // namespace imkern::IMKERN_ISA
