hullcast_library(draw
  SOURCES
    # The document.
    page.cc panel.cc svg.cc
    # Views of a map.
    model.cc outlines.cc plan.cc raster.cc section.cc walls.cc
    # The pictures.
    arc_pictures.cc check_picture.cc flights.cc map_picture.cc one_query.cc
    path_picture.cc scan_picture.cc
  PUBLIC hullcast::client absl::flat_hash_map absl::flat_hash_set absl::str_format)
