# From request messages to response messages, with no gRPC.
hullcast_library(rpcs
  SOURCES
    map_set.cc
    aim_arc.cc
    all_rpcs.cc
    arcs.cc
    parabolic_trace.cc
    bezier_check.cc
    explain.cc
    get_segments.cc
    get_shapes.cc
    list_maps.cc
    records.cc
    target_scan.cc
    units.cc
    box_scan.cc
    heights.cc
    queries.cc
    scan_batch.cc
    solids.cc
  PUBLIC hullcast::core hullcast::proto
  PRIVATE hullcast::workers)
