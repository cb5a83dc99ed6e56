# Plain builds on every core: the ceiling that tests/bench/throughput.py compares with.
add_executable(bench_ceiling ../bench/ceiling.c)
set_target_properties(bench_ceiling PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(bench_ceiling PRIVATE clr_records)
