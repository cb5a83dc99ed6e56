# clr_embed_files(target symbol FILES...) compiles files into `target` as
#   const clr_embedded_file <symbol>[]      (support/base/embedded.h; the last name is NULL)
# Run as a script, this file is the generator.
if(CMAKE_SCRIPT_MODE_FILE)
  set(code "#include \"support/base/embedded.h\"\n")
  set(rows "")
  set(index 0)
  foreach(path IN LISTS FILES)
    file(READ "${path}" hex HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
    get_filename_component(name "${path}" NAME)
    string(APPEND code "static const unsigned char file${index}[] = {${bytes}0};\n")
    string(APPEND rows "{\"${name}\", (const char *)file${index}, sizeof file${index} - 1},\n")
    math(EXPR index "${index} + 1")
  endforeach()
  file(WRITE "${OUT}" "${code}const clr_embedded_file ${SYMBOL}[] = {\n${rows}{0, 0, 0}};\n")
  return()
endif()

function(clr_embed_files target symbol)
  set(out ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.c)
  add_custom_command(OUTPUT ${out} DEPENDS ${ARGN} ${CMAKE_CURRENT_FUNCTION_LIST_FILE} VERBATIM
    COMMAND ${CMAKE_COMMAND} "-DFILES=${ARGN}" -DOUT=${out} -DSYMBOL=${symbol}
            -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE})
  target_sources(${target} PRIVATE ${out})
endfunction()
