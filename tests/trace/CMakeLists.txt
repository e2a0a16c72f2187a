hullcast_test(trace
  SOURCES aim_test.cc game_rules_test.cc maps_test.cc property_test.cc trace_test.cc twin.cc
          world_hash_test.cc ../support/allocations.cc
  LIBRARIES hullcast::maps PkgConfig::libzip)
