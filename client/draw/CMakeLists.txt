hullcast_library(draw
  SOURCES
    # The document.
    page.cc panel.cc svg.cc
    # Views of a map.
    model.cc outlines.cc plan.cc planar_map.cc raster.cc section.cc
    # The pictures.
    arc_pictures.cc check_picture.cc map_picture.cc one_query.cc
    path_picture.cc scan_picture.cc sweep_picture.cc
  PUBLIC hullcast::client absl::flat_hash_map absl::flat_hash_set absl::str_format)
