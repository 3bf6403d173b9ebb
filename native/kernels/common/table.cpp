#include "core/isa.hpp"
#include "imkern/kernels.hpp"

#define IMKERN_QUOTE(word) #word
#define IMKERN_STRING(macro) IMKERN_QUOTE(macro)
#define IMKERN_ENTRY(Type, name) name,

namespace imkern::IMKERN_ISA {

IMKERN_KERNELS(IMKERN_DECLARE)

extern const Kernels kTable = {IMKERN_STRING(IMKERN_ISA), IMKERN_KERNELS(IMKERN_ENTRY)};

}  // namespace imkern::IMKERN_ISA
