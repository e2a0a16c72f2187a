cmake_minimum_required(VERSION 3.22)
project(hullcast VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Collision query service for game bots and robots")

option(HULLCAST_BUILD_SERVICE "Build the server and clients, which need gRPC" ON)
option(HULLCAST_BUILD_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(HULLCAST_INSTALL "Generate the install and CPack rules" ${PROJECT_IS_TOP_LEVEL})
set(HULLCAST_SANITIZE "" CACHE STRING "Value for -fsanitize, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  find_program(CMAKE_CXX_COMPILER_LAUNCHER ccache)
  if(NOT CMAKE_CXX_COMPILER_LAUNCHER)
    set(CMAKE_CXX_COMPILER_LAUNCHER "")
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# The libraries can be linked into a game's plugin or a Python module. Nothing
# replaces their functions at load time, so those may still be inlined.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-fno-semantic-interposition)

# Error bounds count each rounding, so the compiler may not fuse operations.
add_compile_options(-Wall -Wextra -ffp-contract=off -fno-math-errno)
# GCC 12 sees overlaps in std::string that cannot occur (GCC bug 105329).
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
if(HULLCAST_SANITIZE)
  add_compile_options(-fsanitize=${HULLCAST_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${HULLCAST_SANITIZE})
endif()

include(GNUInstallDirs)

# Declares the static library hullcast_NAME, also known as hullcast::NAME.
function(hullcast_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PUBLIC;PRIVATE")
  add_library(hullcast_${name} STATIC ${arg_SOURCES})
  add_library(hullcast::${name} ALIAS hullcast_${name})
  set_property(GLOBAL APPEND PROPERTY HULLCAST_LIBRARIES_AND_TESTS hullcast_${name})
  set_target_properties(hullcast_${name} PROPERTIES EXPORT_NAME ${name})
  target_compile_features(hullcast_${name} PUBLIC cxx_std_20)
  target_include_directories(hullcast_${name} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/hullcast>)
  target_link_libraries(hullcast_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  # GCC would copy and clear small structs with `rep`, which is slow to start.
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64" AND NOT HULLCAST_SANITIZE)
    target_compile_options(hullcast_${name} PRIVATE
      $<$<CXX_COMPILER_ID:GNU>:-mstringop-strategy=libcall>)
  endif()
endfunction()

find_package(absl CONFIG REQUIRED)
find_package(hwy CONFIG REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(yaml-cpp CONFIG REQUIRED)

add_subdirectory(core)
if(HULLCAST_BUILD_SERVICE)
  # From version 22, only protobuf's own config file lists what it links.
  # Debian's 3.21 has none.
  find_package(Protobuf CONFIG QUIET)
  if(NOT Protobuf_FOUND)
    find_package(Protobuf MODULE REQUIRED)
  endif()
  find_package(gRPC CONFIG REQUIRED)
  add_subdirectory(proto)
  add_subdirectory(server)
  add_subdirectory(client)
endif()
if(HULLCAST_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(HULLCAST_INSTALL)
  include(core/cmake/install.cmake)
endif()
