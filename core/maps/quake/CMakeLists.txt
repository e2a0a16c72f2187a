hullcast_library(quake_maps
  SOURCES arena.cc bsp_file.cc bsp_map.cc entities.cc game.cc
          package.cc package_order.cc patch.cc
  PUBLIC hullcast::map_files hullcast::solid_maps hullcast::trace
  PRIVATE absl::flat_hash_map absl::flat_hash_set)
