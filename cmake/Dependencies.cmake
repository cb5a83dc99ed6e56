include(${CMAKE_CURRENT_LIST_DIR}/clrecordsOpenCL.cmake)
if(NOT OpenCL_INCLUDE_DIR)
  message(FATAL_ERROR "CL/cl.h was not found. On Debian and Ubuntu, install opencl-headers.")
endif()
find_package(Threads REQUIRED)

# Defines the imported target `name` for a plain C library.
function(clr_find_library name header library package)
  if(TARGET ${name})
    return()
  endif()
  find_path(${library}_INCLUDE_DIR ${header})
  find_library(${library}_LIBRARY ${library})
  if(NOT ${library}_INCLUDE_DIR OR NOT ${library}_LIBRARY)
    message(FATAL_ERROR "lib${library} was not found. On Debian and Ubuntu, install ${package}.")
  endif()
  add_library(${name} UNKNOWN IMPORTED GLOBAL)
  set_target_properties(${name} PROPERTIES IMPORTED_LOCATION ${${library}_LIBRARY}
                        INTERFACE_INCLUDE_DIRECTORIES ${${library}_INCLUDE_DIR})
endfunction()

clr_find_library(clrecords::jansson jansson.h jansson libjansson-dev)
clr_find_library(clrecords::md sha2.h md libmd-dev)
