# Finds OpenCL's headers, and its library if there is one. A phone's toolchain has none, and only a
# program that links clrecords::clrecords or clrecords::static needs it.
find_package(OpenCL QUIET)

# The headers are the same for every system, so a cross build borrows the build machine's. They are
# copied, because the folder that holds them is full of headers that are not.
if(CMAKE_CROSSCOMPILING AND NOT EXISTS "${OpenCL_INCLUDE_DIR}/CL/cl.h")
  find_path(CLRECORDS_HOST_INCLUDE_DIR CL/cl.h PATHS /usr/local/include /usr/include
            NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH)
elseif(CMAKE_CROSSCOMPILING AND OpenCL_INCLUDE_DIR STREQUAL "/usr/include")
  set(CLRECORDS_HOST_INCLUDE_DIR /usr/include)
endif()
if(CLRECORDS_HOST_INCLUDE_DIR)
  set(OpenCL_INCLUDE_DIR "${CMAKE_BINARY_DIR}/opencl-headers" CACHE PATH "Has CL/cl.h" FORCE)
  file(COPY "${CLRECORDS_HOST_INCLUDE_DIR}/CL" DESTINATION "${OpenCL_INCLUDE_DIR}")
endif()

if(OpenCL_INCLUDE_DIR AND NOT TARGET OpenCL::OpenCL)
  add_library(OpenCL::OpenCL INTERFACE IMPORTED)
  set_target_properties(OpenCL::OpenCL PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${OpenCL_INCLUDE_DIR}" INTERFACE_LINK_LIBRARIES OpenCL)
endif()
