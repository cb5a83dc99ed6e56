# An OpenCL layer that makes one kind of call fail for a while: see its source.
add_library(outage_layer MODULE outage.c)
set_target_properties(outage_layer PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(outage_layer PRIVATE clr_settings)
target_include_directories(outage_layer PRIVATE ${OpenCL_INCLUDE_DIRS})
target_compile_options(outage_layer PRIVATE
  -UCL_TARGET_OPENCL_VERSION -DCL_TARGET_OPENCL_VERSION=300 -DCL_USE_DEPRECATED_OPENCL_1_2_APIS)
set_source_files_properties(outage.c PROPERTIES COMPILE_OPTIONS -Wno-missing-prototypes)
