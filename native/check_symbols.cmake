# Fails if a kernel object exports code from outside its instruction set's namespace.
#
# The linker keeps one copy of each shared template or inline function. Were that the AVX-512 copy,
# baseline code would call it and crash on an older processor.
execute_process(COMMAND ${NM} -g -P ${OBJECTS} OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[^\n ]+ [TW] " symbols "${listing}")
if(NOT symbols)
  message(FATAL_ERROR "${NM} lists no code in the ${ISA} kernels")
endif()
string(LENGTH ${ISA} length)
list(FILTER symbols EXCLUDE REGEX "^_?_ZN6imkern${length}${ISA}|__clang_call_terminate")
if(symbols)
  list(JOIN symbols "\n  " symbols)
  message(FATAL_ERROR "These symbols escape from the ${ISA} kernels:\n  ${symbols}")
endif()
