# clrecords_embed(<target> STORE <dir> [NAME <name>] [TARGETS <arch>...] [STATIC] [NO_OPENCL]
#                 [TEST_DATA])
#
# Compiles the store's records and binaries into <target>, and links it with libclrecords (the
# static one with STATIC). The target can then include "<name>.h" and call <name>_open(); the name
# defaults to embedded_records. No device is needed. With NO_OPENCL the target is not linked with
# OpenCL's library, so it starts where there is none. TEST_DATA adds the input files that
# clrec_plan_self_test needs for a spec whose data is not generated.
#
# TARGETS adds binaries for those GPU architectures, such as gfx1100 or sm_90, which the build
# compiles in a copy of the store. The program must ask for them with CLREC_ALLOW_UNVERIFIED.
#
# CLRECORDS_PROGRAM names the `clrecords` to run. When cross-compiling it defaults to the one on the
# PATH, and otherwise to the one that came with the library.
function(clrecords_embed target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "STATIC;NO_OPENCL;TEST_DATA" "STORE;NAME" "TARGETS")
  if(NOT TARGET ${target} OR NOT DEFINED arg_STORE OR DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "Usage: clrecords_embed(<target> STORE <dir> [NAME <name>] "
                        "[TARGETS <arch>...] [STATIC] [NO_OPENCL] [TEST_DATA])")
  endif()
  if(NOT DEFINED arg_NAME)
    set(arg_NAME embedded_records)
  elseif(NOT arg_NAME MATCHES "^[A-Za-z][A-Za-z0-9_]*$")
    message(FATAL_ERROR "clrecords_embed: NAME must be a C identifier, not '${arg_NAME}'.")
  endif()
  get_filename_component(store "${arg_STORE}" ABSOLUTE)

  if(CMAKE_CROSSCOMPILING)
    find_program(CLRECORDS_PROGRAM clrecords
                 NO_CMAKE_FIND_ROOT_PATH NO_PACKAGE_ROOT_PATH NO_CMAKE_PATH NO_CMAKE_SYSTEM_PATH)
  endif()
  if(CLRECORDS_PROGRAM)
    set(program "${CLRECORDS_PROGRAM}")
  elseif(TARGET clrecords::program AND (NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR))
    set(program ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:clrecords::program>)
  else()
    message(FATAL_ERROR "clrecords_embed needs a `clrecords` that runs on the build machine. "
                        "Put one on the PATH, or set CLRECORDS_PROGRAM.")
  endif()

  set(library clrecords::clrecords)
  if(arg_STATIC)
    set(library clrecords::static)
    if(NOT TARGET clrecords::jansson OR NOT TARGET clrecords::md)
      message(FATAL_ERROR "clrecords_embed: STATIC needs Jansson and libmd "
                          "(on Debian and Ubuntu, libjansson-dev and libmd-dev).")
    endif()
  endif()
  if(arg_NO_OPENCL AND arg_STATIC)
    set(library clrecords::static_no_opencl)
  elseif(arg_NO_OPENCL)
    set(library clrecords::no_opencl)
  endif()

  # File times cannot tell whether a store changed: it is copied, merged and checked out, and its
  # journals change when its records do not. So every build exports it, which is quick and
  # reproducible, and the target is recompiled only if the result differs.
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}_${arg_NAME}")
  set(fresh "${folder}/fresh/${arg_NAME}")
  set(kept "${folder}/${arg_NAME}")
  set(exported "${store}")
  set(compile "")
  set(test_data "")
  if(arg_TEST_DATA)
    set(test_data --test-data)
  endif()
  if(arg_TARGETS)
    # The copy keeps only its binaries from one build to the next, so nothing is compiled twice.
    set(exported "${folder}/store")
    string(REPLACE ";" "," architectures "${arg_TARGETS}")
    set(compile
      COMMAND "${CMAKE_COMMAND}" -E rm -rf "${exported}/records" "${exported}/selectors"
              "${exported}/trials"
      COMMAND "${CMAKE_COMMAND}" -E copy_directory "${store}" "${exported}"
      COMMAND ${program} rebuild "${exported}" --target "${architectures}")
  endif()
  add_custom_target(${target}_${arg_NAME}_export VERBATIM
    COMMENT "Exporting the records in ${store}"
    BYPRODUCTS "${kept}.c" "${kept}.h"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}/fresh"
    ${compile}
    COMMAND ${program} export "${exported}" --format c --out "${fresh}.c" ${test_data}
    COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${fresh}.c" "${fresh}.h" "${folder}")
  add_dependencies(${target} ${target}_${arg_NAME}_export)
  target_sources(${target} PRIVATE "${kept}.c" "${kept}.h")
  target_include_directories(${target} PRIVATE "${folder}")
  if(NOT CMAKE_C_COMPILER_LOADED)
    set_source_files_properties("${kept}.c" TARGET_DIRECTORY ${target} PROPERTIES LANGUAGE CXX)
  endif()

  # Not target_link_libraries, which forbids mixing its two signatures on one target.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES ${library})
  get_target_property(type ${target} TYPE)
  if(type MATCHES "^(STATIC|OBJECT)_LIBRARY$")
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES $<LINK_ONLY:${library}>)
  endif()
endfunction()
