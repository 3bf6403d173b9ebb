// What this x86-64 processor can run. On others every answer is false.
//
// __builtin_cpu_supports would do for GCC. But it rests on the compiler's run-time library, and
// that of the Clang which builds for Windows says no to everything.
#pragma once

namespace imkern {

struct Processor {
  bool avx2, avx512;  // every feature that CMakeLists.txt turns on for that instruction set
  bool ice_lake;      // AVX-512 with VPOPCNTDQ, VBMI and VBMI2
  bool vnni;          // AVX-512 with VNNI
};

// This can take microseconds, so kernels read kProcessor.
Processor ask_processor();

// Filled as the library loads. Until then it is all false, which is safe.
extern const Processor kProcessor;

}  // namespace imkern
