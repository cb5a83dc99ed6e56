set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

# None of this links tuner code, so that the build for TSan is quick.
add_library(clr_library_fixtures STATIC fixture.c machine.c)
target_link_libraries(clr_library_fixtures PUBLIC clr_probe ${CMAKE_DL_LIBS})

file(GLOB suites CONFIGURE_DEPENDS *_test.c)
add_executable(test_library ${suites} heap.c)
target_link_libraries(test_library PRIVATE clr_criterion)
target_link_options(test_library PRIVATE
  LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=strdup,--wrap=free,--wrap=fsync)
add_test(NAME test_library COMMAND test_library)

add_executable(test_library_threads threads.c)
add_test(NAME test_library_threads COMMAND test_library_threads)

add_executable(library_visit visit.c)

foreach(program test_library test_library_threads library_visit)
  target_link_libraries(${program} PRIVATE clr_library_fixtures)
endforeach()

target_compile_definitions(clr_library_fixtures PRIVATE TESTS_DIR="${PROJECT_SOURCE_DIR}/tests"
                           BUILD_DIR="${PROJECT_BINARY_DIR}")
add_dependencies(clr_library_fixtures clreplay)

# Only so that the compilers' warnings and clang-tidy cover the example; test_install.py runs it.
add_executable(example_app ${PROJECT_SOURCE_DIR}/examples/app/multiply.c)
target_link_libraries(example_app PRIVATE clr_settings)
clrecords_embed(example_app STORE ../../compat/format1)
