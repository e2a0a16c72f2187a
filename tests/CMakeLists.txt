find_package(GTest CONFIG REQUIRED)
pkg_check_modules(stb REQUIRED IMPORTED_TARGET stb)

hullcast_library(test_support
  SOURCES support/files.cc support/instruction_sets.cc
  PUBLIC hullcast::base GTest::gmock
  PRIVATE hwy::hwy)

# Declares the GoogleTest program NAME_test, which runs in the project's root.
# A THREADED one, which must not link gRPC, also runs under ThreadSanitizer.
# Each has the label `test_group`, and the target GROUP_tests builds it.
add_custom_target(threaded_tests)
add_custom_target(core_tests)
add_custom_target(service_tests)
function(hullcast_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "THREADED" "" "SOURCES;LIBRARIES")
  add_executable(${name}_test ${arg_SOURCES})
  set_property(GLOBAL APPEND PROPERTY HULLCAST_LIBRARIES_AND_TESTS ${name}_test)
  target_link_libraries(${name}_test PRIVATE
    hullcast::test_support GTest::gmock_main ${arg_LIBRARIES})
  # Optimising GoogleTest's macros fully takes longer than it saves.
  target_compile_options(${name}_test PRIVATE $<$<CONFIG:Release>:-O1>)
  set_target_properties(${name}_test PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  add_test(NAME ${name} COMMAND ${name}_test WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set(groups ${test_group})
  if(arg_THREADED)
    list(APPEND groups threaded)
  endif()
  set_tests_properties(${name} PROPERTIES LABELS "${groups}")
  foreach(group IN LISTS groups)
    add_dependencies(${group}_tests ${name}_test)
  endforeach()
endfunction()

set(test_group core)
add_subdirectory(base)
add_subdirectory(solids)
add_subdirectory(trace)
add_subdirectory(bezier)
add_subdirectory(scan)
add_subdirectory(fuzz)
add_subdirectory(maps)
add_subdirectory(engine)
add_subdirectory(peers/mesh)
if(HULLCAST_BUILD_SERVICE)
  set(test_group service)
  add_subdirectory(server)
  add_subdirectory(bench)
  add_subdirectory(packaging)
endif()
if(HULLCAST_SANITIZE AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  include(support/precompiled_headers.cmake)
endif()
