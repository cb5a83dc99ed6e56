add_executable(minimal minimal.c)
target_link_libraries(minimal PRIVATE clrecords::clrecords)
set_target_properties(minimal PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
