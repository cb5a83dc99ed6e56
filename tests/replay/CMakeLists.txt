# The replay driver. It shares the probe's table of queries and must not link the ICD loader.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(clreplay MODULE ${sources} ${PROJECT_SOURCE_DIR}/probe/facts/queries.c)
target_include_directories(clreplay SYSTEM PRIVATE ${OpenCL_INCLUDE_DIR})
target_link_libraries(clreplay PRIVATE clr_settings clrecords::jansson Threads::Threads)
target_link_options(clreplay PRIVATE LINKER:-Bsymbolic)
# Like a vendor's driver, it must load into programs without a sanitizer's runtime, such as clinfo.
target_compile_options(clreplay PRIVATE -fno-sanitize=all)
target_link_options(clreplay PRIVATE -fno-sanitize=all)
