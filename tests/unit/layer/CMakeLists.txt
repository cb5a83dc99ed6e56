# The parts of the layer that need no driver, with allocations that fail on request.
set(layer ${PROJECT_SOURCE_DIR}/layer/intercept)
add_executable(test_layer memory_test.c ../library/heap.c
               ${layer}/handle_table.c ${layer}/resolved_source.c)
set_target_properties(test_layer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(test_layer PRIVATE clr_support clr_criterion)
target_link_options(test_layer PRIVATE
  LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=strdup,--wrap=free)
add_test(NAME test_layer COMMAND test_layer)
