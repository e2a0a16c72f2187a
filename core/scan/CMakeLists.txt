hullcast_library(scan
  SOURCES probes.cc scene.cc survey.cc
          solids/exact_scan.cc solids/lines.cc solids/probe_scan.cc solids/quad_shadows.cc
          solids/region.cc solids/scene.cc solids/shadow.cc solids/struck_leaves.cc
          solids/subtraction.cc solids/visible_part.cc
          voxels/as_solids.cc voxels/battle.cc voxels/beam.cc voxels/body.cc voxels/bresenham.cc
          voxels/probe_scan.cc voxels/scene.cc voxels/shape.cc
          voxels/terrain_change.cc
  PUBLIC hullcast::trace absl::flat_hash_map absl::inlined_vector
  PRIVATE hwy::hwy)
