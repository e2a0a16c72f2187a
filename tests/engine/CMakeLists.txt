hullcast_test(cache THREADED SOURCES cache_test.cc LIBRARIES hullcast::core)
