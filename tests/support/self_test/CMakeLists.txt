add_executable(self_test_client client.c)
set_target_properties(self_test_client PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(self_test_client PRIVATE clr_settings clrecords::clrecords ${CMAKE_DL_LIBS})
