# Command lines and messages, for all three programs.
file(GLOB sources CONFIGURE_DEPENDS cli/*.c)
add_library(clr_cli STATIC ${sources})
target_link_libraries(clr_cli PUBLIC clr_support)

# One program for each folder.
function(clr_add_program target folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  add_executable(${target} ${sources})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${folder})
  target_link_libraries(${target} PRIVATE clr_cli ${ARGN})
endfunction()

clr_add_program(clprobe clprobe clr_probe)
if(WIN32) # Nothing tunes there.
  return()
endif()

# Showing a session's events and results, for cltuner and clrecords.
file(GLOB sources CONFIGURE_DEPENDS jobs/*.c)
add_library(clr_cli_jobs STATIC ${sources})
target_link_libraries(clr_cli_jobs PUBLIC clr_cli clr_tuner)

clr_add_program(cltuner cltuner clr_cli_jobs clr_layer_runner)
# The target name `clrecords` is the library's.
clr_add_program(clrecords_program clrecords clr_cli_jobs clr_layer_runner)
add_executable(clrecords::program ALIAS clrecords_program)
