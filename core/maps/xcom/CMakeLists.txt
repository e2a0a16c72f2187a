hullcast_library(xcom_maps
  SOURCES formats.cc
  PUBLIC hullcast::map_files)
