# Builds Jansson and libmd's SHA-256 for a cross build whose toolchain lacks them. Their sources are
# in the folders CLPROBE_JANSSON_SOURCE and CLPROBE_MD_SOURCE, or else come from the distribution.
# Neither one's own build is used: libmd's needs autotools, and both would install more than we use.
set(CLPROBE_JANSSON_SOURCE "" CACHE PATH "Jansson's source, for a cross build")
set(CLPROBE_MD_SOURCE "" CACHE PATH "libmd's source, for a cross build")

function(clr_find_source package variable result)
  set(folder "${${variable}}")
  if(NOT folder)
    set(folder ${PROJECT_BINARY_DIR}/sources/${package})
    if(NOT EXISTS ${folder})
      message(STATUS "Fetching the source of ${package} with apt-get")
      execute_process(COMMAND sh ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/fetch-source
                              ${PROJECT_BINARY_DIR}/sources ${package} ERROR_VARIABLE log)
    endif()
  endif()
  if(NOT EXISTS "${folder}/src")
    message(FATAL_ERROR "The toolchain lacks ${package}, and its source is not in ${folder}. "
                        "Unpack a release of it, and name that folder in ${variable}.\n${log}")
  endif()
  set(${result} "${folder}" PARENT_SCOPE)
endfunction()

function(clr_build_jansson target generated)
  clr_find_source(jansson CLPROBE_JANSSON_SOURCE source)
  set(json_inline inline)
  foreach(feature long_long localeconv atomic_builtins sync_builtins)
    set(json_have_${feature} 1)
  endforeach()
  configure_file(${source}/src/jansson_config.h.in ${generated}/jansson_config.h @ONLY)
  configure_file(${source}/src/jansson.h ${generated}/jansson.h COPYONLY)
  file(GLOB files ${source}/src/*.c)
  list(FILTER files EXCLUDE REGEX "/dtoa\\.c$")
  add_library(${target} STATIC ${files})
  set(config "")
  foreach(feature HAVE_STDINT_H HAVE_UNISTD_H HAVE_SCHED_H HAVE_SCHED_YIELD HAVE_ATOMIC_BUILTINS
                  HAVE_FCNTL_H HAVE_SYS_STAT_H HAVE_SYS_TYPES_H USE_URANDOM USE_WINDOWS_CRYPTOAPI)
    string(APPEND config "#define ${feature} 1\n")
  endforeach()
  file(CONFIGURE OUTPUT ${generated}/private/jansson_private_config.h CONTENT "${config}")
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE HAVE_CONFIG_H)
endfunction()

function(clr_build_md target generated)
  clr_find_source(libmd CLPROBE_MD_SOURCE source)
  configure_file(${source}/include/sha2.h ${generated}/sha2.h COPYONLY)
  file(CONFIGURE OUTPUT ${generated}/private/config.h CONTENT
       "#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__\n#define WORDS_BIGENDIAN 1\n#endif\n")
  add_library(${target} STATIC ${source}/src/sha2.c)
endfunction()

# Defines the imported target `name`, as finding the library would have.
function(clr_build_from_source name library)
  set(target clr_built_${library})
  set(generated ${PROJECT_BINARY_DIR}/sources/include/${library})
  cmake_language(CALL clr_build_${library} ${target} ${generated})
  target_include_directories(${target} SYSTEM PUBLIC ${generated} PRIVATE ${generated}/private)
  target_compile_options(${target} PRIVATE -w)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${library})
  add_library(${name} INTERFACE IMPORTED GLOBAL)
  target_link_libraries(${name} INTERFACE ${target})
  if(CLPROBE_INSTALL) # for those who link libclrecords.a
    install(TARGETS ${target})
  endif()
endfunction()
