hullcast_test(scan
  SOURCES slow_twin.cc situations_test.cc solid_scan_test.cc twin_test.cc xcom_maps_test.cc
          ../trace/twin.cc ../support/allocations.cc
  LIBRARIES hullcast::core PkgConfig::libzip)

# The peer gets every advantage, and is never slowed by sanitizers.
add_executable(peer-voxel ../peers/voxel/stepping.cc)
target_compile_options(peer-voxel PRIVATE -O3 -march=native -fno-sanitize=all)
target_link_options(peer-voxel PRIVATE -fno-sanitize=all)

hullcast_test(sight SOURCES exact_scan_test.cc sight_twin.cc LIBRARIES hullcast::core)
add_executable(sight-twin EXCLUDE_FROM_ALL sight_twin.cc sight_twin_main.cc)
target_include_directories(sight-twin PRIVATE ${PROJECT_SOURCE_DIR})
