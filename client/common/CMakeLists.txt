# What the client shares with the server. It uses neither gRPC nor protobuf.

hullcast_library(common
  SOURCES address.cc secrets.cc
  PUBLIC hullcast::base
  PRIVATE hullcast::map_files)

# Only the two programs use it, so it is not installed.
hullcast_library(usage SOURCES usage.cc PUBLIC hullcast::base absl::flags absl::synchronization)
target_compile_definitions(hullcast_usage PRIVATE HULLCAST_VERSION="${PROJECT_VERSION}")
