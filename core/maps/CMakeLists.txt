pkg_check_modules(libzip REQUIRED IMPORTED_TARGET GLOBAL libzip)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET GLOBAL libxxhash)

hullcast_library(map_files
  SOURCES content_hash.cc files.cc map_file.cc scanning.cc settings.cc yaml.cc
          zip_archive.cc
  PUBLIC hullcast::base
  PRIVATE PkgConfig::libzip PkgConfig::xxhash yaml-cpp)

hullcast_library(solid_maps
  SOURCES solid_map.cc
  PUBLIC hullcast::map_files hullcast::solids)

add_subdirectory(mesh)
add_subdirectory(quake)
add_subdirectory(planar)
add_subdirectory(xcom)

hullcast_library(maps
  SOURCES catalog.cc
  PUBLIC hullcast::mesh_maps hullcast::quake_maps hullcast::planar_maps hullcast::xcom_maps
  PRIVATE absl::flat_hash_map)
