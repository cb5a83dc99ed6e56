file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(clr_tuner STATIC ${sources})
target_link_libraries(clr_tuner PUBLIC clr_manage clr_probe clr_templates)
clr_embed_files(clr_tuner clr_checker_files ${CMAKE_CURRENT_SOURCE_DIR}/measure/device_check.cl)
