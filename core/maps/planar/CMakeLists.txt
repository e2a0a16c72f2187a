hullcast_library(planar_maps
  SOURCES formats.cc
  PUBLIC hullcast::map_files)
