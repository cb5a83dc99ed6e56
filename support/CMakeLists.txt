# Windows gets what clprobe needs.
if(WIN32)
  add_library(clr_support STATIC base/alloc.c text/label.c process/sandbox.c driver/ptx_rewrite.c
                                 driver/rewritten_program.c process/sandbox_child_windows.c
                                 driver/driver_folders_windows.c)
  target_link_libraries(clr_support PUBLIC clr_records)
  return()
endif()

# The part that the layer links too. It runs in other people's processes, so it may call records/
# but nothing else in this folder: a call to clr_must, which exits, fails the layer's link.
file(GLOB shared CONFIGURE_DEPENDS source/*.c driver/*.c text/decode.c)
clr_keep_this_system(shared)
add_library(clr_support_shared OBJECT ${shared})
target_link_libraries(clr_support_shared PRIVATE clr_records)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
clr_keep_this_system(sources)
list(REMOVE_ITEM sources ${shared})
add_library(clr_support STATIC ${sources} $<TARGET_OBJECTS:clr_support_shared>)
target_link_libraries(clr_support PUBLIC clr_records ${CMAKE_DL_LIBS})
