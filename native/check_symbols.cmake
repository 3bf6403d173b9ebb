# Fails if a kernel object exports code from outside its instruction set's namespace.
#
# The linker keeps one copy of each shared template or inline function. Were that the AVX-512 copy,
# baseline code would call it and crash on an older processor.
#
# LIST names a file that lists the objects. They are read by ZIG if that is set, or else by NM.
file(READ ${LIST} objects)
if(ZIG)
  # zig has no nm, but a thin archive is just an index of the symbols that its objects define.
  file(REMOVE ${LIST}.a)
  execute_process(COMMAND ${ZIG} ar qcs --thin --format=gnu ${LIST}.a ${objects}
                  COMMAND_ERROR_IS_FATAL ANY)
  file(STRINGS ${LIST}.a symbols REGEX "^_?_Z")
else()
  execute_process(COMMAND ${NM} -g -P ${objects} OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "[^\n ]+ [TW] " symbols "${listing}")
endif()
if(NOT symbols)
  message(FATAL_ERROR "No code was found in the ${ISA} kernels")
endif()

# Names on macOS have one more underscore. _ZTI and _ZTS are an exception's type, which is not code.
string(LENGTH ${ISA} length)
list(FILTER symbols EXCLUDE REGEX "^_?_ZN6imkern${length}${ISA}|^_?_ZT[IS]|__clang_call_terminate")
if(symbols)
  list(JOIN symbols "\n  " symbols)
  message(FATAL_ERROR "These symbols escape from the ${ISA} kernels:\n  ${symbols}")
endif()
