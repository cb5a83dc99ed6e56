file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(clr_probe STATIC ${sources})
target_link_libraries(clr_probe PUBLIC clr_support)
