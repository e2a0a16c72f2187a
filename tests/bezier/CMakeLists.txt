find_package(nlohmann_json CONFIG REQUIRED)

hullcast_test(bezier
  SOURCES footprint_test.cc footprint_twin.cc live_obstacles_test.cc
          check_test.cc decomposition_test.cc outline_test.cc planar_maps_test.cc
          properties_test.cc twin.cc ../trace/twin.cc ../support/allocations.cc
  LIBRARIES hullcast::core nlohmann_json::nlohmann_json PkgConfig::stb)
