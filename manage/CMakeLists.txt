file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(clr_manage STATIC ${sources})
target_link_libraries(clr_manage PUBLIC clr_support)

file(GLOB page_files CONFIGURE_DEPENDS report/page/*.html report/page/*.css report/page/*.js)
clr_embed_files(clr_manage clr_report_files ${page_files})
