# One file that starts on any machine, with or without OpenCL. See docs/guide/deploy.md.
#
#   cmake -S . -B build -DSTORE=tuning-records -DCLPROBE_SOURCE=~/clprobe \
#         -DCMAKE_TOOLCHAIN_FILE=~/clprobe/cmake/toolchains/x86_64-w64-mingw32.cmake
#   cmake --build build
cmake_minimum_required(VERSION 3.20)
project(portable LANGUAGES C)

set(STORE tuning-records CACHE PATH "The folder of records to embed")
set(CLPROBE_SOURCE "" CACHE PATH "Build the library from this clone instead of finding it installed")

if(CLPROBE_SOURCE)
  add_subdirectory(${CLPROBE_SOURCE} clprobe EXCLUDE_FROM_ALL)
else()
  find_package(clrecords 1 REQUIRED)
endif()

add_executable(portable portable.c)
clrecords_embed(portable STORE ${STORE} STATIC NO_OPENCL)
