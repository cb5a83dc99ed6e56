file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(clr_records STATIC ${sources})
target_link_libraries(clr_records PUBLIC
  clr_settings OpenCL::OpenCL clrecords::jansson clrecords::md Threads::Threads m)
