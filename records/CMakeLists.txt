file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
clr_keep_this_system(sources)
set(private_libraries clrecords::jansson clrecords::md Threads::Threads m ${CMAKE_DL_LIBS})

# OpenCL's headers, but not its library: see device/opencl_calls.h.
add_library(clr_opencl INTERFACE)
target_include_directories(clr_opencl SYSTEM INTERFACE ${OpenCL_INCLUDE_DIR})
target_compile_options(clr_opencl INTERFACE "SHELL:-include records/device/opencl_calls.h")

add_library(clr_records_objects OBJECT ${sources})
target_link_libraries(clr_records_objects PRIVATE clr_settings clr_opencl ${private_libraries})
# So that an application's linker can drop what only the programs call.
target_compile_options(clr_records_objects PRIVATE -ffunction-sections -fdata-sections)
if(NOT WIN32)
  include(${PROJECT_SOURCE_DIR}/cmake/OpenCLCalls.cmake)
  clr_list_opencl_calls(${CMAKE_CURRENT_BINARY_DIR}/opencl_api.inc)
  target_include_directories(clr_records_objects PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endif()

# For this tree, with the internal headers.
add_library(clr_records STATIC $<TARGET_OBJECTS:clr_records_objects>)
target_link_libraries(clr_records PUBLIC clr_settings clr_opencl ${private_libraries})

# For applications: clrecords::clrecords and clrecords::static. They hand on the OpenCL library,
# which the application calls itself.
add_library(clrecords SHARED $<TARGET_OBJECTS:clr_records_objects>)
add_library(clrecords_static STATIC $<TARGET_OBJECTS:clr_records_objects>)
foreach(library clrecords clrecords_static)
  target_include_directories(${library} INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(${library} INTERFACE OpenCL::OpenCL PRIVATE ${private_libraries})
endforeach()
set_target_properties(clrecords_static PROPERTIES OUTPUT_NAME clrecords EXPORT_NAME static)
set_target_properties(clrecords PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
if(NOT APPLE)
  set(symbols ${CMAKE_CURRENT_SOURCE_DIR}/clrecords.map)
  target_link_options(clrecords PRIVATE LINKER:--gc-sections LINKER:--version-script=${symbols})
  set_property(TARGET clrecords APPEND PROPERTY LINK_DEPENDS ${symbols})
endif()
add_library(clrecords::clrecords ALIAS clrecords)
add_library(clrecords::static ALIAS clrecords_static)

# The same two files for applications that must start where there is no OpenCL. They are named by
# path, because naming the targets above would bring the OpenCL library along.
function(clr_add_without_opencl name library file)
  add_library(clrecords_${name} INTERFACE)
  add_library(clrecords::${name} ALIAS clrecords_${name})
  add_dependencies(clrecords_${name} ${library})
  set_target_properties(clrecords_${name} PROPERTIES EXPORT_NAME ${name})
  target_include_directories(clrecords_${name} INTERFACE
    "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include;${OpenCL_INCLUDE_DIR}>"
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(clrecords_${name} INTERFACE
    $<BUILD_INTERFACE:${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/${file}>
    $<INSTALL_INTERFACE:$<INSTALL_PREFIX>/${CMAKE_INSTALL_LIBDIR}/${file}> ${ARGN})
endfunction()
if(WIN32)
  clr_add_without_opencl(no_opencl clrecords libclrecords${CMAKE_IMPORT_LIBRARY_SUFFIX})
else()
  clr_add_without_opencl(no_opencl clrecords libclrecords${CMAKE_SHARED_LIBRARY_SUFFIX})
endif()
clr_add_without_opencl(static_no_opencl clrecords_static libclrecords.a ${private_libraries})
