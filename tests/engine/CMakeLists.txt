hullcast_test(cache THREADED SOURCES cache_test.cc LIBRARIES hullcast::core)
hullcast_test(engine SOURCES engine_test.cc LIBRARIES hullcast::core)
