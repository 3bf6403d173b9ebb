#include "core/processor.hpp"

#if defined(__x86_64__)
#include <cpuid.h>
#endif

namespace imkern {

#if defined(__x86_64__)
namespace {

struct Answer {
  unsigned a, b, c, d;  // EAX to EDX
};

// All zeros if the processor doesn't know the question.
Answer cpuid(unsigned leaf) {
  Answer answer{};
  __get_cpuid_count(leaf, 0, &answer.a, &answer.b, &answer.c, &answer.d);
  return answer;
}

// A bit for each group of registers that the system saves when it switches threads.
unsigned saved_registers() {
  unsigned low, high;
  asm volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
  return low;
}
constexpr unsigned kAvxRegisters = 0x06, kAvx512Registers = 0xe0;

bool has_all(unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; }

}  // namespace

Processor ask_processor() {
  const Answer basic = cpuid(1), extended = cpuid(7);
  if (!has_all(basic.c, bit_OSXSAVE)) return {};
  const unsigned saved = saved_registers();

  Processor can{};
  can.avx2 = has_all(saved, kAvxRegisters) && has_all(basic.c, bit_AVX | bit_FMA | bit_POPCNT) &&
             has_all(extended.b, bit_AVX2 | bit_BMI | bit_BMI2);
  can.avx512 = can.avx2 && has_all(saved, kAvx512Registers) &&
               has_all(extended.b, bit_AVX512F | bit_AVX512BW | bit_AVX512DQ | bit_AVX512VL);
  can.ice_lake =
      can.avx512 && has_all(extended.c, bit_AVX512VPOPCNTDQ | bit_AVX512VBMI | bit_AVX512VBMI2);
  can.vnni = can.avx512 && has_all(extended.c, bit_AVX512VNNI);
  return can;
}
#else
Processor ask_processor() { return {}; }
#endif

const Processor kProcessor = ask_processor();

}  // namespace imkern
