# find_package(clrecords) gives the targets clrecords::clrecords (shared), clrecords::static and
# clrecords::program, and the function clrecords_embed.
include(CMakeFindDependencyMacro)
find_dependency(OpenCL)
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
unset(_clrecords_folder)
include("${CMAKE_CURRENT_LIST_DIR}/clrecordsEmbed.cmake")
