hullcast_library(quake_maps
  SOURCES formats.cc
  PUBLIC hullcast::map_files)
