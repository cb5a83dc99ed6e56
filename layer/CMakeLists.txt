# Starts a program under the layer. The tools link this.
file(GLOB sources CONFIGURE_DEPENDS wrap/*.c)
add_library(clr_wrap STATIC ${sources})
target_link_libraries(clr_wrap PUBLIC clr_support)
add_dependencies(clr_wrap clrecords_layer)
file(RELATIVE_PATH libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_source_files_properties(wrap/loader.c PROPERTIES
  COMPILE_DEFINITIONS CLR_LIBRARIES_FROM_PROGRAMS="${libraries}")

file(GLOB sources CONFIGURE_DEPENDS intercept/*.c)
add_library(clrecords_layer MODULE ${sources})

# The layer hooks calls of every OpenCL version.
target_compile_options(clrecords_layer PRIVATE
  -UCL_TARGET_OPENCL_VERSION -DCL_TARGET_OPENCL_VERSION=300)
target_include_directories(clrecords_layer PRIVATE ${OpenCL_INCLUDE_DIRS})

# The archives are named by file to leave the loader out: driver.c must define every cl* function
# that they call.
add_dependencies(clrecords_layer clr_support clr_templates clr_records)
set(archives $<TARGET_FILE:clr_support> $<TARGET_FILE:clr_templates> $<TARGET_FILE:clr_records>)
target_link_libraries(clrecords_layer PRIVATE clr_settings ${archives}
  clrecords::jansson clrecords::md Threads::Threads m ${CMAKE_DL_LIBS})
set_property(TARGET clrecords_layer PROPERTY LINK_DEPENDS
  ${archives} ${CMAKE_CURRENT_SOURCE_DIR}/intercept/exports.map)

# nodelete: event callbacks and exit handlers outlive the loader's dlclose.
target_link_options(clrecords_layer PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/intercept/exports.map LINKER:-z,nodelete)
if(NOT CLPROBE_SANITIZE AND NOT CMAKE_C_FLAGS MATCHES "-fsanitize")
  target_link_options(clrecords_layer PRIVATE LINKER:-z,defs)
endif()
