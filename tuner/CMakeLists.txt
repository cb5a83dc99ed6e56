file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/(cli/main|cli/cltuner|cli/clrecords|tuner/layer)/[^/]*$")
add_library(clr_tuner STATIC ${sources})
target_link_libraries(clr_tuner PUBLIC clr_probe ${CMAKE_DL_LIBS})

file(GLOB templates CONFIGURE_DEPENDS templates/*.json templates/*.cl templates/*.clh)
clr_embed_files(clr_tuner clr_template_files ${templates})
clr_embed_files(clr_tuner clr_checker_files ${CMAKE_CURRENT_SOURCE_DIR}/measure/checker.cl)
file(GLOB page_files CONFIGURE_DEPENDS report/page/*.html report/page/*.css report/page/*.js)
clr_embed_files(clr_tuner clr_report_files ${page_files})

file(GLOB commands CONFIGURE_DEPENDS cli/cltuner/*.c)
add_executable(cltuner cli/main/cltuner.c ${commands})
target_link_libraries(cltuner PRIVATE clr_tuner)

# The target name `clrecords` is the library's.
file(GLOB commands CONFIGURE_DEPENDS cli/clrecords/*.c)
add_executable(clrecords_program cli/main/clrecords.c ${commands})
set_target_properties(clrecords_program PROPERTIES OUTPUT_NAME clrecords)
target_link_libraries(clrecords_program PRIVATE clr_tuner)

add_subdirectory(layer)
add_dependencies(cltuner clrecords_layer)
add_dependencies(clrecords_program clrecords_layer)
include(GNUInstallDirs)
file(RELATIVE_PATH libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_source_files_properties(wrap/loader.c PROPERTIES
  COMPILE_DEFINITIONS CLR_LIBRARIES_FROM_PROGRAMS="${libraries}")
