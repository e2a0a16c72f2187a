# Only messages are generated. The server and the client each have one handler
# for all RPCs, which works from the service's descriptor.

file(GLOB protos CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} hullcast/v1/*.proto)
list(APPEND protos grpc/health/v1/health.proto)

set(out ${CMAKE_CURRENT_BINARY_DIR})
list(TRANSFORM protos PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/ OUTPUT_VARIABLE inputs)
list(TRANSFORM protos REPLACE "(.*)proto$" "${out}/\\1pb.cc" OUTPUT_VARIABLE sources)
list(TRANSFORM protos REPLACE "(.*)proto$" "${out}/\\1pb.h" OUTPUT_VARIABLE headers)

# The descriptor set keeps the comments, which the command line shows as help.
add_custom_command(
  OUTPUT ${sources} ${headers} ${out}/descriptors.pb
  COMMAND protobuf::protoc -I${CMAKE_CURRENT_SOURCE_DIR} --cpp_out=${out}
          --descriptor_set_out=${out}/descriptors.pb --include_source_info ${protos}
  DEPENDS ${inputs}
  VERBATIM)

set(records ${out}/hullcast/v1/records.h)
add_custom_command(
  OUTPUT ${records}
  COMMAND ${CMAKE_COMMAND} -P ${CMAKE_CURRENT_SOURCE_DIR}/records.cmake ${records} ${inputs}
  DEPENDS records.cmake ${inputs}
  VERBATIM)

hullcast_library(proto SOURCES ${sources} ${records} PUBLIC protobuf::libprotobuf)
target_include_directories(hullcast_proto SYSTEM PUBLIC $<BUILD_INTERFACE:${out}>)
