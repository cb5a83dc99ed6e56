cmake_minimum_required(VERSION 3.20)
project(clprobe VERSION 1.1.0 LANGUAGES C
        DESCRIPTION "Probe OpenCL devices, tune kernels and ship their binaries")

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" top_level)
if(top_level AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
option(CLPROBE_TESTS "Build the tests (needs Criterion)" OFF)
option(CLPROBE_REPLAY "Build the replay driver even without the tests" OFF)
option(CLPROBE_FUZZ "Build the fuzzers, and everything with sanitizers (needs clang)" OFF)
option(CLPROBE_WERROR "Treat warnings as errors" OFF)
option(CLPROBE_INSTALL "Add the install rules, the man pages and the example" ${top_level})
set(CLPROBE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

if(CLPROBE_SANITIZE)
  add_compile_options(-O1 -g -fno-omit-frame-pointer -fsanitize=${CLPROBE_SANITIZE}
                      -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${CLPROBE_SANITIZE})
endif()

include(GNUInstallDirs)
include(cmake/clrecordsEmbed.cmake)
include(cmake/Dependencies.cmake)
include(cmake/EmbedFiles.cmake)

# What every target built from this tree shares.
add_library(clr_settings INTERFACE)
target_include_directories(clr_settings INTERFACE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(clr_settings INTERFACE
  _GNU_SOURCE _FILE_OFFSET_BITS=64 CL_TARGET_OPENCL_VERSION=120 CLR_VERSION="${PROJECT_VERSION}")
target_compile_options(clr_settings INTERFACE
  -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes
  -Wformat=2 -Wvla -Wundef -Wwrite-strings $<$<BOOL:${CLPROBE_WERROR}>:-Werror>)

include(cmake/System.cmake)

if(CLPROBE_FUZZ)
  if(NOT CMAKE_C_COMPILER_ID MATCHES "Clang")
    message(FATAL_ERROR "CLPROBE_FUZZ needs clang: configure with -DCMAKE_C_COMPILER=clang")
  endif()
  add_compile_options(-g -O1 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=fuzzer-no-link,address,undefined)
endif()

add_subdirectory(records)
add_subdirectory(support)
add_subdirectory(probe)
if(NOT WIN32)
  add_subdirectory(manage)
  add_subdirectory(templates)
  add_subdirectory(tuner)
  add_subdirectory(layer)
endif()
add_subdirectory(tools)
if(SKBUILD AND top_level)
  include(cmake/Wheel.cmake)
elseif(CLPROBE_INSTALL)
  if(OpenCL_LIBRARY) # which a cross toolchain may lack
    add_executable(minimal examples/minimal/minimal.c)
    target_link_libraries(minimal PRIVATE clrecords::clrecords)
    set_target_properties(minimal PROPERTIES
                          RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples/minimal)
    add_executable(classify examples/tvm/classify.c)
    target_link_libraries(classify PRIVATE clrecords::clrecords)
    set_target_properties(classify PROPERTIES
                          RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples/tvm)
  endif()
  include(cmake/Install.cmake)
endif()
if(CLPROBE_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
elseif(CLPROBE_REPLAY)
  add_subdirectory(tests/replay)
elseif(CLPROBE_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
