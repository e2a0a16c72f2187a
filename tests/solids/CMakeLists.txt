hullcast_test(solids SOURCES traversal_test.cc LIBRARIES hullcast::solids)
