file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(clr_support STATIC ${sources})
target_link_libraries(clr_support PUBLIC clr_records ${CMAKE_DL_LIBS})
