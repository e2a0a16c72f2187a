hullcast_library(client
  SOURCES byte_stream.cc channel.cc client.cc connection.cc raw_pipeline.cc retry_policy.cc
  PUBLIC hullcast::base hullcast::proto
  PRIVATE hullcast::common gRPC::grpc++)

add_subdirectory(common)
add_subdirectory(draw)
add_subdirectory(cli)
add_subdirectory(python)
