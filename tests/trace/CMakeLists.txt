hullcast_test(trace
  SOURCES aim_test.cc game_rules_test.cc maps_test.cc property_test.cc trace_test.cc twin.cc
          world_hash_test.cc ../support/allocations.cc
  LIBRARIES hullcast::maps PkgConfig::libzip)
hullcast_test(capsule
  SOURCES bezier_trace_test.cc capsule_test.cc gap_twin.cc
  LIBRARIES hullcast::maps)
hullcast_test(flight
  SOURCES aim_search_test.cc slide_test.cc
  LIBRARIES hullcast::maps)
