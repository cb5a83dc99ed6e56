# Command lines and messages, for all three programs.
file(GLOB sources CONFIGURE_DEPENDS cli/*.c)
add_library(clr_cli STATIC ${sources})
target_link_libraries(clr_cli PUBLIC clr_support)

# Showing a session's events and results, for cltuner and clrecords.
file(GLOB sources CONFIGURE_DEPENDS jobs/*.c)
add_library(clr_cli_jobs STATIC ${sources})
target_link_libraries(clr_cli_jobs PUBLIC clr_cli clr_tuner)

# One program for each folder. The target name `clrecords` is the library's.
set(folders clprobe cltuner clrecords)
set(programs clprobe cltuner clrecords_program)
foreach(folder program IN ZIP_LISTS folders programs)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  add_executable(${program} ${sources})
  set_target_properties(${program} PROPERTIES OUTPUT_NAME ${folder})
  target_link_libraries(${program} PRIVATE clr_cli)
endforeach()
target_link_libraries(clprobe PRIVATE clr_probe)
target_link_libraries(cltuner PRIVATE clr_cli_jobs clr_layer_runner)
target_link_libraries(clrecords_program PRIVATE clr_cli_jobs clr_layer_runner)
