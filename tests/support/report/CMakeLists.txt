add_executable(report_store store.c)
set_target_properties(report_store PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(report_store PRIVATE clr_cli clr_tuner)
