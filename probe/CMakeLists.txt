file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/cli/main/[^/]*$")
add_library(clr_probe STATIC ${sources})
target_link_libraries(clr_probe PUBLIC clr_records ${CMAKE_DL_LIBS})

add_executable(clprobe cli/main/clprobe.c)
target_link_libraries(clprobe PRIVATE clr_probe)
