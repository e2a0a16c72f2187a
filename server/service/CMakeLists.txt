# From request messages to response messages, with no gRPC.
hullcast_library(service
  SOURCES aim_arc.cc all_rpcs.cc bezier_check.cc bezier_trace.cc common.cc get_battle.cc
          get_segments.cc get_shapes.cc list_maps.cc node_names.cc parabolic_trace.cc
          query_batch.cc target_scan.cc
  PUBLIC hullcast::core hullcast::proto)
