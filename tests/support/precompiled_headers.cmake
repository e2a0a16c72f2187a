# Precompiles the headers that nearly every file includes. Only sanitized builds
# do this, so the others still find a missing #include.

# GCC uses the headers only where these match, and targets would differ in them.
set(matching_options -fPIC -pthread)

# Usage: precompile(NAME LIBRARIES library... HEADERS header...)
function(precompile name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "LIBRARIES;HEADERS")
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${name}.cc)
  file(CONFIGURE OUTPUT ${source} CONTENT "")
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${source})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(${name} PRIVATE ${matching_options})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES})
  target_precompile_headers(${name} PRIVATE ${arg_HEADERS})
endfunction()

function(use_precompiled name)
  foreach(target IN LISTS ARGN)
    target_precompile_headers(${target} REUSE_FROM ${name})
    target_compile_options(${target} PRIVATE ${matching_options})
  endforeach()
endfunction()

set(common_headers
  <algorithm> <chrono> <cmath> <filesystem> <functional> <map> <memory>
  <absl/container/inlined_vector.h> <absl/status/statusor.h> <absl/strings/str_cat.h>
  <absl/strings/str_format.h>)
get_property(others GLOBAL PROPERTY HULLCAST_LIBRARIES_AND_TESTS)

if(HULLCAST_BUILD_SERVICE)
  set(service_targets
    hullcast hullcast-server hullcast_client hullcast_draw hullcast_local hullcast_request
    hullcast_server hullcast_service local_test server_test)
  precompile(service_headers
    LIBRARIES hullcast::proto
    HEADERS ${common_headers} <absl/container/flat_hash_map.h> <core/engine/engine.h>
            <hullcast/v1/collision_service.pb.h>)
  use_precompiled(service_headers ${service_targets})
  list(REMOVE_ITEM others hullcast_proto ${service_targets})
endif()

precompile(core_headers LIBRARIES absl::statusor HEADERS ${common_headers})
use_precompiled(core_headers ${others})
