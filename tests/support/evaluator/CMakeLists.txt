add_executable(evaluate evaluate.c)
target_link_libraries(evaluate PRIVATE clr_records)
set_target_properties(evaluate PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
