add_executable(store_writer writer.c)
add_library(store_faults MODULE faults.c)
target_link_libraries(store_writer PRIVATE clr_tuner)
target_link_libraries(store_faults PRIVATE clr_settings)
set_target_properties(store_writer store_faults PROPERTIES C_VISIBILITY_PRESET default
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
# It is also loaded into launchers, which have no sanitizer runtime.
target_compile_options(store_faults PRIVATE -fno-sanitize=all)
target_link_options(store_faults PRIVATE -fno-sanitize=all)
