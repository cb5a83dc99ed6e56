# The shipped kernels, compiled into the programs. Files are found by name alone, as if they lay in
# one folder, so no two may share a name.
file(GLOB files CONFIGURE_DEPENDS */*.json */*.cl */*.clh */*.hints)
add_library(clr_templates STATIC)
target_link_libraries(clr_templates PRIVATE clr_settings)
clr_embed_files(clr_templates clr_template_files ${files})
# Users' kernels include these, so what they document is a promise.
clr_embed_files(clr_templates clr_shipped_headers ${CMAKE_CURRENT_SOURCE_DIR}/common/matrix.clh)
