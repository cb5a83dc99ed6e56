# An application that carries its tuned kernels inside it. See docs/guide/deploy.md.
#
#   cltuner tune gemm --records tuning-records
#   cmake -S . -B build -DSTORE=tuning-records && cmake --build build && build/multiply
cmake_minimum_required(VERSION 3.20)
project(multiply LANGUAGES C)

set(STORE tuning-records CACHE PATH "The folder of records to embed")
set(CLPROBE_GIT_URL "" CACHE STRING "Fetch the library from here instead of finding an installed one")
set(CLPROBE_GIT_TAG main CACHE STRING "The revision to fetch")

if(CLPROBE_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(clprobe GIT_REPOSITORY ${CLPROBE_GIT_URL} GIT_TAG ${CLPROBE_GIT_TAG})
  FetchContent_MakeAvailable(clprobe)
else()
  find_package(clrecords 1 REQUIRED)
endif()

add_executable(multiply multiply.c)
target_compile_definitions(multiply PRIVATE CL_TARGET_OPENCL_VERSION=120)
clrecords_embed(multiply STORE ${STORE})
