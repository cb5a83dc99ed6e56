# An ordinary OpenCL application, for the layer to stand under.
add_executable(client_program program.c)
set_target_properties(client_program PROPERTIES ENABLE_EXPORTS ON
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(client_program PRIVATE clr_settings OpenCL::OpenCL)

# Someone else's layer, to stand under ours.
add_library(lazy_layer MODULE lazy_layer.c)
set_target_properties(lazy_layer PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(lazy_layer PRIVATE clr_settings)
target_include_directories(lazy_layer PRIVATE ${OpenCL_INCLUDE_DIRS})
target_compile_options(lazy_layer PRIVATE
  -UCL_TARGET_OPENCL_VERSION -DCL_TARGET_OPENCL_VERSION=300)
set_source_files_properties(lazy_layer.c PROPERTIES COMPILE_OPTIONS -Wno-missing-prototypes)

# An application that compiles and links, or loads its own binary.
add_executable(client_stages stages.c)
set_target_properties(client_stages PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(client_stages PRIVATE clr_settings OpenCL::OpenCL)
