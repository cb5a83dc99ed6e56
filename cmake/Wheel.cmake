# What the Python wheel holds beside python/clprobe: the programs, the library and the layer, in
# clprobe/native. Jansson and libmd go along, so that the wheel needs no package of the system's.
install(TARGETS clprobe cltuner clrecords_program)
install(TARGETS clrecords clrecords_layer clrecords_preload LIBRARY DESTINATION lib NAMELINK_SKIP)
install(DIRECTORY include/clrecords TYPE INCLUDE)
install(DIRECTORY schemas DESTINATION share/${PROJECT_NAME})
set_target_properties(clprobe cltuner clrecords_program PROPERTIES INSTALL_RPATH "$ORIGIN/../lib")
set_target_properties(clrecords clrecords_layer PROPERTIES INSTALL_RPATH "$ORIGIN")

foreach(name jansson md)
  # A wheel has no symbolic links, so the file itself gets the name that programs ask for.
  file(REAL_PATH ${${name}_LIBRARY} file)
  if(file MATCHES "/(lib${name}\\.so\\.([0-9]+))[^/]*$")
    install(PROGRAMS ${file} DESTINATION lib RENAME ${CMAKE_MATCH_1})
    install(FILES /usr/share/doc/lib${name}${CMAKE_MATCH_2}/copyright
            DESTINATION share/doc/lib${name} OPTIONAL)
  endif()
endforeach()
