# An application whose build compiles its records for TARGETS. See tests/e2e/test_stacks.py.
cmake_minimum_required(VERSION 3.20)
project(load LANGUAGES C)
find_package(clrecords 1 REQUIRED)
add_executable(load load.c)
target_compile_definitions(load PRIVATE CL_TARGET_OPENCL_VERSION=120)
clrecords_embed(load STORE ${STORE} TARGETS ${TARGETS})
