clr_find_library(clr_criterion criterion/criterion.h criterion libcriterion-dev)

# One Criterion program for each folder unit/<layer>/<job>, named test_<layer>_<job>.
file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/unit unit/*/*)
foreach(folder IN LISTS folders)
  file(GLOB sources CONFIGURE_DEPENDS unit/${folder}/*.c)
  if(sources)
    string(REPLACE "/" "_" name "test_${folder}")
    add_executable(${name} ${sources})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
    target_link_libraries(${name} PRIVATE clr_tuner clr_criterion)
    target_compile_definitions(${name} PRIVATE TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}"
                               BUILD_DIR="${PROJECT_BINARY_DIR}")
    target_compile_options(${name} PRIVATE -Wno-missing-prototypes)
    add_test(NAME ${name} COMMAND ${name})
  endif()
endforeach()

# Helper programs and drivers bring their own CMakeLists.txt.
file(GLOB helpers CONFIGURE_DEPENDS */CMakeLists.txt */*/CMakeLists.txt)
foreach(helper IN LISTS helpers)
  get_filename_component(folder ${helper} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
