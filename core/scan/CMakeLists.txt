hullcast_library(scan
  SOURCES battle.cc beam.cc body.cc exposure.cc line_walk.cc probes.cc scene.cc
          shape.cc survey.cc target_scan.cc terrain_change.cc
  PUBLIC hullcast::base absl::flat_hash_map absl::inlined_vector
  PRIVATE hwy::hwy)
