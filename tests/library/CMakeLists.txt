# Links no tuner code, so that the build for TSan is quick.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(test_library ${sources})
target_link_libraries(test_library PRIVATE clr_probe clr_criterion ${CMAKE_DL_LIBS})
target_compile_definitions(test_library PRIVATE TESTS_DIR="${PROJECT_SOURCE_DIR}/tests"
                           BUILD_DIR="${PROJECT_BINARY_DIR}")
target_compile_options(test_library PRIVATE -Wno-missing-prototypes)
target_link_options(test_library PRIVATE
  LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=strdup,--wrap=free)
add_test(NAME test_library COMMAND test_library)

add_executable(bench_lookup EXCLUDE_FROM_ALL ../bench/lookup.c fixture.c)
target_link_libraries(bench_lookup PRIVATE clr_probe)
set_target_properties(test_library bench_lookup PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_dependencies(test_library clreplay)
