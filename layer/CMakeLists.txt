# Starts a program under the layer. The tools link this.
file(GLOB sources CONFIGURE_DEPENDS runner/*.c)
add_library(clr_layer_runner STATIC ${sources})
target_link_libraries(clr_layer_runner PUBLIC clr_support)
add_dependencies(clr_layer_runner clrecords_layer)
file(RELATIVE_PATH libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_source_files_properties(runner/loader.c PROPERTIES
  COMPILE_DEFINITIONS CLR_LIBRARIES_FROM_PROGRAMS="${libraries}")

file(GLOB sources CONFIGURE_DEPENDS intercept/*.c)
add_library(clrecords_layer MODULE ${sources} $<TARGET_OBJECTS:clr_support_shared>)
target_link_libraries(clrecords_layer PRIVATE clr_records)
set_property(TARGET clrecords_layer PROPERTY LINK_DEPENDS
  ${CMAKE_CURRENT_SOURCE_DIR}/intercept/exports.map)

# The layer hooks calls of every OpenCL version.
target_compile_options(clrecords_layer PRIVATE
  -UCL_TARGET_OPENCL_VERSION -DCL_TARGET_OPENCL_VERSION=300 -DCL_USE_DEPRECATED_OPENCL_1_2_APIS)

# nodelete: event callbacks and exit handlers outlive the loader's dlclose.
target_link_options(clrecords_layer PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/intercept/exports.map LINKER:-z,nodelete)
# Fails the link on a call to anything not named above. Sanitizers leave symbols undefined.
if(NOT CLPROBE_SANITIZE AND NOT CMAKE_C_FLAGS MATCHES "-fsanitize")
  target_link_options(clrecords_layer PRIVATE LINKER:-z,defs)
endif()

# Stands in for the OpenCL library where that loads no layers. It is preloaded into every process
# of the application, which a library that is built with a sanitizer cannot be.
add_library(clrecords_preload MODULE preload/preload.c
                                     ${PROJECT_SOURCE_DIR}/records/device/icd_driver_posix.c)
add_dependencies(clr_layer_runner clrecords_preload)
target_link_libraries(clrecords_preload PRIVATE clr_settings Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(clrecords_preload PRIVATE ${PROJECT_BINARY_DIR}/records)
target_include_directories(clrecords_preload SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
target_compile_options(clrecords_preload PRIVATE
  -UCL_TARGET_OPENCL_VERSION -DCL_TARGET_OPENCL_VERSION=300 -DCL_USE_DEPRECATED_OPENCL_1_0_APIS
  -Wno-deprecated-declarations -fno-sanitize=all)
target_link_options(clrecords_preload PRIVATE -fno-sanitize=all
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/preload/versions.map LINKER:-z,nodelete)
