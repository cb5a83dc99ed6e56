file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
set(private_libraries clrecords::jansson clrecords::md Threads::Threads m)

add_library(clr_records_objects OBJECT ${sources})
target_link_libraries(clr_records_objects PRIVATE clr_settings OpenCL::OpenCL ${private_libraries})
# So that an application's linker can drop what only the programs call.
target_compile_options(clr_records_objects PRIVATE -ffunction-sections -fdata-sections)

# For this tree, with the internal headers.
add_library(clr_records STATIC $<TARGET_OBJECTS:clr_records_objects>)
target_link_libraries(clr_records PUBLIC clr_settings OpenCL::OpenCL ${private_libraries})

# For applications: clrecords::clrecords and clrecords::static.
add_library(clrecords SHARED $<TARGET_OBJECTS:clr_records_objects>)
add_library(clrecords_static STATIC $<TARGET_OBJECTS:clr_records_objects>)
foreach(library clrecords clrecords_static)
  target_include_directories(${library} INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(${library} PUBLIC OpenCL::OpenCL PRIVATE ${private_libraries})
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
