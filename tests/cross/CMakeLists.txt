hullcast_test(cross
  SOURCES box_scan_test.cc outline_test.cc ../trace/twin.cc
  LIBRARIES hullcast::maps)
hullcast_test(cache THREADED SOURCES cache_test.cc ../../server/background_thread.cc
  LIBRARIES hullcast::cross)
