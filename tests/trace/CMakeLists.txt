hullcast_test(trace
  SOURCES aim_test.cc maps_test.cc trace_test.cc twin.cc
  LIBRARIES hullcast::maps PkgConfig::libzip)
