# The benchmarks that are written in C. They are built with the tests, whose fixtures they share.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

add_executable(bench_ceiling ceiling.c)
target_link_libraries(bench_ceiling PRIVATE clr_records)
add_executable(bench_lookup lookup.c)
target_link_libraries(bench_lookup PRIVATE clr_library_fixtures)
add_executable(bench_store store.c)
target_link_libraries(bench_store PRIVATE clr_cli clr_tuner)
add_executable(bench_range_choice range_choice.c)
target_link_libraries(bench_range_choice PRIVATE clr_tuner)
add_executable(bench_range_run range_run.c)
target_link_libraries(bench_range_run PRIVATE clr_tuner)
