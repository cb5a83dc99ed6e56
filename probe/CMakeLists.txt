file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
clr_keep_this_system(sources)
if(WIN32) # Only the tuner calls this, and it does not run there.
  list(FILTER sources EXCLUDE REGEX "/driver_folders\\.c$")
endif()
add_library(clr_probe STATIC ${sources})
target_link_libraries(clr_probe PUBLIC clr_support)
clr_embed_files(clr_probe clr_hw_schema_files ${PROJECT_SOURCE_DIR}/schemas/hw.schema.json)
