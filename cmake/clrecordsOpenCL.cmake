# Finds OpenCL's headers, and its library if there is one. A phone's toolchain has none, and only a
# program that links clrecords::clrecords or clrecords::static needs it.
find_package(OpenCL QUIET)
if(OpenCL_INCLUDE_DIR AND NOT TARGET OpenCL::OpenCL)
  add_library(OpenCL::OpenCL INTERFACE IMPORTED)
  set_target_properties(OpenCL::OpenCL PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${OpenCL_INCLUDE_DIR}" INTERFACE_LINK_LIBRARIES OpenCL)
endif()
