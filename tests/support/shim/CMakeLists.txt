# Each is preloaded between the programs and a real driver: see its source.
add_library(driver_shim MODULE shim.c)
add_library(hopper_shim MODULE hopper.c)
add_library(nvidia_shim MODULE nvidia.c)
add_library(ptx_compiler_shim MODULE nvidia.c)
add_library(pose_shim MODULE pose.c)
target_link_options(nvidia_shim PRIVATE LINKER:-soname,libcuda.so.1)
target_link_options(ptx_compiler_shim PRIVATE LINKER:-soname,libnvidia-ptxjitcompiler.so.1)
set_source_files_properties(nvidia.c PROPERTIES COMPILE_OPTIONS -Wno-missing-prototypes)

foreach(shim driver_shim hopper_shim nvidia_shim pose_shim ptx_compiler_shim)
  target_link_libraries(${shim} PRIVATE clr_settings ${CMAKE_DL_LIBS})
  target_include_directories(${shim} PRIVATE
                             $<TARGET_PROPERTY:OpenCL::OpenCL,INTERFACE_INCLUDE_DIRECTORIES>)
  set_target_properties(${shim} PROPERTIES C_VISIBILITY_PRESET default
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  # It is also loaded into the linker that PoCL starts, which has no sanitizer runtime.
  target_compile_options(${shim} PRIVATE -fno-sanitize=all)
  target_link_options(${shim} PRIVATE -fno-sanitize=all)
endforeach()
