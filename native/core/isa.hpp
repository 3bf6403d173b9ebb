// For the files in kernels/, which are compiled once for each value of IMKERN_ISA.
//
// Each topic's folder declares its own kernels, in declarations.hpp, so a change to one topic's
// interface recompiles no other.
#pragma once

#include "core/parallel.hpp"
#include "core/support.hpp"

// For a topic's list of kernels: IMKERN_TEXTURE_KERNELS(IMKERN_DECLARE).
#define IMKERN_DECLARE(Type, name) Type name;
