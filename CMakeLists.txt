cmake_minimum_required(VERSION 3.26)
project(imkern LANGUAGES CXX)

if(MSVC OR NOT CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang|IntelLLVM")
  message(FATAL_ERROR "imkern needs the vector extensions and options of GCC or Clang. On Windows, "
                      "`pip install ziglang` and configure with -GNinja --toolchain native/zig.cmake.")
elseif(WIN32 AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  message(FATAL_ERROR "On Windows GCC misaligns AVX vectors on the stack, which crashes. Use Clang: "
                      "`pip install ziglang` and configure with -GNinja --toolchain native/zig.cmake.")
endif()

option(IMKERN_WERROR "Treat compiler warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# A parent project's choice of these would mix the instruction sets' code.
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)
set(CMAKE_UNITY_BUILD OFF)
find_package(Threads REQUIRED)

# Without -ffp-contract=off only some instruction sets would fuse a multiply and an add, and floats
# would differ between them. The next two flags let loops vectorise and change no value. The kernels
# are exact and optimised whatever a parent project's flags.
add_library(imkern_options INTERFACE)
target_include_directories(imkern_options INTERFACE native/include native)
target_compile_options(imkern_options INTERFACE
  $<$<NOT:$<CONFIG:Release>>:-O3> -fno-fast-math
  -ffp-contract=off -fno-math-errno -fno-trapping-math
  -Wall -Wextra -Wshadow $<$<BOOL:${IMKERN_WERROR}>:-Werror>)

# A kernel's set-up that needs no vectors is named *.once.cpp, and is compiled with these.
file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS
  native/core/*.cpp native/embed/*.cpp native/kernels/*.once.cpp)
add_library(imkern STATIC ${core_sources})
add_library(imkern::kernels ALIAS imkern)
target_compile_features(imkern PUBLIC cxx_std_17)
target_include_directories(imkern PUBLIC native/include)
target_link_libraries(imkern PRIVATE imkern_options PUBLIC Threads::Threads)

# Compiles every kernel for one instruction set, and checks that the result stays in its namespace.
file(GLOB_RECURSE kernel_sources CONFIGURE_DEPENDS native/kernels/*.cpp)
list(FILTER kernel_sources EXCLUDE REGEX "once[.]cpp$")
function(imkern_add_instruction_set isa)
  add_library(imkern_${isa} OBJECT ${kernel_sources})
  target_compile_definitions(imkern_${isa} PRIVATE IMKERN_ISA=${isa})
  target_compile_options(imkern_${isa} PRIVATE ${ARGN})
  target_link_libraries(imkern_${isa} PRIVATE imkern_options)
  target_sources(imkern PRIVATE $<TARGET_OBJECTS:imkern_${isa}>)
  # The objects are listed in a file, since Windows allows only short commands.
  set(objects ${PROJECT_BINARY_DIR}/${isa}-$<CONFIG>-objects.txt)
  file(GENERATE OUTPUT ${objects} CONTENT "$<TARGET_OBJECTS:imkern_${isa}>")
  add_custom_command(TARGET imkern PRE_LINK VERBATIM COMMAND
    ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DZIG=${IMKERN_ZIG} -DISA=${isa} -DLIST=${objects}
    -P ${PROJECT_SOURCE_DIR}/native/check_symbols.cmake)
endfunction()

imkern_add_instruction_set(baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64")
  # GCC 12 moves integers through MMX registers and never clears them, which turns the next long
  # double arithmetic anywhere in the thread into NaN.
  target_compile_options(imkern_options INTERFACE $<$<CXX_COMPILER_ID:GNU>:-mno-mmx>)
  # core/processor.cpp asks the processor for these same features.
  set(avx2 -mavx2 -mfma -mbmi -mbmi2 -mpopcnt)
  imkern_add_instruction_set(avx2 ${avx2})
  imkern_add_instruction_set(avx512 ${avx2} -mavx512f -mavx512bw -mavx512dq -mavx512vl
                             -mprefer-vector-width=512)
endif()

if(SKBUILD AND PROJECT_IS_TOP_LEVEL)
  find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
  file(GLOB bindings CONFIGURE_DEPENDS native/bindings/* src/imkern/_imkern_native.pxd)
  add_custom_command(OUTPUT _imkern_native.cpp DEPENDS ${bindings} VERBATIM COMMAND
    Python::Interpreter -m cython --cplus -3 --module-name imkern._imkern_native
    -I ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/native/bindings/module.pyx
    -o _imkern_native.cpp)
  # threadpoolctl finds the library by this file name.
  python_add_library(_imkern_native MODULE WITH_SOABI _imkern_native.cpp)
  target_include_directories(_imkern_native PRIVATE native)
  target_link_libraries(_imkern_native PRIVATE imkern::kernels)
  install(TARGETS _imkern_native DESTINATION imkern)
endif()
