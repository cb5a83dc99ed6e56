# find_package(clrecords) gives the targets clrecords::clrecords (shared), clrecords::static and
# clrecords::program, and the function clrecords_embed. clrecords::no_opencl and
# clrecords::static_no_opencl are the same libraries, but do not link the application with OpenCL.
include(CMakeFindDependencyMacro)
include("${CMAKE_CURRENT_LIST_DIR}/clrecordsOpenCL.cmake")
if(NOT OpenCL_INCLUDE_DIR)
  set(clrecords_FOUND FALSE)
  set(clrecords_NOT_FOUND_MESSAGE "clrecords needs OpenCL's headers, and CL/cl.h was not found.")
  return()
endif()
find_dependency(Threads)

# Only the static library needs these at link time, so their absence is no failure.
foreach(_clrecords_name jansson md)
  find_library(${_clrecords_name}_LIBRARY ${_clrecords_name})
  if(${_clrecords_name}_LIBRARY AND NOT TARGET clrecords::${_clrecords_name})
    add_library(clrecords::${_clrecords_name} UNKNOWN IMPORTED)
    set_target_properties(clrecords::${_clrecords_name} PROPERTIES
                          IMPORTED_LOCATION "${${_clrecords_name}_LIBRARY}")
  endif()
endforeach()
unset(_clrecords_name)

# The targets' paths go up from this folder, which may have been reached through the link /lib.
get_filename_component(_clrecords_folder "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
include("${_clrecords_folder}/clrecordsTargets.cmake")
set_property(TARGET clrecords::no_opencl clrecords::static_no_opencl
             APPEND PROPERTY INTERFACE_INCLUDE_DIRECTORIES "${OpenCL_INCLUDE_DIR}")
unset(_clrecords_folder)
include("${CMAKE_CURRENT_LIST_DIR}/clrecordsEmbed.cmake")
