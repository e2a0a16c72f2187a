find_package(nlohmann_json CONFIG REQUIRED)
pkg_check_modules(libpng REQUIRED IMPORTED_TARGET GLOBAL libpng)

hullcast_library(planar_maps
  SOURCES
    bmp.cc
    formats.cc
    geojson.cc
    grid.cc
    image.cc
    moving_ai.cc
    ros.cc
    warehouse.cc
    wkt.cc
  PUBLIC hullcast::bezier hullcast::map_files absl::function_ref
  PRIVATE nlohmann_json::nlohmann_json PkgConfig::libpng yaml-cpp)
