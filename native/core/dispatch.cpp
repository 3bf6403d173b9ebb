#include <array>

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
    // These are the features that CMakeLists.txt turns on. They include the system's support.
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
        __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2")) {
      found[1] = &avx2::kTable;
      if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
          __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl")) {
        found[2] = &avx512::kTable;
      }
    }
#endif
    return found;
  }();
  return tables.data();
}

}  // namespace imkern
