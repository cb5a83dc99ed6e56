# Preloaded between the programs and a real driver: see shim.c.
add_library(driver_shim MODULE shim.c)
target_link_libraries(driver_shim PRIVATE clr_settings ${CMAKE_DL_LIBS})
target_include_directories(driver_shim PRIVATE
                           $<TARGET_PROPERTY:OpenCL::OpenCL,INTERFACE_INCLUDE_DIRECTORIES>)
set_target_properties(driver_shim PROPERTIES C_VISIBILITY_PRESET default
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
# It is also loaded into the linker that PoCL starts, which has no sanitizer runtime.
target_compile_options(driver_shim PRIVATE -fno-sanitize=all)
target_link_options(driver_shim PRIVATE -fno-sanitize=all)
