#include <array>
#include <atomic>
#include <cctype>
#include <cstdlib>
#include <stdexcept>
#include <string>

#include "core/processor.hpp"
#include "imkern/kernels.hpp"

namespace imkern {

namespace baseline {
extern const Kernels kTable;
}
namespace avx2 {
extern const Kernels kTable;
}
namespace avx512 {
extern const Kernels kTable;
}

const Kernels* const* supported_kernels() {
  static const auto tables = [] {
    std::array<const Kernels*, 4> found{&baseline::kTable};
#if defined(__x86_64__)
    const Processor can = ask_processor();  // a caller's static constructor may precede kProcessor
    if (can.avx2) found[1] = &avx2::kTable;
    if (can.avx512) found[2] = &avx512::kTable;
#endif
    return found;
  }();
  return tables.data();
}

namespace {

const Kernels* best_allowed() {
  const char* variable = std::getenv("IMKERN_ISA");
  std::string cap;
  for (const char* c = variable; c && *c; ++c) {
    if (*c != ' ') cap += char(std::tolower(static_cast<unsigned char>(*c)));
  }
  if (!cap.empty() && cap != "baseline" && cap != "avx2" && cap != "avx512") {
    throw std::invalid_argument("IMKERN_ISA must be one of baseline, avx2, avx512 or unset, not '" +
                                cap + "'");
  }
  const Kernels* const* table = supported_kernels();
  while (table[1] && cap != (*table)->isa) ++table;
  return *table;
}

std::atomic<const Kernels*>& active() {
  static std::atomic<const Kernels*> table{best_allowed()};
  return table;
}

}  // namespace

const Kernels& active_kernels() { return *active(); }

void use_kernels(const Kernels& table) { active() = &table; }

}  // namespace imkern
