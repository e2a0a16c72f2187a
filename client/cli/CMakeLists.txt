find_package(nlohmann_json CONFIG REQUIRED)

set(descriptors ${PROJECT_BINARY_DIR}/proto/descriptors.pb)
add_custom_command(
  OUTPUT descriptors.cc
  COMMAND ${CMAKE_COMMAND} -DINPUT=${descriptors} -DOUTPUT=descriptors.cc
          -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS hullcast_proto embed.cmake
  VERBATIM)

add_executable(hullcast
  arguments.cc envelope.cc field_flags.cc global_flags.cc json.cc json_reader.cc
  load.cc local_backend.cc main.cc request_flags.cc requests.cc scalars.cc
  words.cc descriptors.cc
  # One file for each command.
  aim.cc
  battle.cc
  check.cc
  draw.cc
  maps.cc
  scan.cc
  trace.cc
  segments.cc
  sweep.cc
)
target_link_libraries(hullcast
  PRIVATE hullcast::client hullcast::draw hullcast::local hullcast::usage absl::time
          nlohmann_json::nlohmann_json)
