set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

add_executable(test_release1 client.c)
target_link_libraries(test_release1 PRIVATE clr_settings clrecords ${CMAKE_DL_LIBS})
target_compile_definitions(test_release1 PRIVATE TESTS_DIR="${PROJECT_SOURCE_DIR}/tests/compat"
                           BUILD_DIR="${PROJECT_BINARY_DIR}")
add_dependencies(test_release1 clreplay)
add_test(NAME test_release1 COMMAND test_release1)
