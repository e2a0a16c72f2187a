hullcast_test(base SOURCES base_test.cc LIBRARIES hullcast::base)
