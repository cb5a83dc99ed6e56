file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
clr_keep_this_system(sources)
add_library(clr_probe STATIC ${sources})
target_link_libraries(clr_probe PUBLIC clr_support)
clr_embed_files(clr_probe clr_hw_schema_files ${PROJECT_SOURCE_DIR}/schemas/hw.schema.json)
clr_embed_files(clr_probe clr_matrix_proof_files ${PROJECT_SOURCE_DIR}/templates/common/matrix.clh
                ${CMAKE_CURRENT_SOURCE_DIR}/matrix/header_tile.cl
                ${CMAKE_CURRENT_SOURCE_DIR}/matrix/wgmma_tile.cl)
