file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(clrecords_layer MODULE ${sources})

# The layer hooks calls of every OpenCL version.
target_compile_options(clrecords_layer PRIVATE
  -UCL_TARGET_OPENCL_VERSION -DCL_TARGET_OPENCL_VERSION=300)
target_include_directories(clrecords_layer PRIVATE ${OpenCL_INCLUDE_DIRS})

# The archives are named by file to leave the loader out: driver.c must define every cl* function
# that they call.
add_dependencies(clrecords_layer clr_tuner clr_probe clr_records)
set(archives $<TARGET_FILE:clr_tuner> $<TARGET_FILE:clr_probe> $<TARGET_FILE:clr_records>)
target_link_libraries(clrecords_layer PRIVATE clr_settings ${archives}
  clrecords::jansson clrecords::md Threads::Threads m ${CMAKE_DL_LIBS})
set_property(TARGET clrecords_layer PROPERTY LINK_DEPENDS
  ${archives} ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

# nodelete: event callbacks and exit handlers outlive the loader's dlclose.
target_link_options(clrecords_layer PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-z,nodelete)
if(NOT CLPROBE_SANITIZE AND NOT CMAKE_C_FLAGS MATCHES "-fsanitize")
  target_link_options(clrecords_layer PRIVATE LINKER:-z,defs)
endif()
