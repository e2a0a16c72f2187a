hullcast_library(xcom_maps
  SOURCES data_folder.cc formats.cc game_data.cc layout.cc records.cc rules.cc
          saved_game.cc village.cc
  PUBLIC hullcast::map_files hullcast::scan
  PRIVATE yaml-cpp)
