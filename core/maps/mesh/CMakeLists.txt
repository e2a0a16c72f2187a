hullcast_library(mesh_maps
  SOURCES formats.cc obj.cc
  PUBLIC hullcast::map_files hullcast::solid_maps)
