# An ordinary OpenCL application, for the layer to stand under.
add_executable(client_program program.c)
set_target_properties(client_program PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(client_program PRIVATE clr_settings OpenCL::OpenCL)
