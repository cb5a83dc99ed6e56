# A relocatable tree, and the .deb made from it.
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/clrecords)
set(staged ${PROJECT_BINARY_DIR}/share)

install(TARGETS clrecords clrecords_static clrecords_no_opencl clrecords_static_no_opencl
        EXPORT clrecords)
install(TARGETS clprobe)
if(NOT WIN32)
  set_target_properties(clrecords_program PROPERTIES EXPORT_NAME program)
  install(TARGETS clrecords_program EXPORT clrecords)
  install(TARGETS cltuner)
  install(TARGETS clrecords_layer clrecords_preload LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()
install(DIRECTORY include/clrecords TYPE INCLUDE)
install(FILES templates/common/matrix.clh DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/clprobe)
install(DIRECTORY schemas DESTINATION ${CMAKE_INSTALL_DATADIR}/${PROJECT_NAME})
install(DIRECTORY docs examples TYPE DOC PATTERN __pycache__ EXCLUDE PATTERN build EXCLUDE
        PATTERN *.sh PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
                                 WORLD_READ WORLD_EXECUTE)
install(FILES README.md TYPE DOC OPTIONAL)
install(FILES LICENSE TYPE DOC RENAME copyright)

install(EXPORT clrecords NAMESPACE clrecords:: FILE clrecordsTargets.cmake
        DESTINATION ${package_folder})
write_basic_package_version_file(${staged}/clrecordsConfigVersion.cmake
                                 COMPATIBILITY SameMajorVersion)
install(FILES cmake/clrecordsConfig.cmake cmake/clrecordsEmbed.cmake cmake/clrecordsOpenCL.cmake
              ${staged}/clrecordsConfigVersion.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH libdir_to_includedir
     ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
function(clr_install_pkg_config name libraries)
  configure_file(cmake/clrecords.pc.in ${staged}/${name}.pc @ONLY)
  install(FILES ${staged}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()
clr_install_pkg_config(clrecords "-lclrecords -lOpenCL")
clr_install_pkg_config(clrecords-no-opencl -lclrecords)

# Man pages and completion come from the programs' own --help, so the programs must run here.
if(NOT WIN32 AND (NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR))
  set(programs clprobe cltuner clrecords_program)
  set(names clprobe cltuner clrecords)
  set(completions "")
  foreach(target name IN ZIP_LISTS programs names)
    add_custom_command(OUTPUT ${staged}/completions/${name} VERBATIM
      DEPENDS ${target} cmake/Manual.cmake
      COMMAND ${CMAKE_COMMAND} "-DEMULATOR=${CMAKE_CROSSCOMPILING_EMULATOR}"
              -DPROGRAM=$<TARGET_FILE:${target}> -DNAME=${name} -DVERSION=${PROJECT_VERSION}
              -DOUT=${staged} -P ${PROJECT_SOURCE_DIR}/cmake/Manual.cmake)
    list(APPEND completions ${staged}/completions/${name})
  endforeach()
  add_custom_target(clr_manual ALL DEPENDS ${completions})
  install(DIRECTORY ${staged}/man1 TYPE MAN)
  install(FILES ${completions} DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endif()

if(top_level AND NOT WIN32)
  set(CPACK_GENERATOR DEB)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_CONTACT "The clprobe authors" CACHE STRING "The .deb's maintainer")
  set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE
      GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION devel)
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
      "clprobe describes OpenCL devices, cltuner finds a kernel's fastest correct\nvariant, and clrecords and libclrecords ship it as a binary.")
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
  # The loader is opened at run time, and the installed header includes CL/cl.h.
  # Only static links need the last two.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "ocl-icd-libopencl1 | libopencl1, ocl-icd-opencl-dev | opencl-dev")
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
      "pocl-opencl-icd | opencl-icd, oclgrind, libjansson-dev, libmd-dev")
  include(CPack)
endif()
