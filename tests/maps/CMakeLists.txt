pkg_check_modules(octomap REQUIRED IMPORTED_TARGET octomap)

hullcast_test(maps
  SOURCES gltf_test.cc map_file_test.cc mesh_formats_test.cc octomap_test.cc
  LIBRARIES hullcast::engine hullcast::map_samples PkgConfig::assimp PkgConfig::octomap)
