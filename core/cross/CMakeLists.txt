hullcast_library(cross
  SOURCES box_scan.cc box_scene.cc box_survey.cc outline.cc section.cc
          voxel_solids.cc
  PUBLIC hullcast::bezier hullcast::scan hullcast::trace)
