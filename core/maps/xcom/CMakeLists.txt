hullcast_library(xcom_maps
  SOURCES formats.cc game_data.cc layout.cc records.cc rules.cc saved_game.cc
          village.cc yaml.cc
  PUBLIC hullcast::cross hullcast::map_files hullcast::scan
  PRIVATE yaml-cpp)
