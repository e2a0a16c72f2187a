hullcast_test(scan
  SOURCES slow_twin.cc situations_test.cc twin_test.cc xcom_maps_test.cc
  LIBRARIES hullcast::maps)
