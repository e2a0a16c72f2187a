find_package(nlohmann_json CONFIG REQUIRED)

hullcast_library(map_samples
  SOURCES mesh_samples.cc samples.cc
  PUBLIC hullcast::maps hullcast::test_support PkgConfig::libzip PkgConfig::stb)

hullcast_test(hostile_maps SOURCES hostile_maps_test.cc LIBRARIES hullcast::map_samples)

# Only `./dev fuzz` builds these, with Clang. Other builds list them for clang-tidy.
function(hullcast_fuzzer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name}_fuzzer EXCLUDE_FROM_ALL ${arg_SOURCES})
  target_link_libraries(${name}_fuzzer PRIVATE ${arg_LIBRARIES})
  target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer)
endfunction()

hullcast_fuzzer(map SOURCES map_fuzzer.cc LIBRARIES hullcast::map_samples hullcast::outlines)

if(HULLCAST_BUILD_SERVICE)
  hullcast_fuzzer(request
    SOURCES message_mutator.cc request_fuzzer.cc
    LIBRARIES hullcast::service nlohmann_json::nlohmann_json)
  hullcast_fuzzer(wire SOURCES wire_fuzzer.cc LIBRARIES hullcast::request)
endif()
