# A CMake toolchain: the Clang in PyPI's ziglang package, which has the headers and libraries of
# every system. Wheels for Windows are built with it, and `./dev cross` builds for other systems.
#
# IMKERN_TARGET is x86_64-windows-gnu, aarch64-macos or aarch64-linux-musl.
set(IMKERN_TARGET x86_64-windows-gnu CACHE STRING "The processor and system to build for")
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES IMKERN_TARGET)

if(IMKERN_TARGET MATCHES "windows")
  set(system Windows)
elseif(IMKERN_TARGET MATCHES "macos")
  set(system Darwin)
else()
  set(system Linux)
endif()
# Naming the system tells CMake that it can't run what it builds, which is false of Windows on Windows.
if(NOT (CMAKE_HOST_WIN32 AND system STREQUAL "Windows"))
  set(CMAKE_SYSTEM_NAME ${system})
  string(REGEX MATCH "^[^-]+" CMAKE_SYSTEM_PROCESSOR ${IMKERN_TARGET})
endif()

find_program(IMKERN_ZIG python-zig REQUIRED)
set(CMAKE_CXX_COMPILER ${IMKERN_ZIG} c++)
# Without a target, zig would use every instruction that this computer's processor has.
set(CMAKE_CXX_COMPILER_TARGET ${IMKERN_TARGET})

# CMake takes the archiver to be one word, and here it is two.
set(CMAKE_AR ${IMKERN_ZIG})
set(CMAKE_CXX_CREATE_STATIC_LIBRARY
    "<CMAKE_COMMAND> -E rm -f <TARGET>" "<CMAKE_AR> ar qcs <TARGET> <OBJECTS>")
set(CMAKE_CXX_LINKER_DEPFILE_SUPPORTED OFF)
