hullcast_library(client
  SOURCES byte_stream.cc client.cc connection.cc raw_pipeline.cc
  PUBLIC hullcast::base hullcast::proto
  PRIVATE hullcast::secrets gRPC::grpc++)

add_subdirectory(draw)
add_subdirectory(cli)
